package target

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"
	"time"

	"github.com/roomscope/roomscope/internal/swarm/wsclient"
	"github.com/roomscope/roomscope/runs"
)

// KeyVariable holds the key of a bench that already runs.
const KeyVariable = "BENCH_KEY"

const reachTimeout = 8 * time.Second

// Remote is rooms that already run somewhere.
type Remote struct {
	address url.URL
	check   func(ctx context.Context, site *Site) error
	isBench bool
}

// parseURL never repeats its input, which may hold a secret.
func parseURL(text string) (url.URL, error) {
	address, err := url.Parse(strings.TrimSpace(text))
	if err == nil {
		address.Scheme = map[string]string{"ws": "http", "http": "http", "wss": "https", "https": "https"}[address.Scheme]
	}
	switch {
	case err != nil || address.Scheme == "" || address.Hostname() == "":
		return url.URL{}, errors.New("--url must look like wss://game.example or ws://127.0.0.1:8787")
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
	if key = strings.TrimSpace(key); key == "" {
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

var workersDev = regexp.MustCompile(`(?i)[a-z0-9-]+\.workers\.dev`)

// accountDomain is the part of an address that names a Cloudflare account, or "".
func accountDomain(address url.URL) string { return workersDev.FindString(address.Host + address.Path) }

// checkListening makes no request, since any path of a game might wake a room.
func checkListening(ctx context.Context, site *Site) error {
	var dialer interface {
		DialContext(ctx context.Context, network, address string) (net.Conn, error)
	} = &net.Dialer{}
	if site.URL.Scheme == "https" {
		dialer = &tls.Dialer{}
	}
	conn, err := dialer.DialContext(ctx, "tcp", net.JoinHostPort(site.URL.Hostname(), cmp.Or(site.URL.Port(), site.URL.Scheme)))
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
func (r *Remote) Open(ctx context.Context, _ Needs) (*Site, error) {
	ctx, cancel := context.WithTimeout(ctx, reachTimeout)
	defer cancel()
	site := &Site{URL: r.address}
	return site, r.check(ctx, site)
}

func unreachable(site *Site, err error) error {
	return fmt.Errorf("cannot reach %s: %s; check the address and that it is running", publicName(site.URL), wsclient.Reason(err))
}

// NewClient returns an HTTP client that goes only where the user pointed: through no proxy and after no redirect.
// It connects from each of the local addresses in turn, if any are given.
func NewClient(from ...net.IP) *http.Client {
	var dialled atomic.Uint64
	dial := func(ctx context.Context, network, address string) (net.Conn, error) {
		var dialer net.Dialer
		if len(from) > 0 {
			dialer.LocalAddr = &net.TCPAddr{IP: from[dialled.Add(1)%uint64(len(from))]}
		}
		return dialer.DialContext(ctx, network, address)
	}
	return &http.Client{
		Transport:     &http.Transport{DialContext: dial, ForceAttemptHTTP2: true, MaxIdleConnsPerHost: 16, IdleConnTimeout: 30 * time.Second},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

func checkHealth(ctx context.Context, site *Site) error {
	client := NewClient()
	defer client.CloseIdleConnections()
	return site.CheckHealth(ctx, client)
}

// CheckHealth makes one round trip to a bench's Worker, which reaches no room.
func (s *Site) CheckHealth(ctx context.Context, client *http.Client) error {
	ctx, cancel := context.WithTimeout(ctx, reachTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.At(&url.URL{Path: "/health"}).String(), nil)
	if err != nil {
		return unreachable(s, err)
	}
	response, err := client.Do(request)
	if err != nil {
		return unreachable(s, err)
	}
	defer response.Body.Close()
	// Reading the answer frees the connection for the next request.
	_, _ = io.CopyN(io.Discard, response.Body, 4096)
	switch response.StatusCode {
	case http.StatusOK:
		return nil
	case http.StatusGone:
		return fmt.Errorf("the bench at %s is past its deadline; deploy another with: roomscope bench up", publicName(s.URL))
	case http.StatusNotFound, http.StatusUnauthorized, http.StatusForbidden:
		return fmt.Errorf("%s answers /health with HTTP %d: the key in %s is wrong, or this is not a bench",
			publicName(s.URL), response.StatusCode, KeyVariable)
	}
	return fmt.Errorf("%s answers /health with HTTP %d, so it is not a healthy bench", publicName(s.URL), response.StatusCode)
}
