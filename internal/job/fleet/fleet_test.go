package fleet

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"
)

func TestAnAgentTakesOnlyWhatItMay(t *testing.T) {
	for want, job := range map[string]Job{
		"does not run":          {Command: "init"},
		"does not take --junit": {Command: "rates", Flags: map[string][]string{"junit": {"x"}}},
		"not a plain file name": {Command: "play", ScenarioFile: "../s.yaml", Files: map[string][]byte{"scenario": {}}},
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
	_, clientWithoutToken := Server{URL: "nats://nats.invalid"}.connect()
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

func TestAScenarioOnAnAgentSeesOnlyTheVariablesAllowed(t *testing.T) {
	t.Setenv("GAME_TOKEN", "allowed")
	t.Setenv("HOME", "/needed/by/roomscope")
	name, value, _ := strings.Cut(tetheredEnv([]string{"GAME_TOKEN"})[0], "=")
	t.Setenv(name, value)
	token, _ := LookupEnv("GAME_TOKEN")
	if _, seesHome := LookupEnv("HOME"); seesHome || token != "allowed" {
		t.Errorf("the token is %q, and HOME is seen: %t", token, seesHome)
	}
}

func TestAnAgentSaysWhyItCannotConnect(t *testing.T) {
	_, address, closeAll, err := Server{Listen: "127.0.0.1:0"}.open()
	if err != nil {
		t.Fatal(err)
	}
	defer closeAll()
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	agent := Agent{Server: Server{URL: strings.Replace(address, "nats:", "tls:", 1)}, Say: func(message string) {
		if strings.Contains(message, "secure connection not available") {
			stop()
		}
	}}
	if err := agent.Serve(ctx); err != nil || !errors.Is(ctx.Err(), context.Canceled) {
		t.Errorf("it never said that the server has no TLS, and ended with %v", err)
	}
}
