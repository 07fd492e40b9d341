package cloudflaretest

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestQueriesAreCheckedAndReallyRun(t *testing.T) {
	server, day := New(t), time.Date(2026, time.November, 10, 0, 0, 0, 0, time.UTC)
	server.SetClock(func() time.Time { return day.Add(time.Hour) })
	for name, minutes := range map[string]time.Duration{"a": 10, "b": 20, "c": 30} {
		server.AddRoom(Room{Name: name, Start: day, Length: minutes * time.Minute, Activity: Leaking})
	}
	server.AddRoom(Room{Name: "future", Start: day.Add(2 * time.Hour), Length: time.Hour, Activity: Leaking})
	const today = `date_geq: "2026-11-10", name: $name`
	for _, test := range []struct {
		name            any
		arguments, want string
	}{
		{"b", `limit: 9, filter: {` + today + `}`, `[{"dimensions":{"name":"b"},"sum":{"rowsWritten":40}}]`},
		{nil, `limit: 1, orderBy: [sum_rowsWritten_DESC], filter: {` + today + `}`, `[{"dimensions":{"name":"c"},"sum":{"rowsWritten":60}}]`},
		{nil, `limit: 9, filter: {` + today + `, OR: [{name_lt: "b"}, {name_in: ["z"]}]}`, `[{"dimensions":{"name":"a"},"sum":{"rowsWritten":20}}]`},
		{nil, `limit: 10001, filter: {` + today + `}`, "not greater than 10000"},
		{nil, `limit: 9, filter: {` + today + `, scriptName: "game"}`, "scriptName"},
		{nil, `limit: 9, orderBy: [date_ASC], filter: {` + today + `}`, "not selected"},
		{nil, `limit: 9, filter: {date_geq: "2026-09-01", name: $name}`, "older than"},
		{nil, `limit: 9, filter: {` + today + `, date_lt: "2027-01-01"}`, "too large"},
	} {
		query := fmt.Sprintf("query($name: string) { viewer { accounts { %s(%s) { dimensions { name } sum { rowsWritten } } } } }", Periodic, test.arguments)
		data, err := server.execute(query, object{"name": test.name}, 1)
		answer, _ := json.Marshal(data)
		if got := fmt.Sprint(string(answer), err); !strings.Contains(got, test.want) {
			t.Errorf("%s gave %s, want %s", test.arguments, got, test.want)
		}
	}
}
