package deploy

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/roomscope/roomscope/internal/cloudflare"
)

// A Worker is a bench only if it has both the prefix and the tag.
const (
	Prefix = "roomscope-bench-"
	tag    = "roomscope-bench"
)

// A name is a label of a host name, and so has at most 63 characters.
var benchName = regexp.MustCompile(`^` + Prefix + `[a-z0-9-]{0,46}[a-z0-9]$`)

// NewName returns a name that no other bench has.
func NewName() string { return Prefix + strings.ToLower(rand.Text()[:10]) }

// CheckName fails on a name that a bench cannot have.
func CheckName(name string) error {
	if !benchName.MatchString(name) {
		return fmt.Errorf("%q is not a bench's name, which is %s and then up to 47 small letters, digits and dashes", name, Prefix)
	}
	return nil
}

// Worker is a Worker of the account.
type Worker struct {
	Name      string    `json:"name"`
	CreatedAt time.Time `json:"createdAt,omitzero"`
	isBench   bool
}

// workers is not filtered by tag, since a name that is taken by another Worker matters too.
func (a *Account) workers(ctx context.Context) (listed []Worker, err error) {
	var scripts []struct {
		ID        string
		CreatedOn time.Time `json:"created_on"`
		Tags      []string
	}
	err = a.client.Call(ctx, cloudflare.Request{Method: http.MethodGet, Path: "scripts", Result: &scripts})
	if err != nil {
		return nil, fmt.Errorf("listing Workers: %w", err)
	}
	for _, script := range scripts {
		isBench := CheckName(script.ID) == nil && slices.Contains(script.Tags, tag)
		listed = append(listed, Worker{script.ID, script.CreatedOn, isBench})
	}
	return listed, nil
}

// find returns nil if the account has no such Worker.
func (a *Account) find(ctx context.Context, name string) (*Worker, error) {
	listed, err := a.workers(ctx)
	if i := slices.IndexFunc(listed, func(worker Worker) bool { return worker.Name == name }); i >= 0 {
		return &listed[i], nil
	}
	return nil, err
}

// Benches lists the account's benches, the oldest first.
func (a *Account) Benches(ctx context.Context) ([]Worker, error) {
	listed, err := a.workers(ctx)
	listed = slices.DeleteFunc(listed, func(worker Worker) bool { return !worker.isBench })
	slices.SortStableFunc(listed, func(a, b Worker) int { return a.CreatedAt.Compare(b.CreatedAt) })
	return listed, err
}

// Down deletes a bench, and reports whether it was there. It refuses any other Worker.
func (a *Account) Down(ctx context.Context, name string) (bool, error) {
	if err := CheckName(name); err != nil {
		return false, err
	}
	worker, err := a.find(ctx, name)
	if worker == nil {
		return false, err
	}
	if !worker.isBench {
		return false, fmt.Errorf("%s lacks the tag %s, so Roomscope did not deploy it and leaves it alone", name, tag)
	}
	if err := a.delete(ctx, name); err != nil && !isUnknown(err) {
		return false, leftBehind(name, err)
	}
	return true, nil
}

func (a *Account) delete(ctx context.Context, name string) error {
	return a.client.Call(ctx, cloudflare.Request{Method: http.MethodDelete, Path: scriptPath(name) + "?force=true"})
}

func scriptPath(worker string) string { return "scripts/" + url.PathEscape(worker) }

func leftBehind(name string, why error) error {
	return fmt.Errorf("THE BENCH %s WAS NOT DELETED and may still cost money (%w); "+
		"delete it with: roomscope bench down %s", name, cloudflare.WithCure(why, benchRights), name)
}
