package redact

import "testing"

func TestALineOfCodeLosesItsSecretsAndNothingElse(t *testing.T) {
	var list List
	list.Add("from-the-env")
	for line, want := range map[string]string{
		`sql.exec("SELECT token FROM seats WHERE key=? AND session=?", key)`: "",
		"fetch(`https://a.example/?token=${token}`)":                         "",
		`await this.ctx.storage.put("session", this.sessionsByPlayerId)`:     "",
		`put("a", "from-the-env")`:                                           `put("a", "[secret]")`,
		`fetch(url, { headers: { Authorization: "hunter two" } })`:           `fetch(url, { headers: { Authorization: "[secret]" } })`,
		`headers.set("x-api-key", 'open sesame')`:                            `headers.set("x-api-key", '[secret]')`,
		`if (password === "letmein") save()`:                                 `if (password === "[secret]") save()`,
		`fetch("https://me:pw@a.example/?key=abcdef&x=1")`:                   `fetch("https://me:[secret]@a.example/?key=[secret]&x=1")`,
		`fetch("https://a.example/hooks/T0a1B2c3D4e5F6g7H8")`:                `fetch("https://a.example/hooks/[secret]")`,
	} {
		if want == "" {
			want = line
		}
		if got := list.Code(line); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
