package cloudflare

import (
	"context"
	"fmt"

	"github.com/cloudflare/cloudflare-go/v7/durable_objects"
	"github.com/cloudflare/cloudflare-go/v7/option"
)

// Namespace is the objects of one class. Worker is empty when none owns it.
type Namespace struct {
	ID, Worker, Class string
	SQLite            bool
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
					namespaces = append(namespaces, Namespace{listed.ID, listed.Script, listed.Class, listed.UseSqlite})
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
