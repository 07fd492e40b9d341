package profiles

import (
	"testing"

	"github.com/google/pprof/profile"
)

func TestTheRuntimesOwnFunctionsAreNotGameCode(t *testing.T) {
	handler, meter := &profile.Function{Name: "fetch", Filename: "index.ts"}, &profile.Function{Name: meterMark + "apply", Filename: meterFiles}
	for _, c := range []struct {
		want  string
		stack []*profile.Function
	}{
		{"runtime", []*profile.Function{{Name: "fetch"}, meter, handler}},
		{"runtime", []*profile.Function{{Name: "Response"}, handler}},
		{"runtime", []*profile.Function{{Name: "now"}, meter}},
		{"game code", []*profile.Function{handler, meter}},
		{"game code", []*profile.Function{{Name: "sort"}, handler}},
	} {
		if got := kindOf(c.stack); got != c.want {
			t.Errorf("%s in %s is %s, want %s", c.stack[0].Name, c.stack[1].Name, got, c.want)
		}
	}
}
