package script

import "testing"

func TestAFailedRequestGivesTheGamesReason(t *testing.T) {
	for body, want := range map[string]string{
		"Room is full.\n": `HTTP 400, "Room is full"`,
		`{"success":false,"error":"Captcha verification required"}`:       `HTTP 400, "Captcha verification required"`,
		`{"error":{"message":"[{\"message\": \"A name is required\"}]"}}`: `HTTP 400, "A name is required"`,
		`{"error":"Bad token a81Xk2"}`:                                    "HTTP 400",
		"Bad token qwhRtzXkPlmNbvCxAsdF":                                  "HTTP 400",
		`{"error":"room-full"}`:                                           `HTTP 400, "room-full"`,
		"<h1>Bad request</h1>":                                            "HTTP 400",
	} {
		if got := refusal(400, []byte(body)).Error(); got != want {
			t.Errorf("%s gives %s, want %s", body, got, want)
		}
	}
}
