// Package cloudflare calls Cloudflare's REST and GraphQL APIs within their limits.
// No error that it returns holds the token or the account's id.
package cloudflare

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"
)

const defaultBaseURL = "https://api.cloudflare.com/client/v4"

// Client calls the API for one account. It is for one goroutine at a time.
type Client struct {
	// Notify is told of each wait.
	Notify func(string)
	// Now is the clock, and Pace gives the real time that a wait takes. Tests replace them.
	Now  func() time.Time
	Pace func(wait time.Duration) time.Duration

	baseURL, token, account string
	http                    *http.Client
	rest, graphQL           budget
	limits                  map[Dataset]*Limits
}

// FromEnv returns a client for the credentials and the base URL in the environment.
func FromEnv() (*Client, error) {
	token := strings.TrimSpace(os.Getenv("CLOUDFLARE_API_TOKEN"))
	account := strings.TrimSpace(os.Getenv("CLOUDFLARE_ACCOUNT_ID"))
	var missing []string
	if token == "" {
		missing = append(missing, "CLOUDFLARE_API_TOKEN")
	}
	if account == "" {
		missing = append(missing, "CLOUDFLARE_ACCOUNT_ID")
	}
	if len(missing) > 0 {
		return nil, fmt.Errorf("no credentials for Cloudflare: set %s; %s", strings.Join(missing, " and "), rightsNeeded)
	}
	base := cmp.Or(os.Getenv("CLOUDFLARE_API_BASE_URL"), os.Getenv("CLOUDFLARE_BASE_URL"), defaultBaseURL)
	address, err := url.Parse(base)
	if err != nil || address.Host == "" || address.Scheme != "https" && address.Scheme != "http" {
		return nil, errors.New("CLOUDFLARE_API_BASE_URL or CLOUDFLARE_BASE_URL is not an http or https address; correct it or unset it")
	}
	return New(base, token, account), nil
}

// New returns a client for the API at baseURL.
func New(baseURL, token, account string) *Client {
	return &Client{
		Notify: func(string) {}, Now: time.Now, Pace: func(wait time.Duration) time.Duration { return wait },
		baseURL: strings.TrimRight(baseURL, "/") + "/", token: token, account: account,
		http: &http.Client{Timeout: 2 * time.Minute},
		// A little under Cloudflare's 1,200 and 300, which the user's other tools share.
		rest: budget{calls: 1100}, graphQL: budget{calls: 280},
	}
}

// Close drops the connections that are kept open.
func (c *Client) Close() { c.http.CloseIdleConnections() }

// Fingerprint tells this account from others without giving its id away.
func (c *Client) Fingerprint() string {
	sum := sha256.Sum256([]byte(c.account))
	return hex.EncodeToString(sum[:8])
}
