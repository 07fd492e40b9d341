package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/coder/websocket"
)

// showsNoSecret looks through the output and the run in the folder "run". Each secret of these tests has SEKRET in it.
func (u *user) showsNoSecret(o *outcome) {
	u.t.Helper()
	all := o.stdout.String() + o.stderr.String()
	for _, name := range []string{"run.json", "report.html"} {
		text, err := os.ReadFile(filepath.Join(u.dir, "run", name))
		equal(u.t, "the error of reading "+name, err, nil)
		all += string(text)
	}
	if at := strings.Index(all, "SEKRET"); at >= 0 {
		u.t.Errorf("a secret is shown: %.200s", all[max(0, at-100):])
	}
}

// tellTale hands out secrets, and repeats all that it is given in a message and in a close reason that is cut short.
func tellTale(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodPost {
		http.SetCookie(w, &http.Cookie{Name: "c", Value: "SEKRETcookie1"})
		fmt.Fprint(w, `{"a":"SEKRETfirst22","code":"XK4P9Q"}`)
		return
	}
	conn, err := websocket.Accept(w, r, nil)
	if err != nil {
		return
	}
	hello := fmt.Sprintf(`{"type":"hi","b":"SEKRETsecond333","you":%q}`, fmt.Sprint(r.URL, r.Header))
	_ = conn.Write(r.Context(), websocket.MessageText, []byte(hello))
	_, _, _ = conn.Read(r.Context())
	_ = conn.Close(4001, "bad SEKRETsec")
}

func TestSecretsAreHiddenWhateverTheyAreNamed(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(tellTale))
	defer server.Close()
	u := newUser(t, "MINE=SEKRET/from env")
	u.write("s.yaml", `
path: /{code}?a={first}&m={env MINE}
rooms: 2
duration: 1s
headers: {Authorization: Bearer SEKRETliteral, X-A: SEKRET-4}
setup: {player: [{post: /login, json: {x: SEKRETpw5, name: Ann}, capture: {first: a, code: code}}]}
rules: [{when: {type: hi}, capture: {second: b}, send: {again: "{second}"}}]
`)
	out := u.run("roomscope play s.yaml --trace --out run --url", server.URL)
	out.says(`{"a":"[secret:first]","code":"XK4P9Q"}`, `"b":"[secret:second]"`, `"name":"Ann"`,
		"/XK4P9Q?a=[secret:first]", "bad [secret:second]")
	u.showsNoSecret(out)

	for _, shard := range []string{"1", "2"} {
		u.run("roomscope play s.yaml --shard "+shard+"/2 --out s"+shard+" --url", server.URL)
	}
	out = u.run("roomscope merge s1 s2 --json --out run")
	equal(t, "merged rooms", out.saved().Results[0].Rooms, 2)
	u.showsNoSecret(out)
}

func TestAVariableOnSeveralLinesIsHiddenInTheConsole(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write("wrangler.toml", `
name = "game"
main = "worker.js"
compatibility_date = "2026-01-01"
durable_objects.bindings = [{name = "ROOM", class_name = "Room"}]
migrations = [{tag = "v1", new_sqlite_classes = ["Room"]}]
`)
	u.write("worker.js", `
export class Room {
  constructor(ctx, env) { this.ctx = ctx; console.log("signing with " + env.TEXT); }
  fetch() {
    const [client, socket] = Object.values(new WebSocketPair());
    this.ctx.acceptWebSocket(socket);
    return new Response(null, { status: 101, webSocket: client });
  }
  webSocketClose(socket) { socket.close(1000); }
}
export default { fetch: (request, env) => env.ROOM.getByName(request.url.split("/").pop()).fetch(request) };
`)
	u.write(".dev.vars", "TEXT=\"SEKRET one\nSEKRET two\"\n")
	u.write("s.yaml", "path: /{room}\nduration: 1s\nlinger: 100ms\n")
	u.showsNoSecret(u.run("roomscope play s.yaml --project . --out run").says("signing with [secret]"))
}
