package websocket

import (
	"testing"

	"github.com/tidwall/gjson"

	"github.com/roomscope/roomscope/internal/protocol"
	"github.com/roomscope/roomscope/internal/swarm"
)

func TestAnEchoFindsItsOwnCommandWithoutAllocating(t *testing.T) {
	for _, test := range []struct {
		written, sent string
		id            uint64
		echo          string
		want          bool
	}{
		{`{"id":"{id}"}`, `{"id":1}`, 1, `1`, true},
		{`{"id":"{id}"}`, `{"id":1}`, 1, `"1"`, true},
		{`{"id":"{id}","x":11}`, `{"id":1,"x":11}`, 1, `11`, false},
		{`{"id":"c{id}"}`, `{"id":"c300"}`, 300, `"c300"`, true},
		{`{"id":"c{id}"}`, `{"id":"c1"}`, 1, `"c10"`, false},
		{`{"id":"c{id}"}`, `{"id":"c10"}`, 10, `"c1"`, false},
		{`{"id":"c{id}"}`, `{"id":"c1"}`, 1, `1`, true},
		{`"{player}:{id} go"`, `p12:12 go`, 12, `"p12:12"`, true},
		{`"{player}:{id} go"`, `p12:12 go`, 12, `"p12:1"`, false},
		{`{"id":"{seat}{id}"}`, `{"id":"37"}`, 7, `"37"`, true},
		{"", "binary", 300, `44`, true},
		{"", "binary", 256, `"ok"`, false},
	} {
		send := &protocol.Send{
			Reply: &protocol.Reply{IDAt: "re"}, Binary: test.written == "",
			IDInNumber: idInNumber.MatchString(test.written),
		}
		command := await(send, swarm.Command{ID: test.id, Data: []byte(test.sent)})
		echoed := gjson.Parse(test.echo)
		var got bool
		allocations := testing.AllocsPerRun(10, func() { got = command.isEchoedBy(echoed) })
		if got != test.want || allocations > 0 {
			t.Errorf("%s answering %s: %v, with %v allocations", test.echo, test.sent, got, allocations)
		}
	}
}
