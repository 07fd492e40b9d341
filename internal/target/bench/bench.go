// Package bench holds the bench Worker: a Durable Object room that speaks the Tickflare protocol
// and whose load is set by a command. Its modules run as they are, on workerd and on Cloudflare.
package bench

import (
	"embed"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"github.com/roomscope/roomscope/internal/input/quantity"
	"github.com/roomscope/roomscope/internal/input/suggest"
)

const (
	// Main is the module that exports the Worker and its classes.
	Main = "worker.js"
	// CompatibilityDate is the date that the Worker is written and tested for.
	CompatibilityDate = "2026-01-01"
	// KeyBinding is the text binding with the key that every request must carry.
	KeyBinding = "BENCH_KEY"
	// DeadlineBinding is the text binding with the time, in Unix milliseconds, at which the bench stops for good.
	DeadlineBinding = "BENCH_DEADLINE"
)

// Namespace is a SQLite-backed Durable Object namespace and the binding that reaches it.
type Namespace struct {
	Binding, Class string
}

// Namespaces are those that the Worker needs: the first serves /rooms/, the second /idle/.
var Namespaces = []Namespace{
	{Binding: "ROOMS", Class: "BenchRoom"},
	{Binding: "IDLE_ROOMS", Class: "IdleRoom"},
}

//go:embed worker/*.js
var sources embed.FS

// Modules returns the source of each of the Worker's ES modules by its file name, in a fresh map.
func Modules() map[string][]byte {
	// Neither call can fail: the compiler has matched the pattern and read the files.
	names, _ := fs.Glob(sources, "worker/*.js")
	modules := make(map[string][]byte, len(names))
	for _, name := range names {
		modules[path.Base(name)], _ = sources.ReadFile(name)
	}
	return modules
}

// FaultBinding is the text binding that names the fault to show.
const FaultBinding = "BENCH_FAULT"

// Faults are the ways in which the bench can misbehave on purpose.
var Faults = []string{"leak", "forget", "hitch", "stuck", "diverge", "crosstalk", "starve", "quadratic"}

// CheckFault fails unless the value of --fault is empty or one of Faults.
func CheckFault(name string) error {
	if name != "" && !slices.Contains(Faults, name) {
		return fmt.Errorf("--fault %s is unknown; %s", quantity.Quote(name), suggest.Hint(name, Faults))
	}
	return nil
}
