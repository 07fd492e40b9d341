package target

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/roomscope/roomscope/internal/swarm/wsclient"
	"github.com/roomscope/roomscope/internal/target/meter"
	"github.com/roomscope/roomscope/internal/target/workerd"
	"github.com/roomscope/roomscope/runs"
)

// KeyVariable holds the key of a bench that already runs.
const KeyVariable = "BENCH_KEY"

const reachTimeout = 8 * time.Second

// Remote is rooms that already run somewhere.
type Remote struct {
	onAccount
	uncounted
	address url.URL
	check   func(ctx context.Context, site Site) error
	isBench bool
}

// parseURL never repeats its input, which may hold a secret.
func parseURL(text string) (url.URL, error) {
	address, err := url.Parse(strings.TrimSpace(text))
	if err == nil {
		address.Scheme = strings.Replace(address.Scheme, "ws", "http", 1)
	}
	switch {
	case err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Hostname() == "":
		return url.URL{}, errors.New("--url must look like wss://game.example or ws://127.0.0.1:8787")
	case strings.HasSuffix(address.Host, ":"):
		// A shell variable that was never set must not choose port 80.
		return url.URL{}, errors.New("--url has a colon and no port; give the port, or leave the colon out")
	case address.User != nil:
		return url.URL{}, errors.New("--url must not hold a user or a password; secrets come from the environment")
	}
	address.Fragment = ""
	return *address, nil
}

// RemoteBench is a bench, ours or Tickflare's, that already runs.
func RemoteBench(text, key string) (*Remote, error) {
	address, err := parseURL(text)
	if err != nil {
		return nil, err
	}
	key = strings.TrimSpace(key)
	if key == "" {
		return nil, fmt.Errorf("--url needs the bench's key in the environment variable %s", KeyVariable)
	}
	query := address.Query()
	query.Set("key", key)
	address.RawQuery = query.Encode()
	return &Remote{address: address, check: checkHealth, isBench: true}, nil
}

// RemoteGame is a user's game that already runs.
func RemoteGame(text string) (*Remote, error) {
	address, err := parseURL(text)
	return &Remote{address: address, check: checkListening}, err
}

// Secrets are the values of the address's query, and the account's part of a workers.dev host.
func (r *Remote) Secrets() (secrets []string) {
	for _, values := range r.address.Query() {
		secrets = append(secrets, values...)
	}
	return append(secrets, accountDomain(r.address))
}

// OnWorkersDev reports whether the address itself shows that the rooms are on Cloudflare.
func (r *Remote) OnWorkersDev() bool { return accountDomain(r.address) != "" }

var workersDev = regexp.MustCompile(`(?i)[a-z0-9-]+\.workers\.dev`)

// accountDomain is the part of an address that names a Cloudflare account, or "".
func accountDomain(address url.URL) string { return workersDev.FindString(address.Host + address.Path) }

// checkListening makes no request, since any path of a game might wake a room.
func checkListening(ctx context.Context, site Site) error {
	var dialer interface {
		DialContext(ctx context.Context, network, address string) (net.Conn, error)
	} = &net.Dialer{}
	address := site.At(&url.URL{})
	if address.Scheme == "https" {
		dialer = &tls.Dialer{}
	}
	conn, err := dialer.DialContext(ctx, "tcp", net.JoinHostPort(address.Hostname(), cmp.Or(address.Port(), address.Scheme)))
	if err != nil {
		return unreachable(site, err)
	}
	return conn.Close()
}

func publicName(address url.URL) string {
	address.RawQuery = ""
	return workersDev.ReplaceAllString(address.String(), "SUBDOMAIN.workers.dev")
}

// Describe implements Target.
func (r *Remote) Describe() runs.Target { return runs.Target{Kind: "url", Name: publicName(r.address)} }

// Open implements Target.
func (r *Remote) Open(ctx context.Context, _ Needs) (Site, error) {
	ctx, cancel := context.WithTimeout(ctx, reachTimeout)
	defer cancel()
	site := remoteAt(r.address)
	return site, r.check(ctx, site)
}

func unreachable(site Site, err error) error {
	return fmt.Errorf("cannot reach %s: %s; check the address and that it is running", nameOf(site), wsclient.Reason(err))
}

func nameOf(site Site) string { return publicName(*site.At(&url.URL{})) }

// remoteSite is rooms that run on another machine, or in another program.
type remoteSite struct {
	base
	meter *meter.Meter
}

func remoteAt(address url.URL) remoteSite { return remoteSite{base{address}, meter.None()} }

var errNotLocal = errors.New("the rooms do not run on a runtime of ours")

func (remoteSite) Local() bool                            { return false }
func (s remoteSite) Entries() []meter.Entry               { return nil }
func (s remoteSite) Meter() *meter.Meter                  { return s.meter }
func (remoteSite) Load() (workerd.Load, error)            { return workerd.Load{}, errNotLocal }
func (remoteSite) StoredBytes() (map[string]int64, error) { return nil, errNotLocal }
func (remoteSite) Platform() *Platform                    { return nil }
func (remoteSite) Console() map[string]int64              { return nil }
func (remoteSite) FastRuntime() *workerd.Runtime          { return nil }
func (remoteSite) PlaceOf(string) string                  { return "" }
func (remoteSite) TextOf(string, int) string              { return "" }
func (remoteSite) RestartKind() string                    { return "" }
func (remoteSite) Restart(context.Context) error          { return errNotLocal }
func (remoteSite) Close() error                           { return nil }

func (remoteSite) Profile(context.Context, string, string, time.Duration) (Capture, error) {
	return Capture{}, errors.New("rooms at --url can be profiled only with --worker")
}

func (remoteSite) Wait(ctx context.Context) error {
	<-ctx.Done()
	return nil
}
