// Package job says what a run is, and runs it. The commands, the TUI, agents and the library all build a Spec
// and give it to Run, so the defaults and the checks are here and nowhere else.
//
// An error names a setting by its flag, which is the name that the manual gives it.
package job

import (
	"cmp"
	"slices"
	"time"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/game/bot"
	"github.com/roomscope/roomscope/internal/target"
	"github.com/roomscope/roomscope/internal/target/project"
	"github.com/roomscope/roomscope/runs"
	"github.com/roomscope/roomscope/scenarios"
)

// Kind is which job a run does. It is saved as the run's command.
type Kind string

// The kinds of job.
const (
	KindPlay    Kind = "play"
	KindRates   Kind = "rates"
	KindSoak    Kind = "soak"
	KindLimits  Kind = "limits"
	KindMeasure Kind = "measure"
)

// Spec is a run that has yet to be played. Start from New, which fills in the defaults.
//
// It is only data, and is sent to agents as JSON. A nil field was not asked for. That is not the same as a zero or
// an empty text, which is refused: a shell variable that was never set must not choose a default.
type Spec struct {
	Kind Kind

	// A user's game is a ScenarioFile or, from a Go program, a Scenario. With neither, the bench's players play.
	ScenarioFile *File
	Scenario     *scenarios.Scenario
	// Bots has the scenario's, by name. While it is nil, they are read from their files.
	Bots map[string]*bot.Bundle `json:",omitempty"`
	// BuiltIn names the bench's scenario that play is to play.
	BuiltIn string
	// Rows are the bench rooms of rates. Limits and measure take one, and choose its players themselves.
	Rows []scenarios.Row
	// Crowd is how the bench's players differ from ideal ones where there are no rows. See SetCrowd.
	Crowd *scenarios.Crowd

	// Duration is the steady window of each room, or the length of a soak.
	Duration *time.Duration
	// MatchTime bounds the real time that a game's whole matches take on the fast clock. With 0 none is played.
	MatchTime time.Duration
	// Repeat is the fresh rooms for each row of rates, or those at the edge of limits.
	Repeat int
	// Lanes is a soak's rooms at a time, and Linger how long one may stay awake after its last player.
	Lanes  int
	Linger *time.Duration
	// Disturb has a soak do nothing but disturb matches, with one of survival.Kinds.
	Disturb string
	// A search tries rooms from FirstPlayers to MaxPlayers. One holds if it keeps Share of its ticks and frames,
	// and its p99 round trip is within MaxRoundTrip, unless that is 0.
	FirstPlayers *int
	MaxPlayers   int
	Share        float64
	MaxRoundTrip time.Duration

	Where

	Seed    uint64
	Budgets []string
	// Prices replace the built-in ones.
	Prices *estimator.Prices
	// Profile is "cpu" or "heap" to profile every result.
	Profile string

	// Shard is this machine's share of the rooms, and StartAt lines it up with the others.
	Shard   *runs.Shard
	StartAt time.Time
	// LocalAddresses are the IP addresses that players connect from, in turn.
	LocalAddresses []string
	// Out is the run's folder. If it is empty, a new one is made in .roomscope/runs.
	Out string
}

// File is a file that has been read. Its path is never opened again.
type File struct {
	Path string
	Text []byte
}

// Where says where the rooms run. The zero value is the bench, on this machine.
type Where struct {
	// Project is run on this machine. With no folder or config, it is the one beside the scenario file.
	Project *project.Options
	// URL is rooms that already run.
	URL *string
	// Worker names the Worker whose usage and profiles are read. A kept bench needs no URL.
	Worker *string
	// Cloudflare deploys the bench for this run.
	Cloudflare *Deployment
	// Allowance is what a run on Cloudflare may take of the Free plan's day.
	Allowance target.Allowance
	// Fault makes a bench that Roomscope starts misbehave.
	Fault string
}

// Deployment is a bench on Cloudflare that lasts for one run.
type Deployment struct {
	// Name is made up if it is empty.
	Name       string
	MaxCostUSD float64
}

// Defaults that New cannot fill in, since they apply only to some runs.
const (
	UsualMaxCostUSD = 1
	// UsualFirstPlayers is where a search of the bench starts. That of a game starts at its scenario's players.
	UsualFirstPlayers = 50
)

// New returns a job with its defaults.
func New(kind Kind) Spec {
	spec := Spec{Kind: kind, Seed: 1, MatchTime: 45 * time.Second}
	switch kind {
	case KindRates:
		spec.Duration = new(5 * time.Second)
		spec.Rows = scenarios.QuickTable()
		spec.Repeat = 1
	case KindSoak:
		spec.Duration = new(2 * time.Minute)
		spec.Lanes = 10
	case KindLimits:
		spec.Duration = new(5 * time.Second)
		spec.Rows = []scenarios.Row{UsualRow(kind)}
		spec.MaxPlayers = 10_000
		spec.Share = 0.95
		spec.Repeat = 3
	case KindMeasure:
		spec.Duration = new(4 * time.Second)
		spec.Rows = []scenarios.Row{UsualRow(kind)}
		spec.MaxPlayers = 2000
		spec.Share = 0.95
	}
	return spec
}

// UsualRow is the bench room that a job starts from when the user describes one.
func UsualRow(kind Kind) scenarios.Row {
	row := scenarios.Row{Units: 100, Players: 1, Rate: 10, Deflate: new(true)}
	switch kind {
	case KindRates:
		row.Players = 200
	case KindMeasure:
		row.CPS = 50
	}
	return row
}

// SetCrowd gives the bench's players a crowd. A row keeps its own join rate, and its own groups.
func (s *Spec) SetCrowd(crowd scenarios.Crowd) {
	s.Crowd = &crowd
	s.Rows = slices.Clone(s.Rows)
	for i, row := range s.Rows {
		s.Rows[i].JoinRate = cmp.Or(row.JoinRate, crowd.JoinRate)
		if row.Groups == nil {
			s.Rows[i].Groups = crowd.Groups
		}
	}
}

// HasScenario reports whether a user's scenario is played, and not the bench's players.
func (s Spec) HasScenario() bool { return s.ScenarioFile != nil || s.Scenario != nil }

// deployed reports whether the rooms run somewhere else than on a runtime of ours.
func (w Where) deployed() bool { return w.Cloudflare != nil || w.URL != nil || w.Worker != nil }

// window is the duration, or else the scenario's own.
func (s Spec) window(own time.Duration) time.Duration {
	if s.Duration == nil {
		return own
	}
	return *s.Duration
}

// firstPlayers is the size of a search's first room.
func (s Spec) firstPlayers(usual int) int {
	if s.FirstPlayers == nil {
		return min(usual, s.MaxPlayers)
	}
	return *s.FirstPlayers
}

func (s Spec) crowd() scenarios.Crowd {
	if s.Crowd == nil {
		return scenarios.Crowd{}
	}
	return *s.Crowd
}
