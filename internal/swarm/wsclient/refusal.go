package wsclient

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"syscall"
)

func startOfBody(raw io.Reader) string {
	response, err := http.ReadResponse(bufio.NewReader(raw), nil)
	if err != nil {
		return ""
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(io.LimitReader(response.Body, 4096))
	return string(body)
}

// Reasons for a failed connection that are this machine's doing, not the room's.
const (
	ReasonNoFiles = "too many open files"
	ReasonNoPorts = "no free local port"
)

// Reason puts a failure to connect in a few words that are the same for every
// player who met it. It never holds the address, whose query may be secret.
func Reason(err error) string {
	var (
		refused     *RefusedError
		lookup      *net.DNSError
		certificate *tls.CertificateVerificationError
		notTLS      tls.RecordHeaderError
	)
	switch {
	case errors.As(err, &refused):
		return refused.reason()
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, os.ErrDeadlineExceeded):
		return "timed out"
	case errors.As(err, &lookup):
		return "host not found"
	case errors.As(err, &certificate):
		return "certificate not trusted"
	case errors.As(err, &notTLS):
		return "the server does not speak TLS"
	case errors.Is(err, syscall.EMFILE):
		return ReasonNoFiles
	case errors.Is(err, syscall.EADDRNOTAVAIL), errors.Is(err, syscall.EADDRINUSE):
		return ReasonNoPorts
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err.Error()
}

// reason tells Cloudflare's own refusals apart from the room's.
func (e *RefusedError) reason() string {
	switch {
	case e.Status == http.StatusTooManyRequests && strings.Contains(e.Body, "1015"):
		return e.Error() + " (Cloudflare error 1015: too many joins from this address)"
	case e.Status == http.StatusForbidden && isErrorPage(e.Body, "1010"):
		return e.Error() + " (Cloudflare error 1010: its browser check refused the User-Agent)"
	case isErrorPage(e.Body, "1027"), strings.Contains(e.Body, "in Durable Objects free tier"):
		return e.Error() + " (the account is past a limit of Cloudflare's Free plan until 00:00 UTC)"
	case strings.Contains(e.Body, "Durable Object is overloaded"):
		return e.Error() + " (Durable Object is overloaded)"
	}
	return e.Error()
}

// isErrorPage reports whether a body is Cloudflare's page for an error, which is plain text unless a browser asked.
func isErrorPage(body, code string) bool { return strings.HasPrefix(body, "error code: "+code) }
