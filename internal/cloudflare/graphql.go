package cloudflare

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"
)

// Dataset is a table of Cloudflare's analytics.
type Dataset string

// The datasets that hold a room's bill.
const (
	Periodic    Dataset = "durableObjectsPeriodicGroups"
	Invocations Dataset = "durableObjectsInvocationsAdaptiveGroups"
	SQLStorage  Dataset = "durableObjectsSqlStorageGroups"
	KVStorage   Dataset = "durableObjectsStorageGroups"
	Workers     Dataset = "workersInvocationsAdaptive"
)

// Limits are what the account may ask of a dataset.
type Limits struct {
	Enabled           bool
	PageSize          int
	Window, Retention time.Duration
}

const usualPageSize = 10_000

// Limits returns a dataset's limits. It asks once, and so also finds out whether the token may read analytics.
func (c *Client) Limits(ctx context.Context, dataset Dataset) (Limits, error) {
	if c.limits[dataset] != nil {
		return *c.limits[dataset], nil
	}
	datasets, areProducts := datasetsAskedWith(dataset)
	var fields strings.Builder
	for _, each := range datasets {
		fields.WriteString(string(each) + " { enabled maxPageSize maxDuration notOlderThan } ")
	}
	type settings struct {
		Enabled                                bool
		MaxPageSize, MaxDuration, NotOlderThan int
	}
	account, err := ask[struct{ Settings map[Dataset]*settings }](ctx, c, "settings { "+fields.String()+"}")
	// A product whose limits are refused is still tried, so that one dataset does not cost the others.
	if err != nil && (!areProducts || ctx.Err() != nil) {
		return Limits{}, fmt.Errorf("reading the limits of the analytics: %w", err)
	}
	if c.limits == nil {
		c.limits = map[Dataset]*Limits{}
	}
	for _, each := range datasets {
		// What is not stated is taken to be usual; a refusal will correct that.
		const month = 31 * 24 * 3600
		stated := cmp.Or(account.Settings[each], &settings{Enabled: true})
		c.limits[each] = &Limits{
			Enabled:   stated.Enabled,
			PageSize:  min(cmp.Or(stated.MaxPageSize, usualPageSize), usualPageSize),
			Window:    time.Duration(cmp.Or(stated.MaxDuration, month)) * time.Second,
			Retention: time.Duration(cmp.Or(stated.NotOlderThan, month)) * time.Second,
		}
	}
	return *c.limits[dataset], nil
}

// ask selects fields of the account. Values are written into the query, since a null variable would silently remove its filter.
func ask[Account any](ctx context.Context, c *Client, fields string) (account Account, err error) {
	query := "{ viewer { accounts(filter: {accountTag: " + literal(c.account) + "}) { " + fields + " } } }"
	err = c.persist(ctx, &c.graphQL, func() error {
		body := `{"query":` + literal(query) + `,"variables":{}}`
		header := http.Header{"Content-Type": {"application/json"}}
		response, err := c.send(ctx, http.MethodPost, "graphql", header, []byte(body))
		if err != nil {
			return err
		}
		defer response.Body.Close()
		var answer struct {
			envelope
			Data struct {
				Viewer *struct{ Accounts []Account }
			}
		}
		switch err := json.NewDecoder(response.Body).Decode(&answer); {
		// Data that comes with an error may be incomplete, and is not used.
		case len(answer.Errors) > 0 || response.StatusCode != http.StatusOK:
			return c.refusal(response, answer.envelope)
		case err != nil:
			return c.fail(errPassing, "Cloudflare's answer cannot be read: "+err.Error())
		case answer.Data.Viewer == nil:
			return c.fail(errPassing, "Cloudflare's answer has no data")
		case len(answer.Data.Viewer.Accounts) == 0:
			return c.fail(ErrDenied, "Cloudflare's analytics show no such account to this token")
		}
		account = answer.Data.Viewer.Accounts[0]
		return nil
	})
	return account, err
}

// literal writes a string or a list of them, which GraphQL spells as JSON does.
func literal[T string | []string](value T) string {
	text, _ := json.Marshal(value) // Strings always can be.
	return string(text)
}
