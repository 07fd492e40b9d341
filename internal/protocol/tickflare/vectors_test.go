package tickflare

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// Tickflare's own vectors, which are kept beside the repository and not in it.
const vectorsPath = "../../../../shared/data/binary-patches.json"

func TestBinaryVectorsEqualTheirJSON(t *testing.T) {
	file, err := os.ReadFile(vectorsPath)
	if errors.Is(err, fs.ErrNotExist) {
		t.Skipf("Tickflare's test vectors are not at %s", vectorsPath)
	}
	var connections []struct {
		Name   string
		Frames []struct {
			Frame json.RawMessage
			Hex   string
			Keys  []string
		}
	}
	if err := errors.Join(err, json.Unmarshal(file, &connections)); err != nil || len(connections) == 0 {
		t.Fatalf("read %d vectors, with error %v", len(connections), err)
	}
	// One decoder for all, since the first frame of each connection must make it forget.
	var d binaryDecoder
	for _, connection := range connections {
		for _, vector := range connection.Frames {
			var got, want Frame
			err := errors.Join(got.read(bytesOf(vector.Hex)), want.ReadText(vector.Frame, nil))
			wantPatch, textErr := decodeText(nil, &want)
			gotPatch, binaryErr := d.decode(nil, &got)
			if err := errors.Join(err, textErr, binaryErr); err != nil {
				t.Fatalf("%s: %v", connection.Name, err)
			}
			diff := cmp.Diff(want, got, cmpopts.IgnoreFields(Frame{}, "Binary", "ForgetKeys", "Body")) +
				cmp.Diff(wantPatch, gotPatch, cmp.AllowUnexported(edit{})) + cmp.Diff(vector.Keys, d.keys, cmpopts.EquateEmpty())
			if diff != "" {
				t.Errorf("%s (-want +got):\n%s", connection.Name, diff)
			}
		}
	}
}
