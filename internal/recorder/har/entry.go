package har

import (
	"cmp"
	"encoding/base64"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/roomscope/roomscope/internal/recorder/tape"
)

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

	address   *url.URL
	sanitised bool
}

type frame struct {
	Type, Data string
	Time       float64
	Opcode     int
}

const binaryOpcode = 2

// isMessage is false of an error, and of the protocol's own pings and closes.
func (f frame) isMessage() bool {
	return (f.Type == "send" || f.Type == "receive") && f.Opcode >= 0 && f.Opcode <= binaryOpcode
}

func (e entry) isSocket() bool {
	return strings.HasPrefix(e.address.Scheme, "ws") || e.Response.Status == http.StatusSwitchingProtocols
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
		Sanitised: e.sanitised,
		Answered:  e.StartedDateTime.Add(time.Duration(max(0, e.Time) * float64(time.Millisecond))),
		Status:    e.Response.Status, AnswerHeader: headerOf(e.Response.Headers), Answer: []byte(e.Response.Content.Text),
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
	if err := onto.Add(opening); err != nil {
		return err
	}
	for _, f := range e.Messages {
		if !f.isMessage() {
			continue
		}
		event := tape.Event{
			Kind: tape.Receive, Player: opening.Player, Socket: opening.Socket, At: f.at(opening.At),
			Data: []byte(f.Data), Binary: f.Opcode == binaryOpcode,
		}
		if f.Type == "send" {
			event.Kind = tape.Send
		}
		if event.Binary {
			var err error
			if event.Data, err = base64.StdEncoding.DecodeString(f.Data); err != nil {
				return errors.New("a binary frame is not in base64")
			}
		}
		if err := onto.Add(event); err != nil {
			return err
		}
	}
	return nil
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
