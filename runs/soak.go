package runs

// Restart is one room's restart, and what came of it.
type Restart struct {
	// Kind is "abort" for ctx.abort(), "kill" for the whole local runtime, or "deploy".
	Kind string `json:"kind"`
	// EventMode is set for a room that saves before each ack, and so may lose nothing.
	EventMode bool    `json:"eventMode,omitempty"`
	AtSeconds float64 `json:"atSeconds"`
	// RecoveryMs runs until every player was ticking again. It is nil if they left, if some never were, or if a
	// bot that did not reconnect by itself was waited for.
	RecoveryMs *float64 `json:"recoveryMs,omitempty"`
	// LostCommands were acknowledged and then gone. It is nil where that cannot be told.
	LostCommands *int64 `json:"lostCommands,omitempty"`
}

// Soak sums up a soak's rooms.
type Soak struct {
	Endings  map[string]Ending   `json:"endings"`
	Restarts map[string]Restarts `json:"restarts,omitempty"`
}

// Ending sums up the rooms that ended in one way. The times awake are nil without usage.
type Ending struct {
	Rooms               int      `json:"rooms"`
	PlayedSeconds       float64  `json:"playedSeconds"`
	AwakeSeconds        *float64 `json:"awakeSeconds,omitempty"`
	LongestAloneSeconds *float64 `json:"longestAloneSeconds,omitempty"`
	AloneCostUSD        *float64 `json:"aloneCostUsd,omitempty"`
}

// Restarts sums up the restarts of one kind, with one for each room that went through it.
type Restarts struct {
	Count        int           `json:"count"`
	RecoveryMs   *Distribution `json:"recoveryMs,omitempty"`
	LostCommands *int64        `json:"lostCommands,omitempty"`
}

func add[N int64 | float64](a, b N) N { return a + b }

func summariseSoak(rooms []Room) *Soak {
	soak := Soak{Endings: map[string]Ending{}, Restarts: map[string]Restarts{}}
	recoveries := map[string]*Histogram{}
	for _, room := range rooms {
		if room.Ending == "" {
			continue
		}
		ending := soak.Endings[room.Ending]
		ending.Rooms++
		ending.PlayedSeconds += room.PlayedSeconds
		if room.Usage != nil {
			ending.AwakeSeconds = addBoth(ending.AwakeSeconds, &room.Usage.AwakeSeconds, add)
		}
		ending.LongestAloneSeconds = addBoth(ending.LongestAloneSeconds, room.AwakeAloneSeconds, func(a, b float64) float64 { return max(a, b) })
		ending.AloneCostUSD = addBoth(ending.AloneCostUSD, room.AloneCostUSD, add)
		soak.Endings[room.Ending] = ending
		for _, restart := range room.Restarts {
			kind := restart.Kind
			if restart.EventMode {
				kind += " in event mode"
			}
			all := soak.Restarts[kind]
			all.Count++
			if all.Count == 1 {
				recoveries[kind] = &Histogram{}
			}
			if restart.RecoveryMs != nil {
				recoveries[kind].Record(*restart.RecoveryMs)
			}
			all.LostCommands = addBoth(all.LostCommands, restart.LostCommands, add)
			soak.Restarts[kind] = all
		}
	}
	for kind, all := range soak.Restarts {
		all.RecoveryMs = recoveries[kind].Distribution()
		soak.Restarts[kind] = all
	}
	if len(soak.Endings) == 0 {
		return nil
	}
	return &soak
}

// Stall is a time in which a room kept its players waiting.
type Stall struct {
	Room      string  `json:"room"`
	AtSeconds float64 `json:"atSeconds"`
	Ms        float64 `json:"ms"`
	Players   int     `json:"players"`
}

// Check is what came of looking for one kind of finding.
type Check string

// The outcomes of a check.
const (
	NotChecked Check = "not checked"
	Clear      Check = "clear"
	Found      Check = "found"
)

// Plus returns the outcome over two sets of rooms.
func (c Check) Plus(other Check) Check {
	for _, outcome := range []Check{Found, Clear} {
		if c == outcome || other == outcome {
			return outcome
		}
	}
	return NotChecked
}

// Limit is the answer of a search for the most players that a room holds.
type Limit struct {
	// Target says what holding means.
	Target string `json:"target"`
	// Holds is the most players that held every time, and 0 if no number did.
	Holds int `json:"holds"`
	// FailsAt is the fewest that did not. It is left out if none was found.
	FailsAt int `json:"failsAt,omitempty"`
	// GaveWay is "room", "machine", "seats" when the game takes no more, or "nothing" when the search reached its bound.
	GaveWay string `json:"gaveWay"`
	Reason  string `json:"reason,omitempty"`
	// Unjudged says why sizes above Holds that did not give way were not held either.
	Unjudged string `json:"unjudged,omitempty"`
	// TimeWasUp is set if measure ended the search early.
	TimeWasUp bool `json:"timeWasUp,omitempty"`
	// Seats is set for a game that lets only so many play in one room. It refuses the rest, lets them watch, or gives
	// them another room. SeatsByGroup is set if the scenario has several kinds of player.
	Seats        int         `json:"seats,omitempty"`
	SeatsByGroup *GroupSeats `json:"seatsByGroup,omitempty"`
	// Spread is set if the game put the players of one of the search's rooms in several objects.
	Spread *SpreadOver `json:"spread,omitempty"`
	// TrafficPower is 1 if what a room sends grows as its players do, and 2 if with their square. It is 0 if not known.
	TrafficPower float64 `json:"trafficPower,omitempty"`
	// ThreadPercent and MemoryMB are what one room took with Holds players, where that is known.
	ThreadPercent *float64 `json:"threadPercent,omitempty"`
	MemoryMB      float64  `json:"memoryMb,omitempty"`
	// TakesTurns is set if ThreadPercent depends on how fast the scenario's players think.
	TakesTurns bool `json:"takesTurns,omitempty"`
}

// GroupSeats has each group's seats. A Limit points to it, and so can still be compared with ==.
type GroupSeats map[string]int

// SpreadOver is how many objects so many players played in.
type SpreadOver struct {
	Players int `json:"players"`
	Objects int `json:"objects"`
}
