package fleet

import (
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/roomscope/roomscope/internal/job"
)

func TestAnAgentTakesOnlyWhatItMay(t *testing.T) {
	agent := Agent{Hosts: []string{"game.example"}}
	// Each change is laid over a sound soak.
	for change, want := range map[string]string{
		`"URL": "wss://GAME.example/rooms"`:         "",
		`"URL": "wss://game.example.other.example"`: "plays only on game.example",
		`"URL": "wss://game.example?key=1"`:         "must have no query",
		`"URL": "wss://me:pw@game.example"`:         "must not hold a user",
		`"Kind": "measure"`:                         "does not run",
		`"Kind": "play", "BuiltIn": "idle"`:         "too few to share",
		`"Scenario": {}`:                            "only as the text of its file",
		`"ScenarioFile": {"Path": "task.go"}`:       "task.go is empty",
		`"Project": {"Config": "wrangler.toml"}`:    "--config does not go",
		`"Cloudflare": {}`:                          "--cloudflare does not go",
		`"Worker": "game"`:                          "--worker does not go",
		`"Profile": "cpu"`:                          "--profile does not go",
		`"LocalAddresses": ["127.0.0.1"]`:           "--local-addr does not go",
		`"Shard": {}`:                               "--shard does not go",
		`"StartAt": "2026-01-01T00:00:00Z"`:         "--start-at does not go",
		`"Out": "elsewhere"`:                        "does not take --out",
		`"Duration": 1000000000000000`:              "--duration is",
		`"JUnit": "x"`:                              "cannot read the job",
	} {
		sound, _ := json.Marshal(job.New(job.KindSoak))
		_, err := agent.accept(task{Spec: []byte(strings.TrimSuffix(string(sound), "}") + "," + change + "}")})
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: want %q, got %v", change, want, err)
		}
	}
}

// An agent takes whatever checkForAgents does not refuse, so a new field must not slip by unconsidered.
func TestEachFieldOfASpecIsKnownToBeSafeOrRefused(t *testing.T) {
	known := strings.Fields(`Kind ScenarioFile Scenario BuiltIn Rows Crowd Duration MatchTime Repeat Lanes Linger Disturb
		FirstPlayers MaxPlayers Share MaxRoundTrip Where Project URL Worker Cloudflare Allowance Fault
		Seed Budgets Prices Profile Shard StartAt LocalAddresses Out Bots`)
	for _, field := range reflect.VisibleFields(reflect.TypeFor[job.Spec]()) {
		if !slices.Contains(known, field.Name) {
			t.Errorf("refuse %s in checkForAgents if it names a file, a program or a host; then list it here",
				field.Name)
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
	for err, want := range map[error]string{
		withoutToken: "needs credentials", clientWithoutToken: "needs credentials", withoutTLS: "needs TLS",
	} {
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
	agent := Agent{Variables: []string{"GAME_TOKEN"}}
	token, _ := agent.lookupEnv("GAME_TOKEN")
	if _, seesHome := agent.lookupEnv("HOME"); seesHome || token != "allowed" {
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
