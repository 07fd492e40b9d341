package cloudflare

import (
	"cmp"
	"context"
	"fmt"

	"github.com/cloudflare/cloudflare-go/v7/durable_objects"
	"github.com/cloudflare/cloudflare-go/v7/option"
	"github.com/tidwall/gjson"
)

// Namespace is the objects of one class. Worker is empty when none owns it.
type Namespace struct {
	ID, Worker, Class string
	SQLite            bool
	// Preview names the preview deployment that it belongs to, and is empty in production.
	// A preview's namespace has the Worker and Class of its parent's.
	Preview string
}

func namespaceOf(listed durable_objects.Namespace) Namespace {
	namespace := Namespace{ID: listed.ID, Worker: listed.Script, Class: listed.Class, SQLite: listed.UseSqlite}
	// The SDK has no field for it. Its shape is that in wrangler's source.
	if preview := gjson.Get(listed.JSON.RawJSON(), "preview"); preview.Type != gjson.Null {
		namespace.Preview = cmp.Or(preview.Get("name").Str, preview.Get("slug").Str, preview.Get("id").Str, "unnamed")
	}
	return namespace
}

// Namespaces lists the account's namespaces.
func (c *Client) Namespaces(ctx context.Context) ([]Namespace, error) {
	var params durable_objects.NamespaceListParams
	params.AccountID.Value, params.AccountID.Present = c.account, true
	params.PerPage.Value, params.PerPage.Present = 1000, true
	params.Page.Present = true
	var namespaces []Namespace
	seen := map[string]bool{}
	// The SDK's pager drops the context, and never ends on a server that repeats its last page.
	for more := true; more; {
		more = false
		params.Page.Value++
		err := c.callWithin(ctx, &c.rest, func(_ string, options []option.RequestOption) error {
			page, err := durable_objects.NewNamespaceService(options...).List(ctx, params)
			if err != nil {
				return err
			}
			for _, listed := range page.Result {
				if !seen[listed.ID] {
					seen[listed.ID] = true
					more = true
					namespaces = append(namespaces, namespaceOf(listed))
				}
			}
			return nil
		})
		if err != nil {
			return nil, fmt.Errorf("listing namespaces: %w", err)
		}
	}
	return namespaces, nil
}
