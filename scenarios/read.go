package scenarios

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/roomscope/roomscope/internal/input/textfile"
	"github.com/roomscope/roomscope/internal/input/yamlfile"
)

const usualDuration = Duration(30 * time.Second)

// Read reads and checks a scenario file, and fills in its defaults.
func Read(path string) (*Scenario, error) {
	text, err := textfile.ReadRaw(path, yamlfile.MaxBytes)
	if err != nil {
		return nil, err
	}
	return Parse(path, text)
}

// Parse is Read for the text of a file. path is not opened: it begins each error, and names a scenario without a name.
func Parse(path string, text []byte) (*Scenario, error) {
	document, err := yamlfile.Parse(path, text)
	if err != nil {
		return nil, err
	}
	// Set beforehand, so that an explicit 0 is refused and not taken for a missing key.
	const unset = -1 << 30
	s := &Scenario{Rooms: 1, Players: unset, Duration: unset, errorAt: document.ErrorAt, folder: filepath.Dir(path)}
	if err := document.Decode(s); err != nil {
		return nil, err
	}
	if len(s.Stages) > 0 && (s.Players != unset || s.Duration != unset) {
		err := errors.New("stages take the place of players and duration; keep one or the other")
		return nil, s.ErrorAt("stages", err)
	}
	if s.Players == unset {
		s.Players = 1
	}
	if s.Duration == unset {
		s.Duration = usualDuration
	}
	s.fillDefaults(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
	err = cmp.Or(checkSizesWritten(document, "", s.Groups()), s.checkListsWritten(document),
		s.checkReconnectWritten(document), s.check())
	return s, place(document, err)
}

// Complete is Read for a scenario that was built or changed in Go.
// It returns a checked copy, in which each zero that has a default is filled in.
func (s *Scenario) Complete() (*Scenario, error) {
	filled := *s
	filled.Rooms = cmp.Or(s.Rooms, 1)
	filled.Players = cmp.Or(s.Players, 1)
	filled.Duration = cmp.Or(s.Duration, usualDuration)
	filled.fillDefaults("game")
	if err := filled.check(); err != nil {
		return nil, err
	}
	return &filled, nil
}

// ErrorAt gives an error the place in the file of a key such as "actions.0.send".
func (s *Scenario) ErrorAt(path string, err error) error {
	if s.errorAt == nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return s.errorAt(path, err)
}

func (s *Scenario) fillDefaults(name string) {
	s.Name = cmp.Or(s.Name, name)
	s.Protocol = cmp.Or(s.Protocol, WebSocketProtocol)
	s.Path = cmp.Or(s.Path, keysOf(s.Protocol).defaultPath)
	s.Compression = cmp.Or(s.Compression, new(true))
	if s.Linger == nil {
		s.Linger = new(usualLinger)
		s.lingerFilledIn = true
	}
	if len(s.Stages) > 0 {
		s.Players, s.Duration = 0, 0
		for _, stage := range s.Stages {
			s.Players = max(s.Players, stage.Players)
			s.Duration += stage.Over
		}
	}
}

const usualLinger = Duration(3 * time.Second)

// BoundsLinger reports whether Linger was written. The default is only how long an empty room is watched in real time.
func (s *Scenario) BoundsLinger() bool { return !s.lingerFilledIn || *s.Linger != usualLinger }

// Groups returns the groups of the scenario's kinds of player.
func (s *Scenario) Groups() []Group {
	groups := make([]Group, len(s.Kinds))
	for i, kind := range s.Kinds {
		groups[i] = kind.Group
	}
	return groups
}

const day = 24 * 3600

func (s *Scenario) check() error {
	errs := []error{
		oneOf("protocol", s.Protocol, protocolNames()...),
		within("rooms", float64(s.Rooms), 1, 100_000),
		within("players", float64(s.Players), 1, MaxPlayersInRoom),
		within("tickRate", s.TickRate, 0, 1000),
		secondsWithin("duration", s.Duration, 0.1, day),
		secondsWithin("linger", *s.Linger, 0, 3600),
		checkGroups(s.Groups(), s.Players),
		keysOf(s.Protocol).check(s),
		s.checkTogether(),
		s.checkBots(),
		checkAccept(s.Accept),
		checkMocks(s.Mocks),
		checkInvariants(s.Invariants),
	}
	for i, stage := range s.Stages {
		errs = append(errs, within(fmt.Sprint("stages.", i, ".players"), float64(stage.Players), 0, MaxPlayersInRoom))
	}
	if s.Keepalive != nil {
		errs = append(errs, secondsWithin("keepalive.every", s.Keepalive.Every, 0.1, day))
	}
	return cmp.Or(errs...)
}

func secondsWithin(path string, value Duration, least, most float64) error {
	if value.Seconds() >= least && value.Seconds() <= most {
		return nil
	}
	seconds := func(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }
	return invalid(path, "is %s; it must be from %s to %s", time.Duration(value), seconds(least), seconds(most))
}

func (s *Scenario) checkTogether() error {
	churns := func(kind Kind) bool { return kind.Churn > 0 }
	switch {
	case len(s.Stages) > 0 && (s.Until != nil || slices.ContainsFunc(s.Kinds, churns)):
		return invalid("stages", "do not go with until or churn, which also say when players come and go")
	case s.Keepalive != nil && s.Keepalive.Send == nil:
		return invalid("keepalive", "has nothing to send")
	case s.Match == nil:
		return nil
	case s.Until == nil && s.Match.Length == 0 && len(s.Bots()) == 0:
		return invalid("match.length", "is missing; a game with no until needs it")
	}
	return cmp.Or(within("match.perDay", s.Match.PerDay, 0.001, 1e9),
		secondsWithin("match.length", s.Match.Length, 0, 31*day))
}
