package fleet

import (
	"context"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/roomscope/roomscope/internal/target"
)

// tetherVariable marks a run that an agent started, and lists the variables that its scenario may read.
const tetherVariable = "ROOMSCOPE_TETHERED"

// Tethered reports whether an agent started this process.
func Tethered() bool { return os.Getenv(tetherVariable) != "" }

// Tether returns a context that ends with standard input, which it does when the agent stops the run or dies.
func Tether(ctx context.Context) context.Context {
	// A dead agent reads no output, and the players must still leave cleanly.
	signal.Ignore(syscall.SIGPIPE)
	ctx, stop := context.WithCancel(ctx)
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		stop()
	}()
	return ctx
}

// LookupEnv is os.LookupEnv for a scenario. Under an agent it sees only what that allows.
func LookupEnv(name string) (string, bool) {
	if Tethered() && !slices.Contains(strings.Split(os.Getenv(tetherVariable), ","), name) {
		return "", false
	}
	return os.LookupEnv(name)
}

// ownVariables are what Roomscope needs to run.
var ownVariables = strings.Fields("PATH HOME TMPDIR TEMP SYSTEMROOT LOCALAPPDATA XDG_CACHE_HOME SSL_CERT_FILE SSL_CERT_DIR ROOMSCOPE_WORKERD ROOMSCOPE_CACHE")

func tetheredEnv(allowed []string) []string {
	allowed = append(slices.Clone(allowed), target.KeyVariable)
	env := []string{tetherVariable + "=" + strings.Join(allowed, ",")}
	for _, name := range slices.Concat(ownVariables, allowed) {
		if value, set := os.LookupEnv(name); set {
			env = append(env, name+"="+value)
		}
	}
	return env
}
