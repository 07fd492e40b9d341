package target

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/roomscope/roomscope/internal/swarm/wsclient"
)

// UserAgent goes with every request to a room, since Cloudflare's browser check may refuse one that has none.
const UserAgent = "Roomscope"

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

func checkHealth(ctx context.Context, site Site) error {
	client := NewClient()
	defer client.CloseIdleConnections()
	return CheckHealth(ctx, site, client)
}

// CheckHealth makes one round trip to a bench's Worker, which reaches no room.
func CheckHealth(ctx context.Context, s Site, client *http.Client) error {
	ctx, cancel := context.WithTimeout(ctx, reachTimeout)
	defer cancel()
	address := s.At(&url.URL{Path: "/health"})
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return unreachable(s, err)
	}
	request.Header.Set("User-Agent", UserAgent)
	response, err := client.Do(request)
	if err != nil {
		return unreachable(s, err)
	}
	defer response.Body.Close()
	// Reading the answer frees the connection for the next request.
	body, _ := io.ReadAll(io.LimitReader(response.Body, 4096))
	refused := &wsclient.RefusedError{Status: response.StatusCode, Body: string(body)}
	if reason := wsclient.Reason(refused); response.StatusCode != http.StatusOK && reason != refused.Error() {
		return fmt.Errorf("%s answers /health with %s", nameOf(s), reason)
	}
	switch response.StatusCode {
	case http.StatusOK:
		return nil
	case http.StatusGone:
		return fmt.Errorf("the bench at %s is past its deadline; deploy another with: roomscope bench up", nameOf(s))
	case http.StatusNotFound, http.StatusUnauthorized, http.StatusForbidden:
		return fmt.Errorf("%s answers /health with HTTP %d: the key in %s is wrong, or this is not a bench",
			nameOf(s), response.StatusCode, KeyVariable)
	}
	return fmt.Errorf("%s answers /health with HTTP %d, so it is not a healthy bench", nameOf(s), response.StatusCode)
}
