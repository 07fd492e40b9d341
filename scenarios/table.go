// Package scenarios describes what players do: the rows of a rates table, and the scenario file.
package scenarios

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Row is one bench room of a rates table.
type Row struct {
	// Name labels the result. It is made from the other fields when empty.
	Name  string `json:"name,omitempty"`
	Units int    `json:"units"`
	// Sight is half the width of the square that a player sees; 0 is the whole field.
	Sight   int `json:"sight"`
	Players int `json:"players"`
	// Rate is ticks a second.
	Rate float64 `json:"rate"`
	// CPS is commands a second, over all players.
	CPS float64 `json:"cps,omitempty"`
	// Moving is the share of units that move, and all of them when nil.
	Moving *float64 `json:"moving,omitempty"`
	Binary bool     `json:"binary,omitempty"`
	// Deflate offers permessage-deflate, and is true when nil.
	Deflate *bool `json:"deflate,omitempty"`
	// Walkers, if set, is how walking units are rounded: int, dec1 or float.
	Walkers string `json:"walkers,omitempty"`
	// Hint is where on Cloudflare a new room is placed.
	Hint string `json:"hint,omitempty"`
	// Profile is "cpu" or "heap".
	Profile string `json:"profile,omitempty"`
	// Versioned and Compression are passed on to the bench.
	Versioned   bool   `json:"versioned,omitempty"`
	Compression string `json:"compression,omitempty"`
	Crowd
}

// QuickTable takes about a minute, and has a little play in each row so that it has a round trip.
func QuickTable() []Row {
	return []Row{
		{Units: 100, Players: 200, Rate: 10, CPS: 50},
		{Units: 100, Players: 1000, Rate: 10, CPS: 50},
		{Units: 1000, Sight: 100, Players: 500, Rate: 10, CPS: 50},
		{Units: 1000, Sight: 100, Players: 100, Rate: 10, CPS: 480},
		{Units: 1000, Sight: 100, Players: 50, Rate: 60, CPS: 50},
		{Units: 20000, Sight: 100, Players: 20, Rate: 10, CPS: 50},
	}
}

// FullTable is the twelve rows that Tickflare measures itself with.
func FullTable() []Row {
	return []Row{
		{Units: 100, Players: 200, Rate: 10},
		{Units: 100, Players: 1000, Rate: 10},
		{Units: 1000, Sight: 100, Players: 200, Rate: 10},
		{Units: 1000, Sight: 100, Players: 500, Rate: 10},
		{Units: 1000, Sight: 100, Players: 1000, Rate: 10},
		{Units: 5000, Sight: 100, Players: 100, Rate: 10},
		{Units: 20000, Sight: 100, Players: 20, Rate: 10},
		{Units: 1000, Sight: 100, Players: 100, Rate: 30},
		{Units: 1000, Sight: 100, Players: 50, Rate: 60},
		{Units: 1000, Sight: 100, Players: 100, Rate: 10, CPS: 480},
		{Units: 5000, Sight: 100, Players: 100, Rate: 10, CPS: 480},
		{Units: 20000, Sight: 100, Players: 20, Rate: 10, CPS: 400},
	}
}

const maxRows = 500

// ReadTable reads rows from JSON text, or from the JSON or YAML file that source names.
func ReadTable(source string) ([]Row, error) {
	document, err := textOrFile("--table", source)
	if err != nil {
		return nil, err
	}
	var rows []Row
	if err := document.Decode(&rows); err != nil {
		return nil, err
	}
	if len(rows) == 0 || len(rows) > maxRows {
		return nil, document.ErrorAt("", fmt.Errorf("a table has 1 to %d rows, not %d", maxRows, len(rows)))
	}
	for i, row := range rows {
		if err := checkSizesWritten(document, fmt.Sprint(i, "."), row.Groups); err != nil {
			return nil, place(document, err)
		}
		if err := row.Check(); err != nil {
			return nil, place(document, under(strconv.Itoa(i), err))
		}
	}
	return rows, nil
}

// MaxPlayersInRoom is the runtime's limit on one room's sockets.
const MaxPlayersInRoom = 32_768

// Check says what is wrong with a row, if anything.
func (r Row) Check() error {
	mostUnits := 100_000.0
	moving := 1.0
	if r.Walkers != "" {
		mostUnits = 40_000
	}
	if r.Moving != nil {
		moving = *r.Moving
	}
	return cmp.Or(
		within("units", float64(r.Units), 0, mostUnits),
		within("sight", float64(r.Sight), 0, 1e6),
		within("players", float64(r.Players), 1, MaxPlayersInRoom),
		within("rate", r.Rate, 0.2, 1000),
		within("cps", r.CPS, 0, 100_000),
		within("moving", moving, 0, 1),
		oneOf("walkers", r.Walkers, "int", "dec1", "float"),
		oneOf("profile", r.Profile, "cpu", "heap"),
		checkGroups(r.Groups, r.Players),
	)
}

// Deflates reports whether the row's players offer permessage-deflate.
func (r Row) Deflates() bool { return r.Deflate == nil || *r.Deflate }

// Label is the row's name, or else units/sight/players and whatever is unusual about it.
func (r Row) Label() string {
	if r.Name != "" {
		return r.Name
	}
	parts := []string{fmt.Sprintf("%d/%d/%d@%g", r.Units, r.Sight, r.Players, r.Rate), r.Walkers, r.Compression, r.Hint}
	if r.CPS > 0 {
		parts = append(parts, fmt.Sprintf("%gcps", r.CPS))
	}
	if r.Moving != nil {
		parts = append(parts, fmt.Sprintf("moving=%g", *r.Moving))
	}
	for _, flag := range []struct {
		set  bool
		word string
	}{{r.Binary, "binary"}, {!r.Deflates(), "plain"}, {r.Versioned, "versioned"}} {
		if flag.set {
			parts = append(parts, flag.word)
		}
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " ")
}
