package doctor

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/roomscope/roomscope/internal/cloudflare"
)

// query is one that runs or reports depend on, with the datasets that it reads.
type query struct {
	name     string
	datasets []cloudflare.Dataset
	ask      func(context.Context) error
}

// examineAnalytics asks for the datasets' limits first. If those are refused, so would all the rest be.
func examineAnalytics(ctx context.Context, client *cloudflare.Client) []Check {
	checks := []Check{try(ctx, "Analytics", cloudflare.RightToAnalytics, func(ctx context.Context) (string, error) {
		limits, err := client.Limits(ctx, cloudflare.Periodic)
		return fmt.Sprintf("kept for %.0f days", limits.Retention.Hours()/24), err
	})}
	if checks[0].Outcome == Problem {
		return append(checks, Check{"Each dataset", NotTried, "that needs the analytics"})
	}
	for _, q := range queries(client, time.Now()) {
		checks = append(checks, try(ctx, q.name, cloudflare.RightToAnalytics, func(ctx context.Context) (string, error) {
			for _, dataset := range q.datasets {
				if limits, err := client.Limits(ctx, dataset); err == nil && !limits.Enabled {
					return "", fmt.Errorf("the dataset %s is not enabled for this account", dataset)
				}
			}
			return "", q.ask(ctx)
		}))
	}
	return checks
}

var errNameless = errors.New(`the analytics lack the field "name", so --worker cannot find a game's rooms, ` +
	"and reports show only their ids")

// queries select every field that the real ones do. They are for a short time, and where they can be,
// for a namespace and a Worker that nobody has, so that they are as quick on a large account.
func queries(client *cloudflare.Client, now time.Time) []query {
	const nobody = "00000000000000000000000000000000"
	since := now.Truncate(time.Hour).Add(-time.Hour)
	until := since.Add(time.Hour)
	ofNamespace := map[string][]string{"namespaceId_in": {nobody}}
	ofRoom := map[string][]string{"namespaceId_in": {nobody}, "objectId_in": {nobody + nobody}}
	ignore := func(*cloudflare.Row) error { return nil }
	scan := func(name string, selection cloudflare.Selection) query {
		selection.Since = since
		selection.Until = until
		ask := func(ctx context.Context) error { return client.Scan(ctx, selection, ignore) }
		return query{name, []cloudflare.Dataset{selection.Dataset}, ask}
	}
	askOfRooms := func(ctx context.Context) error {
		named, err := client.ScanObjects(ctx, cloudflare.Selection{
			Since: since, Until: until, Where: ofNamespace,
			Dimensions: []string{"objectId", "namespaceId", "date", "datetimeFiveMinutes"},
		}, ignore)
		if err == nil && !named {
			return errNameless
		}
		return err
	}

	all := []query{
		{"Rooms' usage", []cloudflare.Dataset{cloudflare.Periodic, cloudflare.Invocations}, askOfRooms},
		scan("Rooms' time alone", cloudflare.Selection{
			Dataset: cloudflare.Periodic, Where: ofRoom, OnlyAlone: true,
			Dimensions: []string{"objectId", "namespaceId", "datetimeFiveMinutes"},
			Figures:    "sum { activeTime rowsWritten outboundWebsocketMsgCount } max { activeWebsocketConnections }",
		}),
		scan("Rooms' SQLite storage", cloudflare.Selection{
			Dataset: cloudflare.SQLStorage, Where: ofNamespace,
			Dimensions: []string{"namespaceId", "date"}, Figures: "max { storedBytes }",
		}),
		scan("Rooms' key-value storage", cloudflare.Selection{
			Dataset: cloudflare.KVStorage, Dimensions: []string{"date"}, Figures: "max { storedBytes }",
		}),
		scan("Workers' usage", cloudflare.Selection{
			Dataset: cloudflare.Workers, Where: map[string][]string{"scriptName_in": {nobody}},
			Dimensions: []string{"scriptName", "date"}, Figures: "sum { requests cpuTimeUs }",
		}),
	}
	for _, product := range cloudflare.ProductDatasets {
		all = append(all, query{product.Name, []cloudflare.Dataset{product.Dataset}, func(ctx context.Context) error {
			_, err := client.ReadProduct(ctx, product, since, until)
			return err
		}})
	}
	return all
}
