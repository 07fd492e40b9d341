package script

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"sync/atomic"

	"github.com/roomscope/roomscope/internal/game/bot"
	"github.com/roomscope/roomscope/internal/redact"
	"github.com/roomscope/roomscope/internal/swarm"
)

// mostPrinted bounds the lines that all the bots of a run may log.
const mostPrinted = 200

// botTraits is what the bots' code shows of how they play.
type botTraits struct{ any, makeCommands bool }

// UseBots gives the game the bundle of each of its scenario's bots, by name. say is given what they log.
func (g *Game) UseBots(bundles map[string]*bot.Bundle, env func(string) (string, bool), say func(string)) {
	var printed atomic.Int64
	logLine := func(line string) {
		if count := printed.Add(1); count <= mostPrinted {
			say(g.secrets.Text(line))
		} else if count == mostPrinted+1 {
			say("The rest of what the bots log is left out.")
		}
	}
	for _, played := range g.parts {
		bundle := bundles[played.botFile]
		if bundle == nil {
			continue
		}
		played.bot = &bot.Bot{Bundle: bundle, Env: map[string]string{}, Print: logLine}
		for _, name := range bundle.Variables() {
			if value, set := env(name); set {
				played.bot.Env[name] = value
				if !redact.IsSetting(name, value) {
					g.secrets.Add(value)
				}
			}
		}
		g.bots.any = true
		g.bots.makeCommands = g.bots.makeCommands || bundle.Uses("command")
		g.seating.byGame = g.seating.byGame && !bundle.Uses("room", "shared")
		// Its kinds of command are not known beforehand.
		g.sendingSteps += 2
	}
}

// WarmUp implements game.Warmer.
func (g *Game) WarmUp(ctx context.Context, players *swarm.Swarm) {
	for _, played := range g.parts {
		if played.bot != nil {
			played.bot.WarmUp(ctx, players)
		}
	}
}

// pilot is nil for a player who follows steps on a socket.
func (a *actor) pilot() swarm.Pilot {
	if a.poller != nil {
		return a.poller
	}
	if a.part.bot == nil {
		return nil
	}
	seat := bot.Seat{Order: a.order, Index: a.seat, Browser: browser{a}, Compression: a.offersCompression()}
	return a.part.bot.Pilot(seat)
}

// browser implements bot.Browser.
type browser struct{ *actor }

func (b browser) Header(address *url.URL, own http.Header) (http.Header, error) {
	b.Lock()
	defer b.Unlock()
	header, err := b.header(address, nil)
	if err != nil {
		return nil, err
	}
	for name, values := range own {
		b.secrets.Header(name, values[0])
		if name == "Cookie" && header.Get(name) != "" {
			values = []string{values[0] + "; " + header.Get(name)}
		}
		header[name] = slices.Clone(values)
	}
	return header, nil
}

func (b browser) KeepCookies(from *url.URL, cookies []*http.Cookie) {
	if len(cookies) > 0 {
		b.Lock()
		defer b.Unlock()
		b.keepCookies(from, cookies)
	}
}

func (b browser) Learn(name, value string) {
	b.claims.Add(value)
	b.Lock()
	defer b.Unlock()
	b.secrets.Capture(name, value)
}

func (browser) Refusal(status int, body []byte) error { return refusal(status, body) }
