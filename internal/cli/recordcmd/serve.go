package recordcmd

import (
	"bufio"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/recorder/proxy"
	"github.com/roomscope/roomscope/internal/recorder/tape"
)

// serve records until Enter, the end of ctx, or a full tape.
func (r *recording) serve(ctx context.Context, client *url.URL, onto *tape.Tape) error {
	site, err := r.theatre.Serve(ctx)
	if err != nil {
		return err
	}
	defer site.Close()
	serving, stop := context.WithCancel(ctx)
	defer stop()
	seen := &sightings{say: r.say, players: make([]sighting, r.players)}
	server := &proxy.Proxy{
		Site: site, Players: r.players, Client: client, Tape: onto, Saw: seen.add,
		Full: sync.OnceFunc(func() {
			r.say("The recording has ended, since " + tape.ErrFull.Error())
			stop()
		}),
	}
	if err := server.Start(serving, r.port); err != nil {
		return err
	}
	r.say("Open each address in a tab of its own, and play one match. Then press Enter here.")
	for _, address := range server.Addresses() {
		fmt.Fprintln(r.command.OutOrStdout(), address)
	}
	go func() {
		// Input that is closed, as in a script, leaves it to a signal.
		if _, err := bufio.NewReader(r.command.InOrStdin()).ReadString('\n'); err == nil {
			stop()
		}
	}()
	go seen.keepTelling(serving)
	if err := site.Wait(serving); err != nil {
		r.say("The recording has ended with the game: " + err.Error())
	}
	stop()
	seen.tell()
	return nil
}

// sightings tells the user who is in, and how much has been seen.
type sightings struct {
	say func(string)

	mutex   sync.Mutex
	players []sighting
	changed bool
}

type sighting struct {
	requests, sent, heard int
	sawPage, isIn         bool
}

func (s *sightings) add(event tape.Event) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	player := &s.players[event.Player]
	name := fmt.Sprint("p", event.Player+1)
	switch {
	case event.Page && event.Status == http.StatusNotFound && !player.sawPage:
		s.say(name + ": the game has no such page. Build its client first, or give its dev server as --client.")
	case event.Page && !player.sawPage:
		player.sawPage = true
		s.say(name + " has opened the game")
	case event.Kind == tape.Open && !player.isIn:
		player.isIn = true
		s.say(name + " is in")
	case event.Kind == tape.Send:
		player.sent++
	case event.Kind == tape.Receive:
		player.heard++
	case event.Kind == tape.Request && !event.Page:
		player.requests++
	}
	s.changed = s.changed || !event.Page
}

func (s *sightings) keepTelling(ctx context.Context) {
	const every = 5 * time.Second
	for ticks := time.Tick(every); ; {
		select {
		case <-ticks:
			s.tell()
		case <-ctx.Done():
			return
		}
	}
}

func (s *sightings) tell() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if !s.changed {
		return
	}
	s.changed = false
	line := "Seen so far:"
	for i, player := range s.players {
		if player != (sighting{}) {
			line += fmt.Sprintf(" p%d made %s, sent %s and heard %s.", i+1, format.Plural(player.requests, "request"),
				format.Plural(player.sent, "message"), format.Count(player.heard))
		}
	}
	s.say(line)
}
