package scenarios

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/roomscope/roomscope/internal/input/quantity"
)

// Mock answers a local Worker's requests to an address, or its calls to a binding that cannot run locally.
// The first that matches is used.
type Mock struct {
	Fetch   string `json:"fetch,omitempty" doc:"The address, in which * stands for anything. Any query matches"`
	Binding string `json:"binding,omitempty" doc:"The name of a binding. Each of its methods gives this answer"`

	Delay  MockDelay       `json:"delay,omitempty" doc:"How long it takes, such as 300ms. The room is awake meanwhile"`
	Status int             `json:"status,omitempty" doc:"The status of a response (200)"`
	JSON   json.RawMessage `json:"json,omitempty" doc:"The answer, as JSON"`
	Body   string          `json:"body,omitempty" empty:"ok" doc:"The answer, as text"`
}

// MockDelay is a Duration that needs its unit. A bare 300 would be seconds, where most people mean milliseconds.
type MockDelay Duration

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *MockDelay) UnmarshalText(text []byte) error {
	written := strings.TrimSpace(string(text))
	if number, err := strconv.ParseFloat(written, 64); err == nil && number > 0 {
		return fmt.Errorf("%s has no unit; write %[2]sms or %[2]ss", quantity.Quote(written), written)
	}
	if strings.Contains(written, "..") {
		return fmt.Errorf("%s is a range; write its mean, such as 300ms", quantity.Quote(written))
	}
	return (*Duration)(d).UnmarshalText(text)
}

// MarshalText implements encoding.TextMarshaler.
func (d MockDelay) MarshalText() ([]byte, error) { return Duration(d).MarshalText() }

var mockAddress = regexp.MustCompile(`^((?i:https?)://[^/\s]|(https?)?\*)\S*$`)

func checkMocks(mocks []Mock) error {
	for i, mock := range mocks {
		if err := mock.check(fmt.Sprint("mocks.", i), mocks[:i]); err != nil {
			return err
		}
	}
	return nil
}

func (m Mock) check(path string, earlier []Mock) error {
	sameCalls := func(other Mock) bool { return other.Fetch == m.Fetch && other.Binding == m.Binding }
	noBody := []int{http.StatusNoContent, http.StatusResetContent, http.StatusNotModified}
	switch {
	case m.Fetch == "" && m.Binding == "":
		return invalid(path, "has an entry with no fetch or binding; say which calls it answers")
	case m.Fetch != "" && m.Binding != "":
		return invalid(path+".binding", "does not go with fetch; write a mock for each")
	case m.Fetch != "" && !mockAddress.MatchString(m.Fetch):
		return invalid(path+".fetch", `%s is not an HTTP address; write it like "https://api.example/*"`,
			quantity.Quote(m.Fetch))
	case slices.ContainsFunc(earlier, sameCalls):
		return invalid(path, "has a second entry for %s, which would never be used", quantity.Quote(m.Fetch+m.Binding))
	case m.JSON != nil && m.Body != "":
		return invalid(path+".body", "does not go with json; keep one or the other")
	case m.JSON != nil && !json.Valid(m.JSON):
		return invalid(path+".json", "is not valid JSON")
	case slices.Contains(noBody, m.Status) && (m.JSON != nil || m.Body != ""):
		return invalid(path+".status", "is %d, which has no body; remove json or body", m.Status)
	}
	return cmp.Or(
		within(path+".status", float64(cmp.Or(m.Status, http.StatusOK)), 200, 599),
		secondsWithin(path+".delay", Duration(m.Delay), 0, day))
}
