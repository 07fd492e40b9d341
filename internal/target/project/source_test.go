package project

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/target/meter"
	"github.com/roomscope/roomscope/internal/target/workerd"
)

// loadLines loads testdata/lines, and returns the names that its comments give to lines, by file and line.
func loadLines(t *testing.T) (*Project, map[string]string) {
	t.Helper()
	project, names := files{}, map[string]string{}
	marker := regexp.MustCompile(`@([a-z][\w-]*)`)
	for _, name := range []string{"wrangler.toml", "game.ts", "scores.toml", "scores.js", "library.js"} {
		text, err := os.ReadFile(filepath.Join("testdata", "lines", name))
		if err != nil {
			t.Fatal(err)
		}
		name = strings.Replace(name, "library.js", "node_modules/library/index.js", 1)
		project[name] = string(text)
		for i, line := range strings.Split(string(text), "\n") {
			if found := marker.FindStringSubmatch(line); found != nil {
				names[place(name, i+1)] = found[1]
			}
		}
	}
	p := load(t, Options{Dir: project.write(t), OtherConfigs: []string{"scores.toml"}})
	if err := p.AddMock(meter.Mock{Fetch: "https://slow.example/*", DelayMs: 200}); err != nil {
		t.Fatal(err)
	}
	return p, names
}

// converse opens a socket, and sends each message once the last is answered. An empty one only waits for an answer.
func (r *running) converse(t *testing.T, path string, messages ...string) {
	t.Helper()
	socket, _, err := websocket.Dial(t.Context(), r.url+path, nil) //nolint:bodyclose // Dial owns the body.
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = socket.CloseNow() }()
	for _, message := range messages {
		if message != "" {
			err = socket.Write(t.Context(), websocket.MessageText, []byte(message))
		}
		if _, _, readErr := socket.Read(t.Context()); err != nil || readErr != nil {
			t.Fatal(message, err, readErr, r.printed())
		}
	}
}

func TestEveryCountHasALineAndACause(t *testing.T) {
	t.Parallel()
	p, names := loadLines(t)
	r := startConfig(t, p.AttributingConfig())
	r.meter.SetSource(p)

	var messages []string
	for kind := range strings.FieldsSeq("move later tick loop check lend check tell arm") {
		messages = append(messages, fmt.Sprintf(`{"name":"private","type":%q}`, kind))
	}
	r.converse(t, "/rooms/den?token=private", append(messages, "")...)
	r.converse(t, "/rooms/a7?accept", "ping", "private words")
	r.converse(t, "/hooked/ABCD", `["jump",1]`)
	r.get(t, "/best")
	cron := workerd.Cron{Worker: p.Name, Schedule: "0 0 1 1 *"}
	if err := r.runtime.FireCron(t.Context(), cron, time.Now()); err != nil {
		t.Fatal(err)
	}
	for deadline := time.Now().Add(time.Minute); r.read(t).Total.WorkersKVReads < 2; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the queue's message was not delivered")
		}
	}
	r.meter.Close() // So that no drain comes between the two readings.
	reading, entries := r.meter.Latest(), r.meter.Entries()

	// Each entry is known by its line's name, what, cause, and the names of its object and root.
	objects := map[string]string{meter.RootCron: "cron"}
	for _, object := range reading.Objects {
		objects[object.ID] = object.Name
	}
	byText := map[string]meter.Entry{}
	var sum meter.Entry
	for _, entry := range entries {
		sum.Usage = sum.Usage.Plus(entry.Usage)
		sum.Wakes += entry.Wakes
		line := names[place(entry.File, entry.Line)]
		text := strings.Join([]string{line, entry.What, entry.Cause, objects[entry.Object], objects[entry.Root]}, "|")
		byText[text] = entry
		if entry.File == "" || entry.Cause == "" || strings.Contains(text, "private") {
			t.Errorf("%+v has no line, has no cause, or holds a value", entry.Account)
		}
	}
	if diff := cmp.Diff(reading.Total, sum.Usage, cmpopts.EquateApprox(0, 1e-6)); diff != "" {
		t.Errorf("the entries do not add up (-total +entries)\n%s", diff)
	}
	equal(t, sum.Wakes, reading.Wakes)

	type usage = estimator.Usage
	for text, want := range map[string]usage{
		`worker|request|GET /rooms/:id||`:              {WorkerRequests: 2},
		`worker|invocation log|GET /hooked/:id||`:      {LogEvents: 1},
		`forward|request|GET /rooms/:id|den|`:          {Requests: 1},
		`other-worker|KV get|GET /best||`:              {WorkersKVReads: 1},
		`queue|KV get|queue||`:                         {WorkersKVReads: 1},
		`library|storage.kv.get|GET /hooked/:id|ABCD|`: {RowsRead: 1},
		`hook|incoming message|message "jump"|ABCD|`:   {MessagesIn: 1},

		`message|incoming message|message "move"|den|`:                 {MessagesIn: 1},
		`message|invocation log|message "move"|den|`:                   {LogEvents: 1},
		`insert|INSERT INTO moves VALUES (?), (?)|message "move"|den|`: {RowsWritten: 2},
		`through-library|storage.kv.put|message "move"|den|`:           {RowsWritten: 1},
		`transaction|storage.put|message "move"|den|`:                  {RowsWritten: 1},
		`log|console.log|message "move"|den|`:                          {LogEvents: 1},
		`send|Queue send|message "move"|den|`:                          {QueueOperations: 3},
		`call|request|message "move"|all|`:                             {Requests: 1},
		`touch|storage.kv.put|message "move"|all|`:                     {RowsWritten: 1},
		`stub-fetch|request|message "move"|all|`:                       {Requests: 1},
		`count|storage.kv.get|message "move"|all|`:                     {RowsRead: 1},
		`side|KV put|message "move"||`:                                 {WorkersKVWrites: 1},
		`callback|storage.kv.put|message "tell"|den|`:                  {RowsWritten: 1},

		`first|storage.kv.put|message "later"|den|`: {RowsWritten: 1},
		`second|storage.put|timer|den|den`:          {RowsWritten: 1},
		`looped|storage.kv.put|timer|den|den`:       {RowsWritten: 1},
		`arm|alarm|alarm|den|den`:                   {Alarms: 1, Requests: 1},
		`touch|storage.kv.put|alarm|all|den`:        {RowsWritten: 1},
		`touch|storage.kv.put|cron|all|cron`:        {RowsWritten: 1},

		`listen|incoming message|message "ping"|a7|`: {MessagesIn: 1},
		`heard|storage.put|message|a7|`:              {RowsWritten: 1},
	} {
		want.Source = estimator.SourceLocal
		if diff := cmp.Diff(want, byText[text].Usage); diff != "" {
			t.Errorf("%s (-want +got)\n%s", text, diff)
		}
	}

	// A busy machine adds to these, and may tick once more or drain while a constructor waits.
	for text, least := range map[string]float64{
		`accept|accept()ed socket|GET /rooms/:id|a7|`: 0.09,
		`timeout|setTimeout|message "later"|den|`:     0.04,
		`again|setTimeout|timer|den|den`:              0.04,
		`interval|setInterval|timer|den|den`:          0.04,
		`fetch|waiting for fetch|slow.example|den|`:   0.19,
		`lend|RPC stub|message "lend"|all|`:           0.19,
		`d1|waiting for fetch|D1|den|`:                0.001,
	} {
		if got := byText[text].Usage.AwakeSeconds; got < least {
			t.Errorf("%s: awake for %v s, want at least %v", text, got, least)
		}
	}
	if byText[`touch|storage.kv.put|timer|all|den`].Usage.RowsWritten == 0 {
		t.Error("an interval's call to another object lost its root")
	}
	constructed := []string{"den", "a7"}
	if !slices.ContainsFunc(constructed, func(name string) bool {
		return byText[`constructor|storage.put|GET /rooms/:id|`+name+`|`].Usage.RowsWritten == 1
	}) {
		t.Error("no constructor's write went to the request that it ran for")
	}
	equal(t, byText[`forward|request|GET /hooked/:id|ABCD|`].Wakes, 1)
	if held := byText[`sleep|setTimeout|message "ping"|a7|`]; held.Usage.AwakeSeconds > 0 {
		t.Errorf("a timer paid for time that a socket held: %+v", held)
	}
	if !hasLine(r.printed(), "the game's own 0") {
		t.Errorf("the game's own stacks were changed: %q", r.printed())
	}
}

func TestALibraryIsNamedAlikeWhereverItIsKept(t *testing.T) {
	for _, folder := range []string{"", "../../home/ann/", "node_modules/.pnpm/rooms@1.0.0/"} {
		equal(t, libraryPath(folder+"node_modules/rooms/index.js"), "node_modules/rooms/index.js")
	}
}
