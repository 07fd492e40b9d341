package redact

import "testing"

func TestSecretsAreHiddenInEverySpelling(t *testing.T) {
	var list List
	list.Add(`open "sesame"`, "on")
	for text, want := range map[string]string{
		`said open "sesame" on time`:               "said [secret] on time",
		`/a?b=open+%22sesame%22`:                   "/a?b=[secret]",
		`{"word":"open \"sesame\""}`:               `{"word":"[secret]"}`,
		`{"hostToken": "a\"b","name":"p1"}`:        `{"hostToken": "[secret]","name":"p1"}`,
		`/rooms/1?key=abc&v=3`:                     "/rooms/1?key=[secret]&v=3",
		`bad v1.eyJwIjoicDEifQ.0123456789abcdefgh`: "bad [secret]",
	} {
		if got := list.Text(text); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
