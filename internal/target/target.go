// Package target is where rooms run: a local workerd, Cloudflare, or an address.
package target

import (
	"context"
	"net/url"
	"strings"

	"github.com/roomscope/roomscope/internal/target/meter"
	"github.com/roomscope/roomscope/internal/target/workerd"
	"github.com/roomscope/roomscope/runs"
)

// Target is somewhere that rooms can be played.
type Target interface {
	// Describe says what it is, without any secret.
	Describe() runs.Target
	// Open readies it for one result, and fails if it cannot be reached. A local
	// target starts a runtime each time, so that no result inherits another's load.
	Open(ctx context.Context, needs Needs) (*Site, error)
}

// Needs is what a result asks of a target beyond rooms.
type Needs struct {
	// Profile opens a local runtime's inspector, which is otherwise closed.
	Profile bool
	// Class is that of a bench's rooms, and empty for its first.
	Class string
}

// Site is a target that is ready for players.
type Site struct {
	// URL has the scheme http or https. Its query may be secret.
	URL url.URL
	// Runtime and Meter are nil unless the rooms run on this machine.
	Runtime *workerd.Runtime
	Meter   *meter.Meter
	// Profile is nil where none can be taken.
	Profile Profiler
	// Console is nil unless the Worker is a user's.
	Console *Console
	// Restart restarts every room at once, in the way that RestartKind names. It may be nil.
	Restart     func(context.Context) error
	RestartKind string
}

// At returns the address of a path, whose query is added to the site's own.
func (s *Site) At(path *url.URL) *url.URL {
	address := s.URL
	address.Path = strings.TrimSuffix(s.URL.Path, "/") + path.Path
	address.RawPath = strings.TrimSuffix(s.URL.EscapedPath(), "/") + path.EscapedPath()
	if address.RawQuery = path.RawQuery; path.RawQuery != "" && s.URL.RawQuery != "" {
		address.RawQuery += "&"
	}
	address.RawQuery += s.URL.RawQuery
	return &address
}

// Close stops whatever Open started.
func (s *Site) Close() error {
	if s.Runtime == nil {
		return nil
	}
	s.Meter.Close()
	return s.Runtime.Close()
}

// startLocal runs a Worker that the meter has been wrapped around.
func startLocal(ctx context.Context, config workerd.Config, say func(string)) (*Site, error) {
	if _, err := workerd.BinaryWithProgress(ctx, say); err != nil {
		return nil, err
	}
	runtime, err := workerd.Start(ctx, config)
	if err != nil {
		return nil, err
	}
	site := &Site{Runtime: runtime, Meter: meter.Watch(runtime)}
	address, err := url.Parse(runtime.URL())
	if err != nil {
		_ = site.Close()
		return nil, err
	}
	site.URL, site.Restart, site.RestartKind = *address, site.Meter.Restart, "kill"
	return site, nil
}
