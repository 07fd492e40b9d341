package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/roomscope/roomscope/internal/cloudflare"
	"github.com/roomscope/roomscope/internal/cloudflare/deploy"
	"github.com/roomscope/roomscope/internal/format"
)

func examineAccount(ctx context.Context) []Check {
	if strings.TrimSpace(os.Getenv("CLOUDFLARE_API_TOKEN")+os.Getenv("CLOUDFLARE_ACCOUNT_ID")) == "" {
		const how = "set CLOUDFLARE_API_TOKEN and CLOUDFLARE_ACCOUNT_ID; local runs need neither"
		return []Check{{"Cloudflare", NotTried, how}}
	}
	client, clientErr := cloudflare.FromEnv()
	account, accountErr := deploy.Open(func(string) {})
	if clientErr != nil || accountErr != nil {
		return []Check{checked("Cloudflare", "", cmp.Or(clientErr, accountErr))}
	}
	defer client.Close()

	// Side by side, so that an API that does not answer is waited for only twice.
	var listed, subdomain Check
	var others sync.WaitGroup
	others.Go(func() { listed = checkWorkers(ctx, account) })
	others.Go(func() { subdomain = checkSubdomain(ctx, account) })
	namespaces := checkNamespaces(ctx, client)
	analytics := examineAnalytics(ctx, client)
	others.Wait()
	return slices.Concat([]Check{namespaces, listed, subdomain}, analytics, []Check{
		{"Deploying a bench", NotTried, "it needs " + cloudflare.RightToDeploy},
		{"Profiling", NotTried, "it slows a live room, and Cloudflare must have enabled it for the account"},
	})
}

// try makes a call that needs a right. Cloudflare's refusals do not say which, so that is added.
func try(ctx context.Context, name, right string, call func(context.Context) (found string, err error)) Check {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	found, err := call(ctx)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		err = fmt.Errorf("it had not succeeded after %s: Cloudflare is out of reach or limiting this token's rate",
			patience)
	case errors.Is(err, cloudflare.ErrUnknownField):
		err = fmt.Errorf("%w; Roomscope depends on that field, which this account's schema lacks", err)
	}
	cure := "the token must be valid, be for CLOUDFLARE_ACCOUNT_ID, and have " + right
	return checked(name, found, cloudflare.WithCure(err, cure))
}

func checkNamespaces(ctx context.Context, client *cloudflare.Client) Check {
	return try(ctx, "Listing namespaces", cloudflare.RightToRead, func(ctx context.Context) (string, error) {
		namespaces, err := client.Namespaces(ctx)
		return format.Plural(len(namespaces), "namespace"), err
	})
}

func checkWorkers(ctx context.Context, account *deploy.Account) Check {
	return try(ctx, "Listing Workers", cloudflare.RightToRead, func(ctx context.Context) (string, error) {
		benches, err := account.Benches(ctx)
		return format.Either(len(benches) > 0, "some are benches: see roomscope bench list", ""), err
	})
}

func checkSubdomain(ctx context.Context, account *deploy.Account) Check {
	return try(ctx, "The workers.dev subdomain", cloudflare.RightToRead, func(ctx context.Context) (string, error) {
		_, err := account.Address(ctx, deploy.Prefix)
		return "", err
	})
}
