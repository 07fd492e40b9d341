package bot

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"time"

	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/internal/swarm/netloop"
)

const (
	// gathering is how long messages collect before Node is woken for them. A command's last answer is timed from
	// its arrival, so only a command of several exchanges includes that.
	gathering = 2 * time.Millisecond
	// From busyFrom messages a second, waking Node that often would take a tenth of the bots' CPU.
	busyFrom      = 3000
	busyGathering = 8 * time.Millisecond

	probeEvery = 100 * time.Millisecond
	// longestSpin is how long Node may say nothing while it has work. It has longestStart for its first word.
	longestSpin  = 10 * time.Second
	longestStart = time.Minute
	mostWaiting  = 256 << 20
)

// host is a loop's Node process. It implements swarm.Crew, and is used on that loop alone.
type host struct {
	swarm.Bridge
	process *process
	// fault is why the process is of no more use. verdict is what it will be, once the process has ended.
	fault, verdict string
	bundles        []*Bundle
	runs           map[uint32]*run
	lastRun        uint32
	rooms          map[string]int

	outgoing  []byte
	flushing  *netloop.Timer
	flushedAt netloop.Instant
	// gathered counts the frames in outgoing, and busy is set if those of the last flush came quickly.
	gathered int
	busy     bool
	// skew is how far ahead of real time Node believes the clock to be.
	skew time.Duration
	// synced has a function for each sync that is out, in order.
	synced []func()
	// spokeAt is, in real time, when Node last answered a sync, or was given one after none.
	spokeAt time.Time
	spoke   bool
}

func newHost(bridge swarm.Bridge) swarm.Crew {
	h := &host{Bridge: bridge, runs: map[uint32]*run{}, rooms: map[string]int{}}
	h.flushing = h.NewTimer(func(netloop.Instant) { h.flush() })
	process, err := startProcess(
		func(batch []event) { h.Post(func() { h.hear(batch) }) },
		func(how error, output string) { h.Post(func() { h.ended(how, output) }) })
	if err != nil {
		h.fault = "Node did not start: " + err.Error()
		return h
	}
	h.process = process
	go func() {
		for ticks := time.Tick(probeEvery); h.Post(h.probe); {
			<-ticks
		}
	}()
	return h
}

// WarmUp starts a swarm's hosts and has them compile the bot, so that no window has to wait for that.
func (b *Bot) WarmUp(ctx context.Context, players *swarm.Swarm) {
	var waits []chan struct{}
	players.EachCrew(newHost, func(crew swarm.Crew) {
		ready := make(chan struct{})
		waits = append(waits, ready)
		h := crew.(*host)
		h.load(b)
		h.sync(func() { close(ready) })
	})
	for _, ready := range waits {
		select {
		case <-ready:
		case <-ctx.Done():
		}
	}
}

func (h *host) Pid() int {
	if h.fault != "" {
		return 0
	}
	return h.process.cmd.Process.Pid
}

func (h *host) Close() {
	if h.process != nil {
		h.process.kill()
	}
}

// load returns the number by which the host knows a bot.
func (h *host) load(bot *Bot) int {
	number := slices.Index(h.bundles, bot.Bundle)
	if number < 0 {
		number = len(h.bundles)
		h.bundles = append(h.bundles, bot.Bundle)
		h.order(order{Op: "load", Text: bot.Source, Env: bot.Env})
	}
	return number
}

func (h *host) order(o order) { h.orderHeard(o, 0) }

func (h *host) orderHeard(o order, heard netloop.Instant) {
	data, _ := json.Marshal(o) // It holds nothing that JSON cannot.
	h.send(frameOrder, 0, heard, data)
}

func (h *host) send(kind byte, id uint32, heard netloop.Instant, data []byte) {
	if h.fault != "" {
		return
	}
	if !h.flushing.Pending() {
		h.flushing.Set(h.flushedAt.Add(h.gatherFor()))
	}
	if h.Fast {
		h.SetBusy(true)
		h.tellTime()
	}
	h.gathered++
	h.outgoing = appendFrame(h.outgoing, kind, id, heard, data)
}

func (h *host) gatherFor() time.Duration {
	switch {
	case h.Fast:
		return 0
	case h.busy:
		return busyGathering
	}
	return gathering
}

func (h *host) tellTime() {
	if skew := h.Now().Sub(netloop.Now()); (skew - h.skew).Abs() > time.Millisecond/2 {
		h.skew = skew
		h.order(order{Op: "clock", Millis: skew.Seconds() * 1000})
	}
}

func (h *host) flush() {
	if h.Fast {
		// No time is skipped until Node has done all of this.
		h.sync(func() {})
		h.flushing.Stop()
	}
	h.busy = float64(h.gathered) >= busyFrom*h.Now().Sub(h.flushedAt).Seconds()
	h.gathered = 0
	h.flushedAt = h.Now()
	if h.fault == "" && h.process.write(h.outgoing) > mostWaiting {
		h.giveUp(fmt.Sprintf("the bots fell more than %d MB of messages behind", mostWaiting>>20))
	}
	h.outgoing = h.outgoing[:0]
}

// sync calls then once Node has dealt with all that it was given before, or has ended.
func (h *host) sync(then func()) {
	if h.fault != "" {
		h.Post(then)
		return
	}
	if len(h.synced) == 0 {
		h.spokeAt = time.Now()
	}
	h.synced = append(h.synced, then)
	h.order(order{Op: "sync"})
}

// probe measures how far behind Node is, and ends one that spins.
func (h *host) probe() {
	if h.fault != "" {
		return
	}
	patience := longestStart
	if h.spoke {
		patience = longestSpin
	}
	if len(h.synced) > 0 && time.Since(h.spokeAt) > patience {
		h.giveUp("a bot ran for " + format.Seconds(patience.Seconds()) + " without waiting for anything")
	}
	if !h.Fast && h.spoke {
		h.sync(h.TimeLag())
	}
}

// giveUp ends the process. An interrupt makes it print its stack first.
func (h *host) giveUp(why string) {
	const timeToPrint = 2 * time.Second
	if h.verdict == "" {
		h.verdict = why
		_ = h.process.cmd.Process.Signal(os.Interrupt)
		time.AfterFunc(timeToPrint, h.process.kill)
	}
}

func (h *host) hear(batch []event) {
	for _, e := range batch {
		if e.Op == "synced" && len(h.synced) > 0 {
			then := h.synced[0]
			h.synced = h.synced[1:]
			h.spoke = true
			h.spokeAt = time.Now()
			then()
		} else if r := h.runs[e.Run]; r != nil {
			r.hear(e)
		}
	}
	h.SetBusy(h.Fast && len(h.synced)+len(h.outgoing) > 0)
}

var lastWords = regexp.MustCompile(`(?m)^(FATAL ERROR: .*|\w*Error: .*|process\.exit.*)$`)

func (h *host) ended(how error, output string) {
	h.fault = h.verdict
	if h.fault == "" {
		h.fault = "the bots' process ended"
		if how != nil {
			h.fault += " (" + how.Error() + ")"
		}
		if words := lastWords.FindString(output); words != "" {
			h.fault += ": " + words
		}
	}
	if place := placeIn(output, h.bundles); place != "" {
		h.fault = place + ": " + h.fault
	}
	for _, number := range slices.Sorted(maps.Keys(h.runs)) {
		if r := h.runs[number]; r != nil {
			r.pilot.breakDown(h.fault)
		}
	}
	for _, then := range h.synced {
		then()
	}
	h.synced = nil
	h.outgoing = nil
	h.SetBusy(false)
}
