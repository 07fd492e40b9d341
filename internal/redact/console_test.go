package redact

import "testing"

func TestFieldsAreHiddenAsAConsolePrintsThem(t *testing.T) {
	for text, want := range map[string]string{
		`{ type: 'hi', resumeToken: '9944-3967' }`: `{ type: 'hi', resumeToken: '[secret]' }`,
		`{ 'x-session': 'it\'s', seat: 1 }`:        `{ 'x-session': '[secret]', seat: 1 }`,
		`Map(1) { 'ticket' => 'abc' }`:             `Map(1) { 'ticket' => '[secret]' }`,
		`{ token: '{token}', tokens: 3 }`:          `{ token: '{token}', tokens: 3 }`,
	} {
		if got := new(List).Text(text); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
