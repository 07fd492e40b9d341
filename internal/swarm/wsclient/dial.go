// Package wsclient is a WebSocket client that runs on a netloop.
//
// The handshake and the frame rules come from gobwas/ws. Frames are cut from the
// loop's shared buffer here, because no library reads without blocking.
package wsclient

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/gobwas/httphead"
	"github.com/gobwas/ws"
)

// Address is where and how to connect.
type Address struct {
	// URL has the scheme ws, wss, http or https.
	URL          *url.URL
	Header       http.Header
	Subprotocols []string
	// Compression offers permessage-deflate, as browsers do.
	Compression bool
	// From is the local address to connect from, or nil.
	From net.IP
}

// Timings is how long each step of a handshake took.
type Timings struct {
	Connect, TLS, Upgrade time.Duration
}

// Handshake is a connection that has been upgraded and waits for Attach or Discard.
type Handshake struct {
	Timings Timings
	// Compressed reports whether the server accepted permessage-deflate.
	Compressed bool
	// Subprotocol is the one that the server chose, and Cookies those that it set.
	Subprotocol string
	Cookies     []*http.Cookie

	tcp          *net.TCPConn
	secure       *secureStream
	early        []byte // frames that arrived with the upgrade
	keepsHistory bool
}

// RefusedError is an answer to the upgrade other than 101.
type RefusedError struct {
	Status int
	// Body is the start of the answer.
	Body string
}

func (e *RefusedError) Error() string {
	if e.Status/100 == 2 {
		return fmt.Sprintf("HTTP %d (no WebSocket was offered)", e.Status)
	}
	return fmt.Sprintf("HTTP %d", e.Status)
}

const (
	deflateExtension  = "permessage-deflate"
	maxHandshakeBytes = 256 << 10
)

// Dial connects and upgrades. It blocks, so it must not run on a loop.
func Dial(ctx context.Context, address Address) (*Handshake, error) {
	target := *address.URL
	secure := target.Scheme == "wss" || target.Scheme == "https"
	port := cmp.Or(target.Port(), "80")
	if secure {
		port = cmp.Or(target.Port(), "443")
	}
	// Probes would keep a silent player's connection from being truly silent.
	dialer := net.Dialer{KeepAlive: -1}
	if address.From != nil {
		dialer.LocalAddr = &net.TCPAddr{IP: address.From}
	}
	started := time.Now()
	conn, err := dialer.DialContext(ctx, "tcp", net.JoinHostPort(target.Hostname(), port))
	if err != nil {
		return nil, err
	}
	handshake := &Handshake{tcp: conn.(*net.TCPConn), Timings: Timings{Connect: time.Since(started)}}
	stillWanted := context.AfterFunc(ctx, func() { _ = conn.SetDeadline(time.Unix(1, 0)) })
	err = handshake.negotiate(address, secure)
	if !stillWanted() {
		err = ctx.Err()
	}
	if err != nil {
		handshake.Discard()
		return nil, err
	}
	return handshake, nil
}

// Discard closes a connection that will not be attached.
func (h *Handshake) Discard() { _ = h.tcp.Close() }

func (h *Handshake) negotiate(address Address, secure bool) error {
	var stream io.ReadWriter = h.tcp
	if secure {
		started := time.Now()
		h.secure = newSecureStream(h.tcp, address.URL.Hostname())
		if err := h.secure.tls.Handshake(); err != nil {
			return err
		}
		h.Timings.TLS = time.Since(started)
		stream = h.secure.tls
	}
	started := time.Now()
	err := h.upgrade(stream, address)
	h.Timings.Upgrade = time.Since(started)
	return err
}

func (h *Handshake) upgrade(stream io.ReadWriter, address Address) error {
	var refused *RefusedError
	header := address.Header.Clone()
	header.Del("Host")
	dialer := ws.Dialer{
		Protocols: address.Subprotocols,
		Host:      address.Header.Get("Host"),
		Header:    ws.HandshakeHeaderHTTP(header),
		OnHeader: func(name, value []byte) error {
			if strings.EqualFold(string(name), "Set-Cookie") {
				if cookie, err := http.ParseSetCookie(string(value)); err == nil {
					h.Cookies = append(h.Cookies, cookie)
				}
			}
			return nil
		},
		OnStatusError: func(status int, _ []byte, response io.Reader) {
			_ = h.tcp.SetReadDeadline(time.Now().Add(time.Second))
			refused = &RefusedError{Status: status, Body: startOfBody(response)}
		},
	}
	if address.Compression {
		dialer.Extensions = []httphead.Option{
			httphead.NewOption(deflateExtension, map[string]string{"client_max_window_bits": ""}),
		}
	}
	bounded := struct {
		io.Reader
		io.Writer
	}{io.LimitReader(stream, maxHandshakeBytes), stream}
	buffered, agreed, err := dialer.Upgrade(bounded, address.URL)
	if refused != nil {
		return refused
	}
	if err != nil {
		if errors.Is(err, io.EOF) {
			return errors.New("connection closed during the upgrade")
		}
		return err
	}
	h.Subprotocol = agreed.Protocol
	if buffered != nil {
		h.early = make([]byte, buffered.Buffered())
		_, _ = io.ReadFull(buffered, h.early)
		ws.PutReader(buffered)
	}
	for _, extension := range agreed.Extensions {
		if strings.EqualFold(string(extension.Name), deflateExtension) {
			_, forgets := extension.Parameters.Get("server_no_context_takeover")
			h.Compressed, h.keepsHistory = true, !forgets
		}
	}
	return nil
}
