// Package target is where rooms run: a local workerd, Cloudflare, or an address.
package target

import (
	"context"
	"errors"
	"net/url"
	"strings"
	"time"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/cloudflare/deploy"
	"github.com/roomscope/roomscope/internal/target/meter"
	"github.com/roomscope/roomscope/internal/target/workerd"
	"github.com/roomscope/roomscope/runs"
)

// Target is somewhere that rooms can be played. A run calls Approve, then Open for each trial, then Count, and
// last of all Release.
type Target interface {
	// Describe says what it is, without any secret.
	Describe() runs.Target
	// Approve fails if the run would cost too much. A bench to deploy refuses an Unknown forecast.
	Approve(forecast Forecast, prices estimator.Prices) error
	// Open readies it for one trial, and fails if it cannot be reached. A local
	// target starts a runtime each time, so that no trial inherits another's load.
	Open(ctx context.Context, needs Needs) (Site, error)
	// CountsLater reports whether usage comes from Count, minutes after the play, and not from a site's meter.
	CountsLater() bool
	// Count waits for the rooms' analytics to settle. It returns a count for each room, even with an error.
	Count(ctx context.Context, rooms []PlayedRoom, prices estimator.Prices) ([]deploy.Count, error)
	// Release deletes whatever was deployed, and tells the user itself if it cannot. It may be called again.
	Release() error
}

// Needs is what a trial asks of a target beyond rooms.
type Needs struct {
	// Profile opens a local runtime's inspector, which is otherwise closed.
	Profile bool
	// InMemory spares a local project's writes the wait for a disk, where no speed is measured.
	InMemory bool
	// Class is that of a bench's rooms, and empty for its first.
	Class string
	// Attribute has the meter of a local site keep the entries that Site.Entries returns. It slows the runtime.
	Attribute bool
}

// Site is a target that is ready for players. Its methods may be called at the same time.
type Site interface {
	// At returns the http or https address of a path. The site's own query, which may be secret, is added.
	At(path *url.URL) *url.URL
	// Local reports whether the rooms run on a runtime of ours, where they share one thread.
	Local() bool
	// Meter is never nil. Its readings are empty unless the site is local.
	Meter() *meter.Meter
	// Entries is all that has been used, as of the meter's last drain, by line and cause and without secrets.
	// It is empty unless the site is local and was opened with Needs.Attribute.
	Entries() []meter.Entry
	// FastRuntime is the runtime, if its clock may be run fast. It is nil unless the site is local and makes no
	// requests to other hosts, which a fast clock would send a month's of.
	FastRuntime() *workerd.Runtime
	// Load is what the runtime has used so far. It fails unless the site is local.
	Load() (workerd.Load, error)
	// StoredBytes is the size of each class's databases. It fails unless the site is local.
	StoredBytes() (map[string]int64, error)
	// Platform is nil unless the site is a user's project, and local.
	Platform() *Platform
	// Console counts the lines that the Worker printed. It is nil unless that is a user's, and local.
	Console() map[string]int64
	// Profile takes a profile of the kind "cpu" or "heap" for some time, or until ctx ends.
	// A deployed site needs the name of a room that is being played.
	Profile(ctx context.Context, kind, room string, length time.Duration) (Capture, error)
	// PlaceOf returns the file and line at which some of a local project's bundled code was written, or "".
	PlaceOf(code string) string
	// TextOf returns a line of a local project's source, which may hold secrets, or "".
	TextOf(file string, line int) string
	// RestartKind is "kill" or "deploy", or empty where Restart must not be called.
	RestartKind() string
	// Restart restarts every room at once.
	Restart(ctx context.Context) error
	// Wait returns nil when ctx ends, or an error as soon as the site has ended by itself.
	Wait(ctx context.Context) error
	// Close stops whatever Open started. It may be called again.
	Close() error
}

// free is the part of a Target that deploys nothing.
type free struct{}

func (free) Approve(Forecast, estimator.Prices) error { return nil }
func (free) Release() error                           { return nil }

// uncounted is the part of a Target that has no analytics.
type uncounted struct{}

func (uncounted) CountsLater() bool { return false }

func (uncounted) Count(_ context.Context, rooms []PlayedRoom, _ estimator.Prices) ([]deploy.Count, error) {
	return make([]deploy.Count, len(rooms)), errors.New("this target has no analytics")
}

// base is the address under which a site's paths lie.
type base struct{ url url.URL }

func (b base) At(path *url.URL) *url.URL {
	address := b.url
	address.Path = strings.TrimSuffix(b.url.Path, "/") + path.Path
	address.RawPath = strings.TrimSuffix(b.url.EscapedPath(), "/") + path.EscapedPath()
	address.RawQuery = path.RawQuery
	if path.RawQuery != "" && b.url.RawQuery != "" {
		address.RawQuery += "&"
	}
	address.RawQuery += b.url.RawQuery
	return &address
}
