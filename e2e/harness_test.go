package e2e

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/roomscope/roomscope/runs"
)

// user runs the programs in a folder of its own.
type user struct {
	t   *testing.T
	bin string
	dir string
	env []string
}

func newUser(t *testing.T, env ...string) *user {
	if err := dependOnSources(); err != nil {
		t.Fatal(err)
	}
	// Pinned, so that no test can reach Cloudflare with a developer's own credentials.
	offline := []string{
		"CLOUDFLARE_API_BASE_URL=http://127.0.0.1:1", "CLOUDFLARE_API_TOKEN=", "CLOUDFLARE_ACCOUNT_ID=",
		"SMTP_URL=", "BENCH_KEY=", "GITHUB_ACTIONS=",
	}
	env = slices.Concat(os.Environ(), offline, []string{watchForRaces(t)}, env)
	return &user{t: t, bin: checkedBin, dir: t.TempDir(), env: env}
}

// timed takes the race detector away from this user's runs, for a test of rates, delays or CPU.
// Such a user has only the program roomscope.
func (u *user) timed() *user {
	u.bin = timedBin
	return u
}

// program is the path of one of the user's programs.
func (u *user) program(name string) string { return filepath.Join(u.bin, name) }

func (u *user) write(name, text string) string {
	path := filepath.Join(u.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		u.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		u.t.Fatal(err)
	}
	return path
}

type outcome struct {
	t              *testing.T
	command        *exec.Cmd
	stdout, stderr bytes.Buffer
	code           int
}

// prepare takes a command line, split at spaces, with any further arguments as they are.
// Whole matches keep a core busy, so none is played unless the command gives --match-time.
func (u *user) prepare(line string, more ...string) *outcome {
	args := append(strings.Fields(line), more...)
	playsMatches := len(args) > 1 && slices.Contains([]string{"play", "measure", "soak"}, args[1])
	if playsMatches && !slices.Contains(args, "--match-time") {
		args = append(args, "--match-time", "0")
	}
	ctx, cancel := context.WithTimeout(u.t.Context(), 4*time.Minute)
	u.t.Cleanup(cancel)
	o := &outcome{t: u.t, command: exec.CommandContext(ctx, u.program(args[0]), args[1:]...)}
	o.command.Dir, o.command.Env, o.command.Stdout, o.command.Stderr = u.dir, u.env, &o.stdout, &o.stderr
	return o
}

func (u *user) start(line string, more ...string) *outcome {
	o := u.prepare(line, more...)
	if err := o.command.Start(); err != nil {
		u.t.Fatal(err)
	}
	return o
}

func (o *outcome) wait() *outcome {
	_ = o.command.Wait()
	o.code = o.command.ProcessState.ExitCode()
	return o
}

func (u *user) run(line string, more ...string) *outcome { return u.start(line, more...).wait() }

func (o *outcome) exits(code int) *outcome {
	o.t.Helper()
	if o.code != code {
		o.t.Fatalf("%v: exit %d, want %d\n%.6000s\n%s", o.command.Args[1:], o.code, code, o.stdout.String(), o.stderr.String())
	}
	return o
}

func (o *outcome) says(texts ...string) *outcome {
	o.t.Helper()
	all := o.stdout.String() + o.stderr.String()
	for _, text := range texts {
		if !strings.Contains(strings.Join(strings.Fields(all), " "), text) {
			o.t.Errorf("%v: no %q in:\n%.6000s", o.command.Args[1:], text, all)
		}
	}
	return o
}

var exitOf = map[runs.Verdict]int{runs.Pass: 0, runs.Fail: 1, runs.Inconclusive: 3, runs.Interrupted: 130}

// saved reads the run that --json printed, and holds the exit code to its verdict.
func (o *outcome) saved() *runs.Run {
	o.t.Helper()
	run := o.printed()
	if o.code != exitOf[run.Verdict] {
		o.t.Fatalf("verdict %s, but exit %d: %s", run.Verdict, o.code, o.stderr.String())
	}
	return run
}

// printed reads the run that --json printed. It is for report, which exits 0 whatever the verdict.
func (o *outcome) printed() *runs.Run {
	o.t.Helper()
	path := filepath.Join(o.t.TempDir(), "printed.json")
	if err := os.WriteFile(path, o.stdout.Bytes(), 0o644); err != nil {
		o.t.Fatal(err)
	}
	run, err := runs.Read(path)
	if err != nil {
		o.t.Fatalf("%v\nexit %d: %s", err, o.code, o.stderr.String())
	}
	// A wrong verdict or count seldom explains itself, and the findings usually do.
	o.t.Cleanup(func() {
		if o.t.Failed() {
			o.t.Logf("%v: %s, with %+v", o.command.Args[1:], run.Verdict, run.Findings)
		}
	})
	return run
}

func findingOf(t *testing.T, run *runs.Run, code string) runs.Finding {
	t.Helper()
	i := slices.IndexFunc(run.Findings, func(finding runs.Finding) bool { return finding.Code == code })
	if i < 0 {
		t.Fatalf("no %s among %+v", code, run.Findings)
	}
	return run.Findings[i]
}

func between[N int | int64 | float64](t *testing.T, what string, got, least, most N) {
	t.Helper()
	if got < least || got > most {
		t.Errorf("%s is %v, want %v to %v", what, got, least, most)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !done(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("timed out waiting for " + what)
		}
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in %q", part, text)
		}
	}
}
