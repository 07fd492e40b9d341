package mail

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/mail"
	"net/url"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"

	gomail "github.com/wneessen/go-mail"
)

// sendTimeout allows for a large attachment on a slow link.
const sendTimeout = 2 * time.Minute

// Server is where mail is handed in.
type Server struct {
	host           string
	port           int
	implicitTLS    bool
	user, password string
}

// ParseURL reads the value of SMTP_URL. Its errors quote none of it, since any part of a mistyped URL may be the password.
func ParseURL(text string) (*Server, error) {
	const form = "write smtp://user:password@host:587 or smtps://user:password@host:465"
	text = strings.TrimSpace(text)
	if text == "" {
		return nil, errors.New("SMTP_URL is not set; " + form + ", or save the message with --eml")
	}
	malformed := errors.New("SMTP_URL cannot be read; " + form + ", with any / ? # % or @ in the password percent-encoded")
	address, err := url.Parse(text)
	if err != nil || address.Hostname() == "" || strings.Trim(address.Path, "/")+address.RawQuery+address.Fragment != "" {
		return nil, malformed
	}
	var usualPort string
	switch address.Scheme {
	case "smtp":
		usualPort = "587"
	case "smtps":
		usualPort = "465"
	default:
		return nil, malformed
	}
	port, err := strconv.ParseUint(cmp.Or(address.Port(), usualPort), 10, 16)
	if err != nil || port == 0 {
		return nil, malformed
	}
	server := &Server{host: address.Hostname(), port: int(port), implicitTLS: address.Scheme == "smtps", user: address.User.Username()}
	server.password, _ = address.User.Password()
	return server, nil
}

// Sender returns the user name if it is a mail address, and otherwise nil.
func (s *Server) Sender() *mail.Address {
	address, _ := mail.ParseAddress(s.user)
	return address
}

// Send returns nil once the server has accepted the message.
func (s *Server) Send(ctx context.Context, m Message) error {
	message, err := m.compose()
	if err != nil {
		return err
	}
	err = s.logInAndSend(ctx, message)
	// A server that hangs up after accepting a message still delivers it.
	if err == nil || message.IsDelivered() {
		return nil
	}
	return fmt.Errorf("%s: %s", net.JoinHostPort(s.host, strconv.Itoa(s.port)), s.hidePassword(err.Error()))
}

// logInAndSend tries a second way to log in, since servers offer ways that do not work for every account.
// PLAIN and LOGIN work most widely, and are safe, because a password goes only over verified TLS.
func (s *Server) logInAndSend(ctx context.Context, message *gomail.Msg) error {
	if s.password == "" {
		return s.sendWith(ctx, message, gomail.SMTPAuthNoAuth)
	}
	var refusal error
	for _, mechanism := range []gomail.SMTPAuthType{gomail.SMTPAuthPlain, gomail.SMTPAuthLogin} {
		err := s.sendWith(ctx, message, mechanism)
		switch {
		case errors.Is(err, gomail.ErrPlainAuthNotSupported), errors.Is(err, gomail.ErrLoginAuthNotSupported):
		case err != nil && strings.HasPrefix(err.Error(), loginRefused):
			refusal = cmp.Or(refusal, err)
		default:
			return err
		}
	}
	// More tries with a wrong password could lock the account.
	if refusal != nil {
		return refusal
	}
	return s.sendWith(ctx, message, gomail.SMTPAuthAutoDiscover)
}

// loginRefused begins go-mail's error for a login that failed, which has no type of its own.
const loginRefused = "dial failed: SMTP AUTH failed"

func (s *Server) sendWith(ctx context.Context, message *gomail.Msg, mechanism gomail.SMTPAuthType) error {
	client, err := gomail.NewClient(s.host, append(s.options(), gomail.WithSMTPAuth(mechanism))...)
	if err != nil {
		return err
	}
	return client.DialAndSendWithContext(ctx, message)
}

// greeting is how this machine names itself. Strict servers refuse a bare host name, and take an address in brackets.
func greeting(hostname string) string {
	if fullName.MatchString(hostname) {
		return hostname
	}
	return "[127.0.0.1]"
}

var fullName = regexp.MustCompile(`^([a-zA-Z0-9]([a-zA-Z0-9-]*[a-zA-Z0-9])?\.)+[a-zA-Z]+$`)

func (s *Server) options() []gomail.Option {
	hostname, _ := os.Hostname() // A machine with no name greets with an address.
	options := []gomail.Option{
		gomail.WithPort(s.port), gomail.WithTimeout(sendTimeout), gomail.WithHELO(greeting(hostname)),
	}
	switch {
	case s.implicitTLS:
		options = append(options, gomail.WithSSL())
	case s.password == "" && (s.host == "localhost" || net.ParseIP(s.host).IsLoopback()):
		options = append(options, gomail.WithTLSPolicy(gomail.TLSOpportunistic))
	default:
		options = append(options, gomail.WithTLSPolicy(gomail.TLSMandatory))
	}
	if s.password != "" {
		options = append(options, gomail.WithUsername(s.user), gomail.WithPassword(s.password))
	}
	return options
}

// hidePassword guards against a server that repeats what it was sent.
func (s *Server) hidePassword(text string) string {
	if s.password == "" {
		return text
	}
	encode, quoted := base64.StdEncoding.EncodeToString, strconv.Quote(s.password)
	for _, spelling := range []string{encode([]byte("\x00" + s.user + "\x00" + s.password)), encode([]byte(s.password)), quoted[1 : len(quoted)-1], s.password} {
		text = strings.ReplaceAll(text, spelling, "[hidden]")
	}
	return text
}
