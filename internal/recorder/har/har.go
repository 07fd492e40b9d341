// Package har reads a browser's export of its network log.
package har

import (
	"encoding/json"
	"fmt"
	"net"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/input/textfile"
	"github.com/roomscope/roomscope/internal/recorder/tape"
)

// MaxBytes bounds one file, which has the page's assets too.
const MaxBytes = 128 << 20

// Read adds one player's export to a tape, and returns what the user should know of it.
func Read(path string, player int, onto *tape.Tape) (warnings []string, err error) {
	if strings.EqualFold(filepath.Ext(path), ".zip") {
		return nil, fmt.Errorf("%s is a zip file; give Playwright's recordHar a path that ends in .har", path)
	}
	text, err := textfile.Read(path, MaxBytes)
	if err != nil {
		return nil, err
	}
	var export file
	if err := json.Unmarshal(text, &export); err != nil {
		return nil, fmt.Errorf("%s is not a HAR file: %w", path, err)
	}
	if export.Log == nil {
		return nil, fmt.Errorf("%s is not a HAR file: it has no log", path)
	}
	entries, others := ofTheGame(export.Log.Entries)
	if len(entries) == 0 {
		return nil, fmt.Errorf("%s has no request to a game; open the Network panel before you load the page", path)
	}
	hasFrames := func(e entry) bool { return len(e.Messages) > 0 }
	if slices.ContainsFunc(entries, entry.isSocket) && !slices.ContainsFunc(entries, hasFrames) {
		why := "Firefox exports none"
		if !strings.Contains(export.Log.Creator.Name, "Firefox") {
			why += ", and Chrome only those of a socket that was opened while its Network panel was"
		}
		return nil, fmt.Errorf("%s has a WebSocket and none of its frames. %s; export from Chrome, or record without --har",
			path, why)
	}
	if len(others) > 0 {
		warnings = append(warnings, path+" also has calls to "+strings.Join(others, ", ")+". They were left out, "+
			"since a scenario plays one host.")
	}
	sanitised := !slices.ContainsFunc(entries, entry.hasCredentials)
	if sanitised {
		warnings = append(warnings, path+" has no cookies or Authorization header, as is so in a sanitised export. "+
			`If the game needs them, choose "Export HAR (with sensitive data)".`)
	}
	for number, e := range entries {
		e.sanitised = sanitised
		if err := e.addTo(onto, player, number); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	return warnings, nil
}

// ofTheGame keeps the entries for the host with the most frames, or else the most calls.
// It names the few other hosts that come next.
func ofTheGame(all []entry) (kept []entry, others []string) {
	const mostNamed = 3
	weights := map[string]int64{}
	for _, e := range all {
		var err error
		e.address, err = url.Parse(e.Request.URL)
		if err != nil || e.address.Host == "" || tape.IsReloader(e.address, headerOf(e.Request.Headers)) {
			continue
		}
		kept = append(kept, e)
		switch {
		case e.isSocket():
			weights[hostOf(e.address)] += int64(len(all)) * int64(1+len(e.Messages))
		case e.purpose() == tape.Call:
			weights[hostOf(e.address)]++
		}
	}
	if len(weights) == 0 {
		return nil, nil
	}
	hosts := format.ByCount(weights)
	isOthers := func(e entry) bool { return hostOf(e.address) != hosts[0] && e.purpose() != tape.Script }
	return slices.DeleteFunc(kept, isOthers), hosts[1:min(len(hosts), 1+mostNamed)]
}

// hostOf takes all of loopback as one host, since a dev server passes calls on to the game.
func hostOf(address *url.URL) string {
	name := address.Hostname()
	if name == "localhost" || strings.HasSuffix(name, ".localhost") || net.ParseIP(name).IsLoopback() {
		return "localhost"
	}
	return name
}
