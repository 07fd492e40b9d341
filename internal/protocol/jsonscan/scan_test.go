package jsonscan_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/roomscope/roomscope/internal/protocol/jsonscan"
)

func nested(depth int) string {
	return `{"a":` + strings.Repeat("[", depth-1) + strings.Repeat("]", depth-1) + "}"
}

// patchFrame is like the frames that the scanner spends its time on.
func patchFrame() []byte {
	var units []string
	for i := range 100 {
		units = append(units, fmt.Sprintf(`"%d":{"x":[%d],"y":[%d]}`, i, i*37%1000, i*91%1000))
	}
	return []byte(`{"t":"patch","seq":12,"tick":12,"p":{"units":[{` + strings.Join(units, ",") + `},100]}}`)
}

func TestFieldsGivesKeysUnescapedAndValuesRaw(t *testing.T) {
	var got []string
	err := jsonscan.Fields([]byte(` { "a" : [1, {"b":2}] , "\u0074":"x\n","":null } `), func(key, value []byte) {
		got = append(got, string(key), string(value))
	})
	if diff := cmp.Diff([]string{"a", `[1, {"b":2}]`, "t", `"x\n"`, "", "null"}, got); err != nil || diff != "" {
		t.Errorf("error %v, members (-want +got):\n%s", err, diff)
	}
}

func TestFieldsSaysWhyItRefuses(t *testing.T) {
	for doc, want := range map[string]error{
		nested(jsonscan.MaxDepth):     nil,
		nested(jsonscan.MaxDepth + 1): jsonscan.ErrTooDeep,
		strings.Repeat("[", 1<<20):    jsonscan.ErrTooDeep,
		`[1]`:                         jsonscan.ErrNotObject,
		`{"a":1,}`:                    jsonscan.ErrMalformed,
		``:                            jsonscan.ErrMalformed,
	} {
		if err := jsonscan.Fields([]byte(doc), func(_, _ []byte) {}); !errors.Is(err, want) {
			t.Errorf("Fields(%.20q) = %v, want %v", doc, err, want)
		}
	}
}

func TestScanningDoesNotAllocate(t *testing.T) {
	doc := patchFrame()
	allocations := testing.AllocsPerRun(10, func() {
		if jsonscan.Fields(doc, func(_, _ []byte) {}) != nil || jsonscan.Check(doc) != nil {
			t.Fatal("a valid document was refused")
		}
	})
	if allocations != 0 {
		t.Errorf("%v allocations, want none", allocations)
	}
}

func TestValuesOfOneTypeAreRead(t *testing.T) {
	for raw, want := range map[string][]any{
		`0`:                    {uint64(0), 0.0},
		`18446744073709551615`: {uint64(math.MaxUint64), float64(math.MaxUint64)},
		`18446744073709551616`: {float64(math.MaxUint64)},
		`-1.5e1`:               {-15.0},
		`"7"`:                  {"7"},
		`"a\"\u00e9"`:          {`a"é`},
		`1e999`:                nil,
		`NaN`:                  nil,
		`null`:                 nil,
		`"`:                    nil,
		``:                     nil,
	} {
		var got []any
		if n, ok := jsonscan.Uint([]byte(raw)); ok {
			got = append(got, n)
		}
		if n, ok := jsonscan.Float([]byte(raw)); ok {
			got = append(got, n)
		}
		if text, ok := jsonscan.Text([]byte(raw)); ok {
			got = append(got, string(text))
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("readings of %s (-want +got):\n%s", raw, diff)
		}
	}
}

func FuzzAgreesWithEncodingJSON(f *testing.F) {
	for _, seed := range []string{
		`{}`, ` [ ] `, `[ 1 , [2],{"a":3} ]`, `{"a":[1,-0.5e+3,true,false,null,{"b":"\u00e9\n"}],"a":{}}`, "\"\xff\"", nested(65),
		`01`, `1.`, `-`, `1e`, `.5`, `tru`, `nulll`, `"\x"`, `"\u12g4"`, "\"\n\"", `"a`, `[1,]`, `[1}`, `[,1]`,
		`{"a"}`, `{"a":1]`, `{"a":{"b":1,}}`, `{"a":{1:2}}`, `{"a":1}{`, "{}\x00", `{"a":1 "b":2}`,
		`{"p":{"a":[12],"b":[1.5],"c":3,"d" :0}}`, `{"p":{"a":[01]}}`, `{"p":{"a":01}}`, `{"p":{"a":[1}}`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, doc []byte) {
		err := jsonscan.Check(doc)
		got := map[string]json.RawMessage{}
		fieldsErr := jsonscan.Fields(doc, func(key, value []byte) { got[string(key)] = value })
		if !errors.Is(fieldsErr, err) && (err != nil || !errors.Is(fieldsErr, jsonscan.ErrNotObject)) {
			t.Fatalf("Check gave %v and Fields %v", err, fieldsErr)
		}
		if errors.Is(err, jsonscan.ErrTooDeep) && bytes.Count(doc, []byte("["))+bytes.Count(doc, []byte("{")) > jsonscan.MaxDepth {
			return
		}
		if valid := json.Valid(doc); valid != (err == nil) {
			t.Fatalf("json.Valid gave %v and Check %v", valid, err)
		}
		var gotElements, wantElements []json.RawMessage
		elementsErr := jsonscan.Elements(doc, func(value []byte) { gotElements = append(gotElements, value) })
		if isArray := json.Unmarshal(doc, &wantElements) == nil && wantElements != nil; isArray != (elementsErr == nil) {
			t.Fatalf("Elements gave %v", elementsErr)
		} else if diff := cmp.Diff(wantElements, gotElements, cmpopts.EquateEmpty()); isArray && diff != "" {
			t.Fatalf("elements (-want +got):\n%s", diff)
		}
		// encoding/json repairs keys that are not UTF-8.
		var want map[string]json.RawMessage
		if json.Unmarshal(doc, &want) == nil && want != nil && utf8.Valid(doc) {
			if diff := cmp.Diff(want, got); fieldsErr != nil || diff != "" {
				t.Fatalf("error %v, members (-want +got):\n%s", fieldsErr, diff)
			}
		}
	})
}

func BenchmarkFields(b *testing.B) {
	doc := patchFrame()
	b.SetBytes(int64(len(doc)))
	for b.Loop() {
		if err := jsonscan.Fields(doc, func(_, _ []byte) {}); err != nil {
			b.Fatal(err)
		}
	}
}
