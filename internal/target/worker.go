package target

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"strings"

	"github.com/roomscope/roomscope/internal/cloudflare/deploy"
	"github.com/roomscope/roomscope/internal/redact"
	"github.com/roomscope/roomscope/runs"
)

// Worker is rooms that already run on a Worker of the account, which is never changed or deleted.
type Worker struct {
	onAccount
	deployed
	// remote is nil for a kept bench, until its address has been looked up.
	remote  *Remote
	hidden  *redact.List
	checked bool
}

// OnWorker adds the analytics and profiles of the named Worker to rooms at an address.
func OnWorker(account *deploy.Account, name string, remote *Remote) *Worker {
	return &Worker{deployed: deployed{account: account, worker: name}, remote: remote}
}

// KeptBench is a bench that bench up deployed. Its address goes into hidden.
func KeptBench(account *deploy.Account, name string, hidden *redact.List) *Worker {
	return &Worker{deployed: deployed{account: account, worker: name}, hidden: hidden}
}

// KeyFromEnv returns the key of a kept bench.
func KeyFromEnv() (string, error) {
	const shortest = 16
	key := strings.TrimSpace(os.Getenv(KeyVariable))
	if len(key) < shortest {
		return "", fmt.Errorf("a kept bench needs a key of at least %d characters in %s; make one with: export %[2]s=$(openssl rand -hex 16)", shortest, KeyVariable)
	}
	return key, nil
}

// Describe implements Target.
func (w *Worker) Describe() runs.Target {
	if w.hidden != nil {
		return runs.Target{Kind: "cloudflare", Name: w.worker}
	}
	return w.remote.Describe()
}

// Open implements Target.
func (w *Worker) Open(ctx context.Context, needs Needs) (Site, error) {
	if !w.checked {
		if err := w.check(ctx); err != nil {
			return nil, err
		}
	}
	site, err := w.remote.Open(ctx, needs)
	if err != nil {
		return nil, err
	}
	w.checked = true
	if w.remote.isBench {
		w.benchSite = site
	}
	return deployedSite{site, &w.deployed, needs.Class}, nil
}

func (w *Worker) check(ctx context.Context) error {
	if _, err := w.account.Namespaces(ctx, w.worker); err != nil {
		return err
	}
	if w.remote == nil {
		key, err := KeyFromEnv()
		if err != nil {
			return err
		}
		address, err := benchAddress(ctx, w.account, w.worker, key, w.hidden)
		if err != nil {
			return err
		}
		w.remote = &Remote{address: address, check: checkHealth, isBench: true}
	}
	return w.account.CheckAnalytics(ctx)
}

func benchAddress(ctx context.Context, account *deploy.Account, name, key string, hidden *redact.List) (url.URL, error) {
	address, err := account.Address(ctx, name)
	address.RawQuery = url.Values{"key": {key}}.Encode()
	hidden.Add(key, accountDomain(address))
	return address, err
}
