package runs

import (
	"cmp"
	"maps"
	"slices"
)

// Play is what a set of players saw. Rates and gaps cover the steady window;
// counts and round trips cover the whole run.
type Play struct {
	Joins Joins `json:"joins"`
	// JoinMs runs from when a join was due until the room let the player in.
	JoinMs      *Distribution `json:"joinMs,omitempty"`
	JoinStageMs JoinStages    `json:"joinStageMs,omitzero"`

	// MatchMs is the wait in a matchmaking queue, which JoinMs includes.
	MatchMs *Distribution `json:"matchMs,omitempty"`

	TicksPerSecond  *Rate `json:"ticksPerSecond,omitempty"`
	FramesPerSecond *Rate `json:"framesPerSecond,omitempty"`
	// FramesReceived counts what FramesPerSecond does: patches and states, or
	// every message of a protocol that has no such kinds. Traffic has the rest.
	FramesReceived int64         `json:"framesReceived"`
	FrameGapMs     *Distribution `json:"frameGapMs,omitempty"`
	// SentKBPerSecond is for each player, of messages as the room sent them.
	SentKBPerSecond *Rate `json:"sentKbPerSecond,omitempty"`
	// WireKBPerSecond is for each player, after compression, with framing and TLS.
	WireKBPerSecond *Rate `json:"wireKbPerSecond,omitempty"`

	Commands Commands `json:"commands"`
	// CommandMs runs from when a command was due until its answer.
	CommandMs *Distribution `json:"commandMs,omitempty"`
	Relay     *Relay        `json:"relay,omitempty"`
	Closes    Closes        `json:"closes"`
	// Traffic is what the players received, by kind of frame.
	Traffic map[string]Traffic `json:"traffic,omitempty"`
	// WholeStateShare is the part of those bytes that welcomes and states took, where a protocol has them.
	WholeStateShare *float64   `json:"wholeStateShare,omitempty"`
	TopUploaders    []Uploader `json:"topUploaders,omitempty"`
	// Bots is set if bots played any of these players. BotFaults counts the players whose bot broke, by place and cause.
	Bots      bool             `json:"bots,omitempty"`
	BotFaults map[string]int64 `json:"botFaults,omitempty"`
}

// Joins counts attempts to get into a room.
type Joins struct {
	OK     int64 `json:"ok"`
	Failed int64 `json:"failed"`
	// Refusals counts the failed joins by reason.
	Refusals map[string]int64 `json:"refusals,omitempty"`
	// Compressed is how many of the joins were granted permessage-deflate.
	Compressed int64 `json:"compressed"`
	// Reconnects counts returns after a lost connection, which OK leaves out.
	Reconnects int64 `json:"reconnects,omitempty"`
}

// JoinStages times each step of a join.
type JoinStages struct {
	Connect *Distribution `json:"connect,omitempty"`
	TLS     *Distribution `json:"tls,omitempty"`
	Upgrade *Distribution `json:"upgrade,omitempty"`
	Welcome *Distribution `json:"welcome,omitempty"`
}

// Commands counts what players sent. Sent is the sum of Acked, Rejected, Unanswered and Untimed.
type Commands struct {
	Sent       int64 `json:"sent"`
	Acked      int64 `json:"acked"`
	Rejected   int64 `json:"rejected"`
	Unanswered int64 `json:"unanswered"`
	// Ignored is the part of Unanswered that waited for 5 s or more on a live connection, in a match that was still on.
	Ignored int64 `json:"ignored,omitempty"`
	// Untimed were sent with no answer expected.
	Untimed int64 `json:"untimed,omitempty"`
	// Control is not part of Sent: it counts what players send to keep a protocol going, such as lockstep hashes.
	Control int64 `json:"control,omitempty"`
	// Unsent fell due while the player had no connection to send them on.
	Unsent int64 `json:"unsent,omitempty"`
	// Rejections counts the room's refusals by reason.
	Rejections map[string]int64 `json:"rejections,omitempty"`
	// Errors counts by reason the messages that look like errors, and that the scenario's rejected did not match.
	Errors map[string]int64 `json:"errors,omitempty"`
	// AckedWithError is the part of Acked whose answer was one of those.
	AckedWithError int64 `json:"ackedWithError,omitempty"`
	// FailedSteps were skipped, because a placeholder or a capture had no value.
	FailedSteps int64 `json:"failedSteps,omitempty"`
}

// Closes counts how connections ended, by close code.
type Closes struct {
	// ByPlayer counts a TCP reset as 1006.
	ByPlayer map[string]int64 `json:"byPlayer"`
	ByRoom   map[string]int64 `json:"byRoom"`
	// Dropped ended with no close frame.
	Dropped int64 `json:"dropped"`
	// Unanswered is the part of ByPlayer for which the room sent no close frame back.
	Unanswered int64 `json:"unanswered,omitempty"`
	// CutOff counts by reason the players whose connection broke in play, apart from restarts and bad links.
	CutOff map[string]int64 `json:"cutOff,omitempty"`
	// SentAway counts by reason the players of the rooms that closed everyone on purpose before the match's end.
	SentAway map[string]int64 `json:"sentAway,omitempty"`
}

// Traffic is an amount of messages, with their size before compression.
type Traffic struct {
	Frames int64 `json:"frames"`
	Bytes  int64 `json:"bytes"`
}

// Plus returns what both sets of players saw together. It changes neither.
func (p Play) Plus(other Play) Play {
	total := Play{
		Joins: Joins{
			OK: p.Joins.OK + other.Joins.OK, Failed: p.Joins.Failed + other.Joins.Failed,
			Refusals:   addCounts(p.Joins.Refusals, other.Joins.Refusals),
			Compressed: p.Joins.Compressed + other.Joins.Compressed,
			Reconnects: p.Joins.Reconnects + other.Joins.Reconnects,
		},
		JoinMs:  p.JoinMs.plus(other.JoinMs),
		MatchMs: p.MatchMs.plus(other.MatchMs),
		Relay:   addBoth(p.Relay, other.Relay, Relay.plus),
		JoinStageMs: JoinStages{
			Connect: p.JoinStageMs.Connect.plus(other.JoinStageMs.Connect),
			TLS:     p.JoinStageMs.TLS.plus(other.JoinStageMs.TLS),
			Upgrade: p.JoinStageMs.Upgrade.plus(other.JoinStageMs.Upgrade),
			Welcome: p.JoinStageMs.Welcome.plus(other.JoinStageMs.Welcome),
		},
		TicksPerSecond:  p.TicksPerSecond.plusPace(other.TicksPerSecond),
		FramesPerSecond: p.FramesPerSecond.plusPace(other.FramesPerSecond),
		FramesReceived:  p.FramesReceived + other.FramesReceived,
		FrameGapMs:      p.FrameGapMs.plus(other.FrameGapMs),
		SentKBPerSecond: p.SentKBPerSecond.plusBurden(other.SentKBPerSecond),
		WireKBPerSecond: p.WireKBPerSecond.plusBurden(other.WireKBPerSecond),
		Commands:        p.Commands.plus(other.Commands),
		CommandMs:       p.CommandMs.plus(other.CommandMs),
		Closes: Closes{
			ByPlayer:   addCounts(p.Closes.ByPlayer, other.Closes.ByPlayer),
			ByRoom:     addCounts(p.Closes.ByRoom, other.Closes.ByRoom),
			Dropped:    p.Closes.Dropped + other.Closes.Dropped,
			Unanswered: p.Closes.Unanswered + other.Closes.Unanswered,
			CutOff:     addCounts(p.Closes.CutOff, other.Closes.CutOff),
			SentAway:   addCounts(p.Closes.SentAway, other.Closes.SentAway),
		},
		Traffic: addMaps(p.Traffic, other.Traffic, func(a, b Traffic) Traffic {
			return Traffic{a.Frames + b.Frames, a.Bytes + b.Bytes}
		}),
		TopUploaders: TopUploaders(p.TopUploaders, other.TopUploaders),
		Bots:         p.Bots || other.Bots,
		BotFaults:    addCounts(p.BotFaults, other.BotFaults),
	}
	var bytes int64
	for _, traffic := range total.Traffic {
		bytes += traffic.Bytes
	}
	if whole := total.Traffic["welcome"].Bytes + total.Traffic["state"].Bytes; whole > 0 && total.Traffic["patch"].Frames > 0 {
		total.WholeStateShare = new(thousandths(float64(whole) / float64(bytes)))
	}
	return total
}

// Uploader is a player, with what it sent.
type Uploader struct {
	Player string `json:"player"`
	Room   string `json:"room"`
	Traffic
}

// TopUploaders returns the five of both lists who sent the most bytes.
func TopUploaders(a, b []Uploader) []Uploader {
	both := slices.Concat(a, b)
	slices.SortFunc(both, func(x, y Uploader) int {
		return cmp.Or(cmp.Compare(y.Bytes, x.Bytes), cmp.Compare(x.Player, y.Player))
	})
	return both[:min(5, len(both))]
}

func (c Commands) plus(other Commands) Commands {
	return Commands{
		Sent: c.Sent + other.Sent, Acked: c.Acked + other.Acked, Rejected: c.Rejected + other.Rejected,
		Unanswered: c.Unanswered + other.Unanswered, Untimed: c.Untimed + other.Untimed, Unsent: c.Unsent + other.Unsent,
		Control: c.Control + other.Control, Ignored: c.Ignored + other.Ignored,
		Rejections: addCounts(c.Rejections, other.Rejections), Errors: addCounts(c.Errors, other.Errors),
		AckedWithError: c.AckedWithError + other.AckedWithError, FailedSteps: c.FailedSteps + other.FailedSteps,
	}
}

func addCounts(a, b map[string]int64) map[string]int64 {
	return addMaps(a, b, func(x, y int64) int64 { return x + y })
}

func addMaps[V any](a, b map[string]V, add func(V, V) V) map[string]V {
	total := make(map[string]V, len(a))
	maps.Copy(total, a)
	for key, value := range b {
		total[key] = add(total[key], value)
	}
	return total
}
