package redact

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"runtime"
	"strings"
	"testing"
	"time"
)

func expect(t *testing.T, list *List, wants map[string]string) {
	t.Helper()
	for text, want := range wants {
		if want == "" {
			want = text
		}
		if got := list.Text(text); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
		if again := list.Text(want); again != want {
			t.Errorf("hiding %s again gives %s", want, again)
		}
	}
}

func TestSecretsAreHiddenInEverySpelling(t *testing.T) {
	var list List
	list.Add(`open "sesame"`, "on", "a<b>/c+d9")
	expect(t, &list, map[string]string{
		`said open "sesame" on time`:               "said [secret] on time",
		`/a?b=open+%22sesame%22`:                   "/a?b=[secret]",
		`/a?b=open%20%22sesame%22`:                 "/a?b=[secret]",
		`{"word":"open \"sesame\""}`:               `{"word":"[secret]"}`,
		`{"w":"a\u003cb\u003e/c+d9"}`:              `{"w":"[secret]"}`,
		`hex:01613c623e2f632b6439`:                 "hex:01[secret]",
		`{"hostToken": "a\"b","name":"p1"}`:        `{"hostToken": "[secret]","name":"p1"}`,
		`/rooms/1?key=abc&v=3`:                     "/rooms/1?key=[secret]&v=3",
		`bad v1.eyJwIjoicDEifQ.0123456789abcdefgh`: "bad [secret]",
	})
	for _, before := range []string{"", "u", "u:"} {
		text := base64.StdEncoding.EncodeToString([]byte(before + `open "sesame"`))
		if got := list.Text(text); len(strings.Replace(got, Hidden, "", 1)) > len(before)+5 {
			t.Errorf("%s is shown as %s", text, got)
		}
	}
}

func TestEachLineAndTokenOfAVariableIsHidden(t *testing.T) {
	var list List
	list.Add("first line of it\r\n  second line\n", `{"id":"k9Xq27LmPz","kind":"account"}`, "db://me:hunter2@host/x")
	expect(t, &list, map[string]string{
		"first line of it":      Hidden,
		"got 'second line\\n'":  `got '[secret]\n'`,
		"account k9Xq27LmPz ok": "account [secret] ok",
		"wrong hunter2":         "wrong [secret]",
	})
}

func TestASecretThatWasCutShortIsHiddenAndWordsAreNot(t *testing.T) {
	var list List
	list.Add("Zk81hQx7Pw4nB2vC", "Zk81", "production-9f2c", "play", "1234", "secret")
	expect(t, &list, map[string]string{
		"closed: bad Zk81hQx":        "closed: bad [secret]",
		"bad Zk81hQx… and more":      "bad [secret]… and more",
		"bad Zk81hQx7Pw4nB at a.js":  "bad [secret] at a.js",
		"Zk81h is it":                "[secret]h is it",
		"not in production":          "",
		"3 players replay 12345 ms":  "",
		`{"play":"play","n":"1234"}`: `{"play":"[secret]","n":"[secret]"}`,
	})
}

func TestWhatAPlayerIsHandedIsHiddenIfItCouldBeAToken(t *testing.T) {
	var list List
	keeper := list.Keeper("abc123-g1")
	for name, value := range map[string]string{
		"a": "SEKRETjwt333", "token": "t0k3", "code": "XK4P9Q", "phase": "waitingForPlayers", "at": "1767225600000",
		"room": "9f8e7d6c5b4a39281706", "object": "match:abc123-g1", "pass": "abc123-g1.Qw7Er8Ty9Ui0",
		"url": "wss://game.example/tables/XK4P9Q?t=Mn3Bv4Cx5Za6", "all": `{"me":{"x":"Lk1Jh2Gf3Ds4","name":"Ann"}}`,
	} {
		keeper.Capture(name, value)
	}
	keeper.Cookie(&http.Cookie{Name: "sid", Value: "abcdefghij"})
	keeper.Cookie(&http.Cookie{Name: "theme", Value: "dark"})
	keeper.Header("Authorization", "Bearer r4nd0m")
	keeper.Header("Origin", "http://127.0.0.1:8787")
	expect(t, &list, map[string]string{
		`{"a":"SEKRETjwt333","token":"t0k3"}`:             `{"a":"[secret:a]","token":"[secret:token]"}`,
		"/tables/XK4P9Q?t=Mn3Bv4Cx5Za6&token=t0k3":        "/tables/XK4P9Q?t=[secret:url]&token=[secret:token]",
		"Ann is Lk1Jh2Gf3Ds4":                             "Ann is [secret:all]",
		"abc123-g1.Qw7Er8Ty9Ui0":                          "abc123-g1[secret:pass]",
		"sid=abcdefghij; theme=dark; Bearer r4nd0m":       "sid=[secret]; theme=dark; Bearer [secret]",
		"XK4P9Q waitingForPlayers 1767225600000":          "",
		"9f8e7d6c5b4a39281706 match:abc123-g1 abc123-g1":  "",
		"http://127.0.0.1:8787 wss://game.example/tables": "",
	})
	runtime.KeepAlive(keeper)
}

func token(n int) string { return fmt.Sprintf("eyJhbGci%x", sha256.Sum256(fmt.Append(nil, n))) }

func (l *List) size() (spellings int) {
	l.mutex.RLock()
	defer l.mutex.RUnlock()
	for _, sorted := range l.index {
		spellings += len(sorted)
	}
	return spellings
}

func TestOnlyPlayersWhoHaveGoneAreForgotten(t *testing.T) {
	var list List
	staying, changing := list.Keeper("r"), list.Keeper("r")
	staying.Capture("mine", "Qw7Er8Ty9Ui0")
	changing.Capture("thrown", "Lk1Jh2Gf3Ds4")
	for n := range 3 * mostRetired {
		changing.Capture("thrown", token(-n-1))
		list.Keeper("r").Capture("jwt", token(n))
		if n%1000 == 0 {
			expect(t, &list, map[string]string{"Lk1Jh2Gf3Ds4": "[secret:thrown]"})
		}
	}
	const most = mostRetired + 20
	for deadline := time.Now().Add(time.Minute); list.size() > most; runtime.GC() {
		if time.Now().After(deadline) {
			t.Fatalf("%d spellings are kept, want at most %d", list.size(), most)
		}
	}
	expect(t, &list, map[string]string{"Qw7Er8Ty9Ui0": "[secret:mine]"})
	runtime.KeepAlive(staying)
}

func TestLiteralsLeaveTheSavedScenario(t *testing.T) {
	const written = `{"path":"/r/{room}?key=«k3y-1»&v=3&t={token}","rooms":2,` +
		`"headers":{"Authorization":"Bearer «abcd»","X-A":"«Zq81-x»","X-Env":"{env MY_VAR}","X-Mode":"fast",` +
		`"Origin":"https://a1.example","Cookie":"theme=dark; sid=«s1d2»"},` +
		`"setup":{"player":[{"post":"/login","json":{"password":"«password»","x":"«hunter2»","pin":«123456»,` +
		`"name":"Test table {number}","code":"AB12","room":"lobby-1","id":"bot-{seat}"},"capture":{"token":"auth.token"}},` +
		`{"post":"/b","body":"user=anna\u0026p=«open4me»"}]},` +
		`"onOpen":[{"send":{"move":"e2e4","secret":"«swordfish»","token":"{token}"}}]}`
	scenario := strings.NewReplacer("«", "", "»", "").Replace(written)
	want := strings.Replace(written, "«123456»", `"«123456»"`, 1)
	for strings.Contains(want, "«") {
		before, rest, _ := strings.Cut(want, "«")
		_, after, _ := strings.Cut(rest, "»")
		want = before + Hidden + after
	}
	got := string(WithoutLiterals([]byte(scenario), Literals([]byte(scenario))))
	if asStringify.Replace(got) != asStringify.Replace(want) {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func BenchmarkText(b *testing.B) {
	for _, players := range []int{10, 20_000} {
		b.Run(fmt.Sprint(players), func(b *testing.B) {
			var list List
			keepers := make([]*Keeper, players)
			for n := range keepers {
				keepers[n] = list.Keeper("r")
				keepers[n].Capture("jwt", token(n))
			}
			text := "closed with 4001: nobody here is known as " + token(7)
			for b.Loop() {
				list.Text(text)
			}
			runtime.KeepAlive(keepers)
		})
	}
}
