// Package deploy puts the bench on Cloudflare and takes it away again, and reads the usage and profiles of deployed rooms.
package deploy

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"time"

	"github.com/roomscope/roomscope/internal/cloudflare"
)

// PollVariable replaces the minute between two looks at the analytics, and shortens every other wait
// with it. It counts only for an API on loopback, since haste would make Cloudflare's own figures wrong.
const PollVariable = "ROOMSCOPE_POLL"

// Account is the Cloudflare account that the environment names.
type Account struct {
	client *cloudflare.Client
	say    func(string)
	// standIn is the API's address if that is on loopback.
	standIn *url.URL
	minute  time.Duration
}

// Open makes no request. say is told of each step and each wait.
func Open(say func(message string)) (*Account, error) {
	client, err := cloudflare.FromEnv()
	if err != nil {
		return nil, err
	}
	a := &Account{client: client, say: say, minute: time.Minute}
	client.Notify = say
	client.Pace = a.paced
	if api, err := url.Parse(client.BaseURL()); err == nil && isLoopback(api.Hostname()) {
		a.standIn = api
		if minute, err := time.ParseDuration(os.Getenv(PollVariable)); err == nil && minute > 0 {
			a.minute = minute
		}
	}
	return a, nil
}

func isLoopback(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }

// paced shortens a wait as PollVariable asks.
func (a *Account) paced(length time.Duration) time.Duration {
	return time.Duration(length.Minutes() * float64(a.minute))
}

// Pause gives Cloudflare time, and fails if ctx ends first.
func (a *Account) Pause(ctx context.Context, length time.Duration) error {
	return a.client.Pause(ctx, length)
}

// Polling says how to wait for something that Cloudflare needs time for.
type Polling struct {
	Every time.Duration
	// Tries bounds the calls. 0 is no bound.
	Tries int
	// While reports whether a failure is worth another try. Nil means that every failure is.
	While func(error) bool
}

// Poll calls call until it succeeds, the polling gives up or ctx ends. It returns the last call's own error.
func (a *Account) Poll(ctx context.Context, polling Polling, call func() error) error {
	return a.client.Retry(ctx, func(try int, err error) (time.Duration, bool) {
		return polling.Every, try != polling.Tries && (polling.While == nil || polling.While(err))
	}, call)
}

// CheckAnalytics fails unless the token may read what a run needs afterwards, which a token that may deploy need not.
func (a *Account) CheckAnalytics(ctx context.Context) error {
	const noNamespace = "00000000000000000000000000000000"
	now := time.Now()
	if _, err := a.look(ctx, []cloudflare.Namespace{{ID: noNamespace}}, now.Add(-padding), now); err != nil {
		return fmt.Errorf("checking the token's rights: %w", err)
	}
	return nil
}

// Address is where a Worker answers. With an API on loopback that is on loopback too, so that no test can reach workers.dev.
func (a *Account) Address(ctx context.Context, worker string) (url.URL, error) {
	var answer struct{ Subdomain string }
	err := a.client.Call(ctx, cloudflare.Request{Method: http.MethodGet, Path: "subdomain", Result: &answer})
	if isUnknown(err) || err == nil && answer.Subdomain == "" {
		return url.URL{}, errors.New("the account has no workers.dev subdomain; choose one under Workers & Pages in Cloudflare's dashboard")
	} else if err != nil {
		return url.URL{}, fmt.Errorf("reading the account's subdomain: %w", err)
	}
	host := worker + "." + answer.Subdomain + ".workers.dev"
	if a.standIn != nil {
		return url.URL{Scheme: a.standIn.Scheme, Host: a.standIn.Host, Path: "/" + host}, nil
	}
	return url.URL{Scheme: "https", Host: host}, nil
}

// Namespaces lists a Worker's namespaces, those of its previews too, and fails if it has none.
func (a *Account) Namespaces(ctx context.Context, worker string) (own []cloudflare.Namespace, err error) {
	all, err := a.client.Namespaces(ctx)
	for _, namespace := range all {
		if namespace.Worker == worker {
			own = append(own, namespace)
		}
	}
	if err == nil && len(own) == 0 {
		err = fmt.Errorf("the account has no Worker %q with Durable Objects; check the name and CLOUDFLARE_ACCOUNT_ID", worker)
	}
	return own, err
}

// Cloudflare's error codes.
const (
	codeUnknownWorker = 10007
	codeMigrated      = 10079
)

func hasCode(err error, code int) bool {
	refused, ok := errors.AsType[*cloudflare.Refusal](err)
	return ok && refused.Code == code
}

func isUnknown(err error) bool { return hasCode(err, codeUnknownWorker) }
