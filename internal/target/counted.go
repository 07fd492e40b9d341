package target

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/cloudflare/deploy"
	"github.com/roomscope/roomscope/internal/target/bench"
	"github.com/roomscope/roomscope/internal/target/claims"
)

// PlayedRoom is a room to count. Class is that of Needs.
type PlayedRoom struct {
	deploy.Room
	Class string
}

// deployed is a Worker of the account, which has analytics and profiles.
type deployed struct {
	account *deploy.Account
	worker  string
	// benchSite is nil unless the Worker is a bench.
	benchSite Site
}

// CountsLater implements Target.
func (d *deployed) CountsLater() bool { return true }

// Count implements Target.
func (d *deployed) Count(ctx context.Context, played []PlayedRoom, prices estimator.Prices) ([]deploy.Count, error) {
	ids := d.objectIDs(ctx, played)
	rooms := make([]deploy.Room, len(played))
	for i, room := range played {
		rooms[i] = room.Room
		rooms[i].ObjectID = ids[i]
	}
	return d.account.Settle(ctx, d.worker, rooms, prices)
}

func benchClass(class string) string { return cmp.Or(class, bench.Namespaces[0].Class) }

// objectIDs asks a bench's Worker, which wakes no room, because the analytics may have no names. An id that is not known is empty.
func (d *deployed) objectIDs(ctx context.Context, rooms []PlayedRoom) []string {
	ids := make([]string, len(rooms))
	if d.benchSite == nil {
		return ids
	}
	client := NewClient()
	defer client.CloseIdleConnections()
	// A request on the free plan has little CPU.
	const roomsAtOnce = 200
	done := 0
	for some := range slices.Chunk(rooms, roomsAtOnce) {
		copy(ids[done:done+len(some)], d.askForIDs(ctx, client, some))
		done += len(some)
	}
	return ids
}

func (d *deployed) askForIDs(ctx context.Context, client *http.Client, rooms []PlayedRoom) (ids []string) {
	ctx, cancel := context.WithTimeout(ctx, reachTimeout)
	defer cancel()
	var asked [][2]string
	for _, room := range rooms {
		asked = append(asked, [2]string{benchClass(room.Class), room.Name})
	}
	body, _ := json.Marshal(asked) // Strings always can be.
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, d.benchSite.At(&url.URL{Path: "/ids"}).String(), bytes.NewReader(body))
	if err != nil {
		return nil
	}
	request.Header.Set("User-Agent", UserAgent)
	response, err := client.Do(request)
	if err != nil {
		return nil
	}
	defer response.Body.Close()
	if json.NewDecoder(response.Body).Decode(&ids) != nil || len(ids) != len(rooms) {
		return nil
	}
	return ids
}

// deployedSite is a remote site whose Worker is known, and so can be profiled.
type deployedSite struct {
	Site
	worker *deployed
	class  string
}

func (s deployedSite) Profile(ctx context.Context, kind, room string, length time.Duration) (Capture, error) {
	actor, err := s.worker.actorOf(ctx, s.class, room, length)
	if err != nil {
		return Capture{}, err
	}
	taken, err := s.worker.account.Profile(ctx, actor, kind, length)
	return Capture{Profile: taken}, err
}

// actorOf waits for a game's room to show in the analytics, while a profile would still fit before ctx's deadline.
func (d *deployed) actorOf(ctx context.Context, class, room string, length time.Duration) (deploy.Actor, error) {
	if id := d.objectIDs(ctx, []PlayedRoom{{deploy.Room{Name: room}, class}})[0]; id != "" {
		return d.account.ActorOf(ctx, d.worker, benchClass(class), id)
	}
	const pause = 30 * time.Second
	since := time.Now()
	deadline, _ := ctx.Deadline()
	worthWaiting := func(err error) bool {
		return errors.Is(err, deploy.ErrNoSuchRoom) && time.Until(deadline) >= pause+length+ProfileGrace
	}
	names := claims.Of(room)
	var actor deploy.Actor
	err := d.account.Poll(ctx, deploy.Polling{Every: pause, While: worthWaiting}, func() (err error) {
		actor, err = d.account.FindActor(ctx, d.worker, "", since, func(name string) bool { return names.Owns("", name) })
		return err
	})
	if errors.Is(err, deploy.ErrNoSuchRoom) {
		err = fmt.Errorf("%w; play for longer, or use profile capture with --object-id", err)
	}
	return actor, err
}

// ProfileGrace is how long past the steady window a deployed profile may take.
const ProfileGrace = 30 * time.Second
