package deploy

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/google/pprof/profile"

	"github.com/roomscope/roomscope/internal/cloudflare"
	"github.com/roomscope/roomscope/profiles"
)

// Cloudflare's bounds on the length of a profile.
const (
	ShortestProfile = time.Second
	LongestProfile  = 50 * time.Second
)

// ErrNoSuchRoom is the failure to find a room in the analytics.
var ErrNoSuchRoom = errors.New("the analytics, which lag by minutes, have no room of that name")

// Actor is one object of a Worker.
type Actor struct{ Worker, NamespaceID, ObjectID string }

// FindActor looks a room up in the analytics since a time. class may be empty.
func (a *Account) FindActor(ctx context.Context, worker, class string, since time.Time, isRoom func(name string) bool) (Actor, error) {
	namespaces, err := a.namespacesOf(ctx, worker, class)
	if err != nil {
		return Actor{}, err
	}
	objects, err := a.look(ctx, namespaces, since.Add(-padding), time.Now())
	if err != nil {
		return Actor{}, err
	}
	var found []Actor
	for _, object := range objects {
		if isRoom(object.Name) {
			found = append(found, Actor{worker, object.namespace.ID, object.ID})
		}
	}
	if len(found) == 0 {
		return Actor{}, ErrNoSuchRoom
	} else if len(found) > 1 {
		return Actor{}, errSeveralClasses(namespaces)
	}
	return found[0], nil
}

// ActorOf needs no analytics. class may be empty if the Worker has only one.
func (a *Account) ActorOf(ctx context.Context, worker, class, objectID string) (Actor, error) {
	namespaces, err := a.namespacesOf(ctx, worker, class)
	if err != nil {
		return Actor{}, err
	} else if len(namespaces) > 1 {
		return Actor{}, errSeveralClasses(namespaces)
	}
	return Actor{worker, namespaces[0].ID, objectID}, nil
}

// namespacesOf leaves out those of previews, since a profile is of the version that is deployed to production.
func (a *Account) namespacesOf(ctx context.Context, worker, class string) ([]cloudflare.Namespace, error) {
	namespaces, err := a.Namespaces(ctx, worker)
	if err != nil {
		return nil, err
	}
	namespaces = slices.DeleteFunc(namespaces, func(each cloudflare.Namespace) bool { return each.Preview != "" })
	if len(namespaces) == 0 {
		return nil, fmt.Errorf("%s has Durable Objects only in previews, and Roomscope profiles only production", worker)
	}
	if class == "" {
		return namespaces, nil
	}
	i := slices.IndexFunc(namespaces, func(namespace cloudflare.Namespace) bool { return namespace.Class == class })
	if i < 0 {
		return nil, fmt.Errorf("%s has no class %q; choose from %s", worker, class, classesOf(namespaces))
	}
	return namespaces[i : i+1], nil
}

func classesOf(namespaces []cloudflare.Namespace) string {
	var classes []string
	for _, namespace := range namespaces {
		classes = append(classes, namespace.Class)
	}
	return strings.Join(classes, ", ")
}

func errSeveralClasses(namespaces []cloudflare.Namespace) error {
	return fmt.Errorf("the room could be of several classes; give profile capture one of %s with --class", classesOf(namespaces))
}

// Profile takes a profile of the kind "cpu" or "heap" of a room that is getting traffic.
func (a *Account) Profile(ctx context.Context, actor Actor, kind string, length time.Duration) (*profile.Profile, error) {
	length = min(max(length, ShortestProfile), LongestProfile)
	var file []byte
	err := a.Poll(ctx, Polling{Every: 3 * time.Second, Tries: 6, While: isNotRunningYet}, func() (err error) {
		file, err = a.requestProfile(ctx, actor, kind, length)
		return err
	})
	switch {
	case mentions(err, neverProfiles...):
		return nil, fmt.Errorf("this Worker cannot be profiled on Cloudflare: %w; profile it locally with --project", err)
	case errors.Is(err, cloudflare.ErrDenied):
		return nil, cloudflare.WithCure(err, "Cloudflare must have enabled Worker profiling for the account, and the "+
			"token must be allowed to use it; until then, profile locally with --project")
	case isNotRunningYet(err):
		return nil, fmt.Errorf("%w; a room can be profiled only while it is getting traffic", err)
	case err != nil:
		return nil, err
	}
	return profiles.Parse(bytes.NewReader(file))
}

var neverProfiles = []string{"unavailable in this environment", "does not support runtime profiling"}

func isNotRunningYet(err error) bool {
	if mentions(err, neverProfiles...) {
		return false
	}
	if refused, ok := errors.AsType[*cloudflare.Refusal](err); ok && refused.Status == http.StatusNotFound {
		return true
	}
	return mentions(err, "no recent executions", "no loaded isolate", "could not start profiling")
}

func mentions(err error, texts ...string) bool {
	if err == nil {
		return false
	}
	said := strings.ToLower(err.Error())
	return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(said, text) })
}

func (a *Account) requestProfile(ctx context.Context, actor Actor, kind string, length time.Duration) (file []byte, err error) {
	path := "workers/" + url.PathEscape(actor.Worker) + "/versions/latest-deployed/profile"
	request := cloudflare.PostJSON(path, object{
		"duration_ms": length.Milliseconds(), "profile_type": kind,
		"namespace_id": actor.NamespaceID, "actor_id": actor.ObjectID,
	})
	request.Header.Set("Accept", "application/protobuf")
	request.File = &file
	// These come with HTTP 503, which would otherwise be tried again.
	request.Judge = func(err error) bool { return mentions(err, neverProfiles...) }
	err = a.client.Call(ctx, request)
	return file, err
}
