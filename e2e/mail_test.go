package e2e

import (
	"bytes"
	"cmp"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"image/png"
	"io"
	"log"
	"mime"
	"mime/multipart"
	"net"
	"net/mail"
	"net/textproto"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"

	"github.com/roomscope/roomscope/internal/cloudflare/cloudflaretest"
)

const (
	mailPassword = "hunter2/@secret"
	mailMonth    = "rooms-report --month last --mail-to a@example.com"
)

// postOffice is an SMTP server that would take a password in the clear, so that a test can see one sent.
type postOffice struct {
	address     string
	certificate []byte

	mutex sync.Mutex
	seen  postLog
	// refused is a recipient that is turned away once.
	refused string
	// mechanism is the one way to log in that works, and PLAIN if it is empty.
	mechanism string
}

type postLog struct {
	logins, encrypted int
	recipients        []string
	last              []byte
}

// newPostOffice offers "starttls", "tls" or "none".
func newPostOffice(t *testing.T, security string) *postOffice {
	public, private, _ := ed25519.GenerateKey(rand.Reader)
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		t.Fatal(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	office := &postOffice{address: listener.Addr().String(), certificate: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})}
	server := smtp.NewServer(smtp.BackendFunc(func(conn *smtp.Conn) (smtp.Session, error) {
		if !strings.Contains(conn.Hostname(), ".") {
			return nil, &smtp.SMTPError{Code: 504, Message: "need fully-qualified hostname"}
		}
		return &postVisit{office: office, conn: conn}, nil
	}))
	server.AllowInsecureAuth, server.ErrorLog = true, log.New(io.Discard, "", 0)
	config := &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: private}}}
	switch security {
	case "starttls":
		server.TLSConfig = config
	case "tls":
		listener = tls.NewListener(listener, config)
	}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { server.Close() })
	return office
}

func (p *postOffice) log() postLog {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.seen
}

type postVisit struct {
	office    *postOffice
	conn      *smtp.Conn
	recipient string
}

func (*postVisit) Reset()                               {}
func (*postVisit) Logout() error                        { return nil }
func (*postVisit) Mail(string, *smtp.MailOptions) error { return nil }
func (*postVisit) AuthMechanisms() []string             { return []string{"CRAM-MD5", sasl.Plain, sasl.Login} }

// Auth refuses all but one of the mechanisms that are offered.
func (v *postVisit) Auth(mechanism string) (sasl.Server, error) {
	v.office.mutex.Lock()
	defer v.office.mutex.Unlock()
	switch {
	case mechanism != cmp.Or(v.office.mechanism, sasl.Plain):
		return nil, smtp.ErrAuthFailed
	case mechanism == sasl.Login:
		return &loginServer{office: v.office}, nil
	}
	return sasl.NewPlainServer(func(_, _, password string) error { return v.office.logIn(password) }), nil
}

func (p *postOffice) logIn(password string) error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.seen.logins++
	if password != mailPassword {
		return errors.New("wrong password " + password)
	}
	return nil
}

// loginServer is the mechanism LOGIN, which asks for the user and then for the password.
type loginServer struct {
	office *postOffice
	asked  int
}

func (l *loginServer) Next(response []byte) (challenge []byte, done bool, err error) {
	prompts := []string{"Username:", "Password:"}
	if l.asked == len(prompts) {
		return nil, true, l.office.logIn(string(response))
	}
	l.asked++
	return []byte(prompts[l.asked-1]), false, nil
}

func (v *postVisit) Rcpt(to string, _ *smtp.RcptOptions) error {
	v.recipient = to
	return nil
}

func (v *postVisit) Data(r io.Reader) error {
	message, err := io.ReadAll(r)
	v.office.mutex.Lock()
	defer v.office.mutex.Unlock()
	if v.recipient == v.office.refused {
		v.office.refused = ""
		return &smtp.SMTPError{Code: 451, Message: "mailbox busy"}
	}
	seen := &v.office.seen
	seen.recipients, seen.last = append(seen.recipients, v.recipient), message
	if _, encrypted := v.conn.TLSConnectionState(); encrypted {
		seen.encrypted++
	}
	return err
}

func lastMonth() time.Time {
	now := time.Now().UTC()
	return time.Date(now.Year(), now.Month()-1, 1, 0, 0, 0, 0, time.UTC)
}

// sender has rooms last month, and mails through the office.
func (p *postOffice) sender(t *testing.T, scheme, password string) *user {
	address := url.URL{Scheme: scheme, Host: p.address}
	if password != "" {
		address.User = url.UserPassword("reports@example.com", password)
	}
	return newUser(t, append(accountWithRooms(t, lastMonth().AddDate(0, 0, 9)).Env(), "SMTP_URL="+address.String())...)
}

func (u *user) trusting(office *postOffice) *user {
	if runtime.GOOS != "linux" {
		u.t.Skip("SSL_CERT_FILE is not read here")
	}
	u.env = append(u.env, "SSL_CERT_FILE="+u.write("trusted.pem", string(office.certificate)))
	return u
}

func (o *outcome) hidesPassword() {
	o.t.Helper()
	if all := o.stdout.String() + o.stderr.String(); strings.Contains(all, "hunter2") {
		o.t.Errorf("the password shows in:\n%s", all)
	}
}

// mailParts adds the decoded leaves of a MIME tree to parts, by Content-ID or else by media type.
func mailParts(t *testing.T, header textproto.MIMEHeader, body io.Reader, parts map[string]string) {
	t.Helper()
	kind, parameters, err := mime.ParseMediaType(header.Get("Content-Type"))
	if err != nil {
		t.Fatal(err)
	}
	if strings.HasPrefix(kind, "multipart/") {
		reader := multipart.NewReader(body, parameters["boundary"])
		for part, err := reader.NextPart(); !errors.Is(err, io.EOF); part, err = reader.NextPart() {
			if err != nil {
				t.Fatal(err)
			}
			mailParts(t, part.Header, part, parts)
		}
		return
	}
	if header.Get("Content-Transfer-Encoding") == "base64" {
		body = base64.NewDecoder(base64.StdEncoding, body)
	}
	content, err := io.ReadAll(body)
	if err != nil {
		t.Fatal(err)
	}
	if id := header.Get("Content-ID"); id != "" {
		kind = id
	}
	parts[kind] = string(content)
}

// checkMonthlyMail checks the body of a mail on accountWithRooms, and returns its subject.
func checkMonthlyMail(t *testing.T, raw []byte) string {
	t.Helper()
	message, err := mail.ReadMessage(bytes.NewReader(raw))
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "To", message.Header.Get("To"), "<a@example.com>")
	equal(t, "Bcc", message.Header.Get("Bcc"), "")
	parts := map[string]string{}
	mailParts(t, textproto.MIMEHeader(message.Header), message.Body, parts)
	for _, kind := range []string{"text/plain", "text/html"} {
		if !regexp.MustCompile(`(?s)` + lastMonth().Format("2 Jan 2006") + `.*in UTC.*Findings.*By meter.*match-4`).MatchString(parts[kind]) {
			t.Errorf("%s lacks its period, findings or rooms:\n%.3000s", kind, parts[kind])
		}
	}
	equal(t, "the HTML has a script", strings.Contains(parts["text/html"], "<script"), false)
	images := regexp.MustCompile(`src="(?:cid:)?([^"]*)"`).FindAllStringSubmatch(parts["text/html"], -1)
	equal(t, "charts", len(images), 3)
	for _, image := range images {
		if _, err := png.Decode(strings.NewReader(parts["<"+image[1]+">"])); err != nil {
			t.Errorf("%s: %v", image[0], err)
		}
	}
	equal(t, "CSV lines", len(csvRecords(t, parts["text/csv"])), 8)
	subject, _ := new(mime.WordDecoder).DecodeHeader(message.Header.Get("Subject"))
	return subject
}

func TestMailGoesEncrypted(t *testing.T) {
	t.Parallel()
	for scheme, security := range map[string]string{"smtp": "starttls", "smtps": "tls"} {
		t.Run(security, func(t *testing.T) {
			office := newPostOffice(t, security)
			u := office.sender(t, scheme, mailPassword)
			u.run(mailMonth).exits(2).says("certificate").hidesPassword()
			equal(t, "logins with an unknown certificate", office.log().logins, 0)

			u.trusting(office).run(mailMonth).exits(0).says("Sent to a@example.com").hidesPassword()
			equal(t, "logins", office.log().logins, 1)
			equal(t, "encrypted messages", office.log().encrypted, 1)
			if subject := checkMonthlyMail(t, office.log().last); !strings.Contains(subject, lastMonth().Format("January 2006")+": $5.00") {
				t.Errorf("the subject is %q", subject)
			}
		})
	}
}

func TestMailTriesASecondWayToLogIn(t *testing.T) {
	t.Parallel()
	office := newPostOffice(t, "starttls")
	office.mutex.Lock()
	office.mechanism = sasl.Login
	office.mutex.Unlock()
	office.sender(t, "smtp", mailPassword).trusting(office).run(mailMonth).exits(0).says("Sent to a@example.com")
	equal(t, "messages", len(office.log().recipients), 1)
}

func TestMailNeverShowsItsPassword(t *testing.T) {
	t.Parallel()
	plain := newPostOffice(t, "none")
	plain.sender(t, "smtp", mailPassword).run(mailMonth).exits(2).says("STARTTLS").hidesPassword()
	equal(t, "logins in the clear", plain.log().logins, 0)
	equal(t, "messages", len(plain.log().recipients), 0)

	echoing := newPostOffice(t, "starttls")
	echoing.sender(t, "smtp", "hunter2-old").trusting(echoing).run(mailMonth).exits(2).says("wrong password").hidesPassword()
}

func TestMailIsSentOnceAndAFailureCanBeTriedAgain(t *testing.T) {
	t.Parallel()
	office := newPostOffice(t, "none")
	office.mutex.Lock()
	office.refused = "a@example.com"
	office.mutex.Unlock()
	u, both := office.sender(t, "smtp", ""), mailMonth+",b@example.com"
	delivered := func(want ...string) {
		t.Helper()
		if got := office.log().recipients; !slices.Equal(got, want) {
			t.Fatalf("delivered to %q, want %q", got, want)
		}
	}
	u.run(both).exits(2).says("a@example.com was not sent", "mailbox busy")
	delivered("b@example.com")

	first, second := u.start(both), u.start(both)
	first.wait().exits(0)
	second.wait().exits(0).says("already sent to b@example.com")
	delivered("b@example.com", "a@example.com")

	u.run(mailMonth + " --resend").exits(0)
	delivered("b@example.com", "a@example.com", "a@example.com")
}

func TestMailWrittenToAFileHasTheChangeAndIsNotSent(t *testing.T) {
	t.Parallel()
	office, account := newPostOffice(t, "none"), accountWithRooms(t, lastMonth().AddDate(0, 0, 9))
	before := lastMonth().AddDate(0, -1, 0)
	// A billion rows past the allowance cost $1.
	account.AddRoom(cloudflaretest.Room{Name: "sweep", Start: before.AddDate(0, 0, 9), Length: 10 * time.Minute, Activity: cloudflaretest.Activity{AwakeShare: 1, RowsRead: 2.6e9}})
	u := newUser(t, append(account.Env(), "SMTP_URL=smtp://"+office.address)...)
	u.run("rooms-report --collect --month", before.Format("2006-01")).exits(0)
	u.run(mailMonth + " --eml month.eml").exits(0)
	raw, err := os.ReadFile(filepath.Join(u.dir, "month.eml"))
	if err != nil {
		t.Fatal(err)
	}
	if subject := checkMonthlyMail(t, raw); !strings.Contains(subject, "$5.00 estimated, down $1.00 from "+before.Format("January")) {
		t.Errorf("the subject is %q", subject)
	}
	equal(t, "messages", len(office.log().recipients), 0)
	u.run(mailMonth).exits(0).says("Sent to")
}
