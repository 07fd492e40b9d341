package runs

import (
	"cmp"
	"math"
	"net"
	"net/url"
	"slices"

	"github.com/roomscope/roomscope/estimator"
)

// Beside sets the local meter beside Cloudflare's count. Its figures are for the whole life of one room.
type Beside struct {
	// Why is set, and nothing else, where one of the runs has no usage to compare.
	Why string `json:"why,omitempty"`
	// Each is "room", or "match" where only completed matches are compared.
	Each     string   `json:"each,omitempty"`
	Local    RoomPlay `json:"local,omitzero"`
	Deployed RoomPlay `json:"deployed,omitzero"`
	// AddedSeconds is the play by which the local figures were lengthened, or if negative shortened, to the deployed.
	AddedSeconds float64       `json:"addedSeconds,omitempty"`
	Meters       []MeterBeside `json:"meters,omitempty"`
	// Wake is nil for a room that does not sleep between events locally.
	Wake *Wake `json:"wake,omitempty"`
}

// RoomPlay is how much the mean of some rooms was played.
type RoomPlay struct {
	Rooms   int     `json:"rooms"`
	Players float64 `json:"players"`
	// Seconds runs from the first join until the last player left.
	Seconds float64 `json:"seconds"`
	// Commands is not known for completed matches alone.
	Commands float64 `json:"commands,omitempty"`
}

// MeterBeside is one quantity as both counted it.
type MeterBeside struct {
	// Quantity is its JSON name in a usage.
	Quantity string  `json:"quantity"`
	Local    float64 `json:"local"`
	Deployed float64 `json:"deployed"`
	// Percent is how much more Cloudflare counted, and is left out where Local is 0.
	Percent *float64 `json:"percent,omitempty"`
	// Verdict is "agrees", "more", "less", "too few to tell", "as the play differs" or "see --wake".
	Verdict string `json:"verdict"`
}

// Wake is how long an event keeps a sleeping room awake on Cloudflare.
type Wake struct {
	// Why is set, and nothing else, where the runs cannot tell.
	Why string `json:"why,omitempty"`
	// EventSeconds is for each request and message, which is what --wake means to the model of a game.
	EventSeconds float64 `json:"eventSeconds"`
	// AddedSeconds is how much longer each wake took than locally, which is what it means to a measured run.
	AddedSeconds float64 `json:"addedSeconds"`
}

func (r *Run) isLocal() bool { return r.Target.Kind == "bench" || r.Target.Kind == "project" }

// isDeployed is false for an address on this machine, unless Cloudflare was to count its rooms.
func (r *Run) isDeployed() bool {
	counted := func(result Result) bool { return result.isCounted() || result.Counted.Of > 0 }
	if r.Target.Kind == "cloudflare" || slices.ContainsFunc(r.Results, counted) {
		return true
	}
	address, err := url.Parse(r.Target.Name)
	if r.Target.Kind != "url" || err != nil {
		return false
	}
	host := address.Hostname()
	return host != "" && host != "localhost" && !net.ParseIP(host).IsLoopback()
}

// compareDeployed judges no timing, since one side has a network and the other has none.
func compareDeployed(local, deployed Result) ResultChange {
	speeds := compareFigures(local, deployed)
	for i := range speeds {
		speeds[i].Verdict = "not comparable"
	}
	return ResultChange{
		Name: deployed.Name, Figures: append(speeds, compareFailures(local, deployed)...),
		Beside: setBeside(local, deployed),
	}
}

// meanRoom leaves out the rooms that have no usage, and the matches that were cut short.
func meanRoom(result Result) (play RoomPlay, used estimator.Usage) {
	for _, room := range result.RoomRows {
		if room.Usage != nil && room.Joined > 0 && (room.Completed == nil || *room.Completed) {
			play.Rooms++
			play.Players += float64(room.Joined)
			play.Seconds += room.PlayedSeconds
			used = used.Plus(*room.Usage)
		}
	}
	rooms := float64(max(1, play.Rooms))
	play.Players /= rooms
	play.Seconds /= rooms
	if result.Matches == nil {
		play.Commands = float64(result.Commands.Sent+result.Commands.Control) / result.roomsPlayed()
	}
	return play, used.Times(1 / rooms)
}

func (r Result) roomsPlayed() float64 { return float64(cmp.Or(r.Turnout.RoomsPlayed, r.Rooms, 1)) }

// closesInRoom is the closes that Cloudflare counted as messages in the mean room. Older runs did not note them.
func (r Result) closesInRoom() float64 {
	if r.Counted.Rooms > 0 {
		return r.Counted.Closes / float64(r.Counted.Rooms)
	}
	return float64(r.Joins.OK+r.Joins.Reconnects) / r.roomsPlayed()
}

// countedByBoth names the quantities that Cloudflare counts for a room.
var countedByBoth = []struct {
	name string
	of   func(estimator.Usage) float64
}{
	{"awakeSeconds", func(u estimator.Usage) float64 { return u.AwakeSeconds }},
	{"requests", func(u estimator.Usage) float64 { return u.Requests }},
	{"alarms", func(u estimator.Usage) float64 { return u.Alarms }},
	{"messagesIn", func(u estimator.Usage) float64 { return u.MessagesIn }},
	{"rowsWritten", func(u estimator.Usage) float64 { return u.RowsWritten }},
	{"rowsRead", func(u estimator.Usage) float64 { return u.RowsRead }},
	{"kvReadUnits", func(u estimator.Usage) float64 { return u.KVReadUnits }},
	{"kvWriteUnits", func(u estimator.Usage) float64 { return u.KVWriteUnits }},
	{"kvDeletes", func(u estimator.Usage) float64 { return u.KVDeletes }},
}

func setBeside(local, deployed Result) *Beside {
	localPlay, ours := meanRoom(local)
	deployedPlay, theirs := meanRoom(deployed)
	b := &Beside{Each: "room", Local: localPlay, Deployed: deployedPlay}
	if local.Matches != nil || deployed.Matches != nil {
		b.Each = "match"
	}
	switch {
	case local.Refused || deployed.Refused:
		return &Beside{Why: "the play that was meant did not happen in both runs"}
	case deployed.Usage == nil && deployed.Counted.Of == 0:
		return &Beside{Why: "the deployed run has no count of Cloudflare's; play it with --worker"}
	case deployedPlay.Rooms == 0:
		return &Beside{Why: "the deployed run has Cloudflare's count of no whole " + b.Each}
	case localPlay.Rooms == 0:
		return &Beside{Why: "the local run has the usage of no whole " + b.Each}
	}
	theirs.MessagesIn = max(0, theirs.MessagesIn-deployed.closesInRoom())

	b.AddedSeconds = addedPlay(local, deployed)
	leastPlay, mostPlay := b.playRatios(local.Steady.RoomSeconds / local.roomsPlayed())
	for _, quantity := range countedByBoth {
		meter := MeterBeside{Quantity: quantity.name, Local: quantity.of(ours), Deployed: quantity.of(theirs)}
		if b.AddedSeconds != 0 && meter.Local > 0 {
			// The phases hold what belongs to no room too, so a room has only its share of their rate.
			rate := quantity.of(local.UsageByPhase.Steady) / local.Steady.RoomSeconds
			share := min(1, meter.Local*local.roomsPlayed()/quantity.of(*local.Usage))
			meter.Local = max(0, meter.Local+share*rate*b.AddedSeconds)
		}
		if meter.Local+meter.Deployed > 0 {
			meter.Percent = percentChange(meter.Local, meter.Deployed)
			meter.Verdict = meter.judge(leastPlay, mostPlay, deployed.Counted.doubtOf(meter))
			b.Meters = append(b.Meters, meter)
		}
	}
	if ours.AwakeSeconds < localPlay.Seconds/2 {
		b.Wake = wakeOf(local, ours, theirs, deployedPlay)
	}
	if b.Wake != nil && b.Wake.Why == "" && len(b.Meters) > 0 && b.Meters[0].Quantity == "awakeSeconds" {
		b.Meters[0].Verdict = "see --wake"
	}
	return b
}

// addedPlay is how much longer the deployed window was. It is 0 for windows of about one length,
// and where the local usage has no steady rate to lengthen it by.
func addedPlay(local, deployed Result) float64 {
	window := local.Steady.RoomSeconds / local.roomsPlayed()
	added := deployed.Steady.RoomSeconds/deployed.roomsPlayed() - window
	if local.UsageByPhase == nil || local.Usage == nil || window == 0 || math.Abs(added) <= window/10 {
		return 0
	}
	return added
}

// playRatios bounds how many times the local play the deployed was, by its players, its length and its commands.
// window is the length of the local one.
func (b *Beside) playRatios(window float64) (least, most float64) {
	commands := b.Local.Commands
	if b.AddedSeconds != 0 {
		commands *= 1 + b.AddedSeconds/window
	}
	least, most = 1, 1
	for _, pair := range [][2]float64{
		{b.Local.Players, b.Deployed.Players},
		{b.Local.Seconds + b.AddedSeconds, b.Deployed.Seconds},
		{commands, b.Deployed.Commands},
	} {
		if pair[0] > 0 && pair[1] > 0 {
			least = min(least, pair[1]/pair[0])
			most = max(most, pair[1]/pair[0])
		}
	}
	return least, most
}

// doubtOf is three standard errors of a mean room's figure, if that was scaled up from a sample.
func (c Counted) doubtOf(meter MeterBeside) float64 {
	if c.SampleInterval == 0 || !slices.Contains([]string{"requests", "alarms", "messagesIn"}, meter.Quantity) {
		return 0
	}
	return 3 * math.Sqrt(max(meter.Local, meter.Deployed)*c.SampleInterval/float64(c.Rooms))
}

// judge holds against the meter only what the difference in play cannot explain.
// doubt is how far off Cloudflare's own figure may be.
func (m MeterBeside) judge(leastPlay, mostPlay, doubt float64) string {
	const slack = 0.05
	switch gap := math.Abs(m.Deployed - m.Local); {
	case gap <= slack*m.Local:
		return "agrees"
	case gap <= max(1, doubt):
		return "too few to tell"
	case m.Deployed > m.Local*mostPlay*(1+slack):
		return "more"
	case m.Deployed < m.Local*leastPlay*(1-slack):
		return "less"
	}
	return "as the play differs"
}

// wakeOf takes the usage of the mean room on each side. It goes by the time for each event,
// so the two need not have had as many.
func wakeOf(local Result, ours, theirs estimator.Usage, deployed RoomPlay) *Wake {
	const fewestEvents, mostlyAwake = 20, 0.8
	events := func(u estimator.Usage) float64 { return u.Requests + u.MessagesIn }
	switch {
	case theirs.AwakeSeconds > mostlyAwake*deployed.Seconds:
		return &Wake{Why: "the room sleeps between events locally, and on Cloudflare was awake for most of its play"}
	case events(theirs)*float64(deployed.Rooms) < fewestEvents || events(ours) == 0 || local.Wakes == 0:
		return &Wake{Why: "the rooms had too few events; play for longer"}
	}
	each := theirs.AwakeSeconds / events(theirs)
	longer := each - ours.AwakeSeconds/events(ours)
	wakesInEvent := local.Wakes / events(*local.Usage)
	return &Wake{EventSeconds: each, AddedSeconds: max(0, longer/wakesInEvent)}
}
