package jsonscan_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/roomscope/roomscope/internal/protocol/jsonscan"
	"github.com/roomscope/roomscope/internal/seeded"
)

func TestAMemoChangesNoVerdict(t *testing.T) {
	const deepest = jsonscan.MaxDepth - 1
	body := `{"units":[` + strings.Repeat(`{"x":[1]},`, 14) + `0]}`
	deep := strings.Repeat("[", deepest) + "1234" + strings.Repeat("]", deepest)
	docs := []string{`{"p":` + body + `}`, `{"c":7,"p":` + body + `,"q":` + body + `}`, `{"p":` + deep + `}`, `{"p":[` + deep + `]}`, body, deep}
	seeded.Check(t, func(t *rapid.T) {
		var memo jsonscan.Memo
		buffer := make([]byte, 0, 1000)
		for range 20 {
			// One buffer for all, as a loop has.
			doc := append(buffer, rapid.SampledFrom(docs).Draw(t, "doc")...)
			switch at := rapid.IntRange(0, len(doc)-1).Draw(t, "at"); rapid.IntRange(0, 2).Draw(t, "damage") {
			case 1:
				doc[at] = rapid.SampledFrom([]byte(`{}[]",:2x`)).Draw(t, "byte")
			case 2:
				doc = slices.Delete(doc, at, len(doc))
			}
			var got, want []string
			gotErr := memo.Fields(doc, func(key, value []byte) { got = append(got, string(key), string(value)) })
			wantErr := jsonscan.Fields(doc, func(key, value []byte) { want = append(want, string(key), string(value)) })
			if diff := cmp.Diff(want, got); diff != "" || !errors.Is(gotErr, wantErr) || !errors.Is(memo.Check(doc), jsonscan.Check(doc)) {
				t.Fatalf("%s: %v with a memo and %v without\n%s", doc, gotErr, wantErr, diff)
			}
		}
	})
}
