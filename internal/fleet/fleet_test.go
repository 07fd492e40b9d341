package fleet

import (
	"strings"
	"testing"
)

func TestAnAgentTakesOnlyWhatItMay(t *testing.T) {
	for want, job := range map[string]Job{
		"does not run":          {Command: "init"},
		"does not take --junit": {Command: "rates", Flags: map[string][]string{"junit": {"x"}}},
		"plays only on game":    {Command: "rates", Flags: map[string][]string{"url": {"wss://game.example.other.example"}}},
	} {
		if _, err := job.arguments(t.TempDir(), []string{"game.example"}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

// Each of these is refused before anything listens or connects.
func TestAwayFromLoopbackCredentialsAndTLSAreNeeded(t *testing.T) {
	t.Setenv(tokenVariable, "")
	t.Setenv(credsVariable, "")
	_, withoutToken := Server{Listen: "0.0.0.0:4222"}.options()
	_, clientWithoutToken := Server{URL: "nats://nats.invalid"}.connect(false)
	t.Setenv(tokenVariable, "a-token")
	_, withoutTLS := Server{Listen: "0.0.0.0:4222"}.options()
	for err, want := range map[error]string{withoutToken: "needs credentials", clientWithoutToken: "needs credentials", withoutTLS: "needs TLS"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
	if _, err := (Server{Listen: "0.0.0.0:4222", NoTLS: true}).options(); err != nil {
		t.Error(err)
	}
}
