// Package har reads a browser's export of its network log.
package har

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/input/textfile"
	"github.com/roomscope/roomscope/internal/recorder/tape"
)

// MaxBytes bounds one file, which has the page's assets too.
const MaxBytes = 128 << 20

type file struct {
	Log *struct {
		Creator struct{ Name string }
		Entries []entry
	}
}

type pair struct{ Name, Value string }

type entry struct {
	StartedDateTime time.Time
	// Time is how long it took, in milliseconds.
	Time    float64
	Request struct {
		Method, URL string
		Headers     []pair
		PostData    struct {
			Text   string
			Params []pair
		}
	}
	Response struct {
		Status  int
		Headers []pair
		Content struct{ Text, Encoding string }
	}
	Type     string  `json:"_resourceType"`
	Messages []frame `json:"_webSocketMessages"`

	address *url.URL
}

type frame struct {
	Type, Data string
	Time       float64
	Opcode     int
}

const binaryOpcode = 2

func (e entry) isSocket() bool {
	return strings.HasPrefix(e.address.Scheme, "ws") || e.Response.Status == http.StatusSwitchingProtocols
}

// Read adds one player's export to a tape, and returns what the user should know of it.
func Read(path string, player int, onto *tape.Tape) (warnings []string, err error) {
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
	entries := ofTheGame(export.Log.Entries)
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
	if !slices.ContainsFunc(entries, entry.hasCredentials) {
		warnings = append(warnings, path+" has no cookies or Authorization header, as is so in a sanitised export. "+
			`If the game needs them, choose "Export HAR (with sensitive data)".`)
	}
	for number, e := range entries {
		if err := e.addTo(onto, player, number); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	return warnings, nil
}

// ofTheGame keeps the entries for the host with the most frames, or else the most calls.
func ofTheGame(all []entry) (kept []entry) {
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
		return nil
	}
	game := format.ByCount(weights)[0]
	return slices.DeleteFunc(kept, func(e entry) bool { return hostOf(e.address) != game && e.purpose() != tape.Script })
}

// hostOf takes all of loopback as one host, since a dev server passes calls on to the game.
func hostOf(address *url.URL) string {
	name := address.Hostname()
	if name == "localhost" || strings.HasSuffix(name, ".localhost") || net.ParseIP(name).IsLoopback() {
		return "localhost"
	}
	return name
}

func (e entry) purpose() tape.Purpose {
	header := headerOf(e.Request.Headers)
	if header.Get("Sec-Fetch-Dest") == "" && !slices.Contains([]string{"", "fetch", "xhr", "other"}, e.Type) {
		header.Set("Sec-Fetch-Dest", e.Type)
	}
	return tape.PurposeOf(e.Request.Method, e.address, header)
}

func (e entry) hasCredentials() bool {
	sent := headerOf(e.Request.Headers)
	return cmp.Or(sent.Get("Cookie"), sent.Get("Authorization"), headerOf(e.Response.Headers).Get("Set-Cookie")) != ""
}

func headerOf(pairs []pair) http.Header {
	header := http.Header{}
	for _, p := range pairs {
		// Chrome puts repeated headers on lines of one, and lists HTTP/2's own.
		for value := range strings.SplitSeq(p.Value, "\n") {
			if !strings.HasPrefix(p.Name, ":") {
				header.Add(p.Name, value)
			}
		}
	}
	return header
}

func (e entry) addTo(onto *tape.Tape, player, number int) (err error) {
	event := tape.Event{
		Kind: tape.Request, Player: player, At: e.StartedDateTime, Socket: number, Data: []byte(e.Request.PostData.Text),
		Method: e.Request.Method, URL: e.address, Header: headerOf(e.Request.Headers), Page: e.purpose() == tape.Page,
		Answered: e.StartedDateTime.Add(time.Duration(max(0, e.Time) * float64(time.Millisecond))),
		Status:   e.Response.Status, AnswerHeader: headerOf(e.Response.Headers), Answer: []byte(e.Response.Content.Text),
	}
	if e.Response.Content.Encoding == "base64" {
		if event.Answer, err = base64.StdEncoding.DecodeString(e.Response.Content.Text); err != nil {
			return errors.New("an answer is not the base64 that it is said to be")
		}
	}
	if len(event.Data) == 0 {
		form := url.Values{}
		for _, field := range e.Request.PostData.Params {
			form.Add(field.Name, field.Value)
		}
		event.Data = []byte(form.Encode())
	}
	switch purpose := e.purpose(); {
	case e.isSocket():
		return e.addSocket(onto, event)
	case purpose == tape.Script || purpose == tape.Page:
		onto.AddCode(event.Answer)
		if purpose == tape.Script {
			return nil
		}
	case purpose == tape.Asset:
		return nil
	}
	return onto.Add(event)
}

func (e entry) addSocket(onto *tape.Tape, opening tape.Event) error {
	opening.Kind = tape.Open
	// An entry's own time is that of the whole connection.
	opening.Answered = opening.At
	err := onto.Add(opening)
	for _, f := range e.Messages {
		event := tape.Event{
			Kind: tape.Receive, Player: opening.Player, Socket: opening.Socket, At: f.at(opening.At),
			Data: []byte(f.Data), Binary: f.Opcode == binaryOpcode,
		}
		if f.Type == "send" {
			event.Kind = tape.Send
		}
		if event.Binary {
			if event.Data, err = base64.StdEncoding.DecodeString(f.Data); err != nil {
				return errors.New("a binary frame is not in base64")
			}
		}
		if f.Type == "send" || f.Type == "receive" {
			err = onto.Add(event)
		}
		if err != nil {
			break
		}
	}
	return err
}

// at reads Chrome's seconds and Playwright's milliseconds. No frame comes before its socket.
func (f frame) at(opened time.Time) time.Time {
	// As seconds this is the year 5138, and as milliseconds 1973.
	const leastMillis = 1e11
	micros := f.Time * 1e6
	if f.Time >= leastMillis {
		micros = f.Time * 1e3
	}
	if at := time.UnixMicro(int64(micros)); at.After(opened) {
		return at
	}
	return opened
}
