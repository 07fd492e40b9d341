package tickflare

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const welcome = `{"t":"welcome","seq":5,"state":{"n":1,"o":{"x":1,"y":2},"l":[{"x":1},2,[3]]},` +
	`"players":[{"id":"a","connected":true},{"id":"b","connected":true},{"id":"c","connected":true}]}`

func patchOf(p string) string { return `{"t":"patch","seq":8,"from":5,"p":` + p + `}` }

// viewAfter applies the welcome and then messages, up to the first error.
func viewAfter(messages ...string) (*View, error) {
	var view View
	for _, message := range append([]string{welcome}, messages...) {
		var frame Frame
		data, binary := bytesOf(message)
		if err := errors.Join(frame.read(data, binary), view.Apply(&frame)); err != nil {
			return &view, err
		}
		clear(data) // as a player's buffer is overwritten
	}
	return &view, nil
}

var changes = map[string]string{
	patchOf(`{"n":0,"l":0,"o":{"x":[null],"y":0,"__proto__":[[]]}}`): `{"o":{"__proto__":[],"x":null}}`,
	patchOf(`{"n":0,"o":0,"l":[{"0":{"x":[7]}},1]}`):                 `{"l":[{"x":7}]}`,
	patchOf(`{"n":0,"o":0,"l":[{"2":[{"1":[4]},2],"3":[5]},4]}`):     `{"l":[{"x":1},2,[3,4],5]}`,
	patchOf(`{"n":0,"o":0,"l":[{},0],"new":{"x":[1]}}`):              `{"l":[],"new":{"x":1}}`,
	`{"t":"state","seq":8,"state":"over"}`:                           `"over"`,
	`{"t":"welcome","seq":8,"state":{"n":2}}`:                        `{"n":2}`,
	// The keys n, o and l; then n is -1.25, o is deleted, and l has three changes and a new element.
	"b1 05 08 00 05 03 016e 016f 016c 03 01 08 7d 02 0d 03 0f 04 03 00 0e 01 00 0178 05 0f 02 0f 00 00 03 0a 0161": `{"l":[{"x":1.5},2,[],"a"],"n":-1.25}`,
}

func TestFramesChangeTheState(t *testing.T) {
	for message, want := range changes {
		view, err := viewAfter(message, `{"t":"ack","id":1,"seq":9}`)
		got, _ := json.Marshal(view.State())
		if err != nil || string(got) != want || view.Seq() != 8 {
			t.Errorf("%s: got %s at seq %d with error %v, want %s at seq 8", message, got, view.Seq(), err, want)
		}
	}
}

func TestPatchesThatDoNotFitAreRefused(t *testing.T) {
	for message, want := range map[string]error{
		`{"t":"patch","seq":8,"from":4,"p":{}}`: ErrOutOfStep,
		"b1 01 08 00 04 00 00":                  ErrOutOfStep,
		"b1 04 08 00 01 0161 01 02 00":          ErrOutOfStep,
		patchOf(`{"n":{"x":[1]}}`):              ErrOutOfStep,
		patchOf(`{"o":[{},0]}`):                 ErrOutOfStep,
		patchOf(`{"l":[{},1000000]}`):           ErrOutOfStep,
		patchOf(`{"l":[{"3":[1],"3":[2]},5]}`):  ErrOutOfStep,
		patchOf(`{"l":[{},3,3]}`):               ErrMalformed,
		patchOf(`{"l":[[],3]}`):                 ErrMalformed,
		patchOf(`{"n":[1e999]}`):                ErrMalformed,
		patchOf(`{"l":[{},1e15]}`):              ErrMalformed,
		patchOf(`{"l":[{},-1]}`):                ErrMalformed,
		patchOf(`{"l":[{},1.5]}`):               ErrMalformed,
		patchOf(`{"l":[{"3":[1]},3]}`):          ErrMalformed,
		patchOf(`{"l":[{"01":[1]},3]}`):         ErrMalformed,
		patchOf(`{"l":[{"0":0},3]}`):            ErrMalformed,
		patchOf(`{"n":1}`):                      ErrMalformed,
		patchOf(`{"n":[]}`):                     ErrMalformed,
		`{"t":"presence","gone":[7]}`:           ErrMalformed,
	} {
		if _, err := viewAfter(message); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", message, err, want)
		}
	}
}

func TestTheListOfKeysIsBounded(t *testing.T) {
	full, oneMore := "b1 04 00 00 808004"+strings.Repeat("00", MaxKeys)+"00", "b1 00 00 00 01 00 00"
	if _, err := viewAfter(full, full); err != nil {
		t.Errorf("a full list, forgotten and filled again, gave %v", err)
	}
	if _, err := viewAfter(full, oneMore); !errors.Is(err, ErrMalformed) {
		t.Errorf("one key too many gave %v, want ErrMalformed", err)
	}
}

func TestPresenceKeepsTheOrderOfJoining(t *testing.T) {
	for fields, want := range map[string][]Seat{
		`"players":[{"id":"z","connected":false}]`:                    {{"z", false}},
		`"gone":["b","stranger"]`:                                     {{"a", true}, {"c", true}},
		`"set":[{"id":"a","connected":true},{"id":"b"}],"gone":["a"]`: {{"b", false}, {"c", true}, {"a", true}},
	} {
		view, err := viewAfter(`{"t":"presence",` + fields + `}`)
		if diff := cmp.Diff(want, view.Players()); err != nil || diff != "" {
			t.Errorf("%s: error %v, players (-want +got):\n%s", fields, err, diff)
		}
	}
}

func TestABadPresenceListIsNamedInTheProtocolsWords(t *testing.T) {
	for fields, want := range map[string]string{`"players":["a"]`: "{id, connected}", `"gone":[1]`: "a list of ids"} {
		_, err := viewAfter(`{"t":"presence",` + fields + `}`)
		if !errors.Is(err, ErrMalformed) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", fields, err)
		}
	}
}

func FuzzView(f *testing.F) {
	addSeeds(f, func(data []byte, binary bool) { f.Add(data, binary) })
	for message := range changes {
		data, binary := bytesOf(message)
		f.Add(data, binary)
	}
	f.Fuzz(func(t *testing.T, data []byte, binary bool) {
		var frame Frame
		if frame.read(data, binary) != nil {
			return
		}
		view, _ := viewAfter()
		if err := view.Apply(&frame); err != nil && !errors.Is(err, ErrMalformed) && !errors.Is(err, ErrOutOfStep) {
			t.Fatalf("%v is neither ErrMalformed nor ErrOutOfStep", err)
		}
		if _, err := json.Marshal(view.State()); err != nil {
			t.Fatalf("the state is no longer JSON: %v", err)
		}
	})
}
