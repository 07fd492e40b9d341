package cloudflare

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
)

// Namespace is the objects of one class. Worker is empty when none owns it.
type Namespace struct {
	ID, Worker, Class string
	SQLite            bool
	// Preview names the preview deployment that it belongs to, and is empty in production.
	// A preview's namespace has the Worker and Class of its parent's.
	Preview string
}

// listedNamespace is a namespace as the API lists it. The shape of Preview is that in wrangler's source.
type listedNamespace struct {
	ID, Script, Class string
	UseSQLite         bool `json:"use_sqlite"`
	Preview           *struct{ ID, Name, Slug string }
}

func (listed listedNamespace) namespace() Namespace {
	namespace := Namespace{ID: listed.ID, Worker: listed.Script, Class: listed.Class, SQLite: listed.UseSQLite}
	if preview := listed.Preview; preview != nil {
		namespace.Preview = cmp.Or(preview.Name, preview.Slug, preview.ID, "unnamed")
	}
	return namespace
}

// Namespaces lists the account's namespaces.
func (c *Client) Namespaces(ctx context.Context) ([]Namespace, error) {
	var namespaces []Namespace
	seen := map[string]bool{}
	// It ends at a page with nothing new, since a server may repeat its last page.
	for page := 1; ; page++ {
		var listed []listedNamespace
		path := fmt.Sprintf("durable_objects/namespaces?page=%d&per_page=1000", page)
		if err := c.callWithin(ctx, &c.rest, Request{Method: http.MethodGet, Path: path, Result: &listed}); err != nil {
			return nil, fmt.Errorf("listing namespaces: %w", err)
		}
		before := len(namespaces)
		for _, each := range listed {
			if !seen[each.ID] {
				seen[each.ID] = true
				namespaces = append(namespaces, each.namespace())
			}
		}
		if len(namespaces) == before {
			return namespaces, nil
		}
	}
}
