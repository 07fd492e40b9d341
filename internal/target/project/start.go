package project

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/roomscope/roomscope/internal/target/meter"
	"github.com/roomscope/roomscope/internal/target/workerd"
)

const nodeCure = `add "nodejs_compat" to compatibility_flags`

// startCures has the cure for each cause that workerd gives. The first that matches is taken.
var startCures = []struct {
	cause *regexp.Regexp
	cure  string
	// needsNode marks a cure that is none once the Worker has Node's modules.
	needsNode bool
}{
	{regexp.MustCompile(`(No such module|Dynamic require of) "node:|(process|Buffer|global) is not defined`), nodeCure, true},
	{regexp.MustCompile(`No such module`), "workerd has no such module; correct or remove the import", false},
	{regexp.MustCompile(`Dynamic require`), "a Worker cannot require() a computed name; import the module", false},
	{regexp.MustCompile(`does not provide an export`), "correct the import, or raise compatibility_date", false},
	{regexp.MustCompile(`No such compatibility flag`), "correct or remove it", false},
	{regexp.MustCompile(`mutually contradictory`), "remove one of them", false},
	{regexp.MustCompile(`[Cc]ompatibility flag`), "remove it from compatibility_flags", false},
	{regexp.MustCompile(`within global scope`), "move timers, I/O and random values into a handler", false},
	{regexp.MustCompile(`Top-level await`), "move that await into a handler", false},
	{regexp.MustCompile(`Incorrect type for map entry`), "the main module may export only handlers and classes", false},
	{regexp.MustCompile(`CompileError`), "build the .wasm file again", false},
}

var (
	// quotedModule finds the module that could not be imported, for which workerd gives no line.
	quotedModule = regexp.MustCompile(`^Error: No such module ("[^"]+")`)
	// namedFlag finds the flag at fault.
	namedFlag = regexp.MustCompile(`^(?:No such c|The c|C)ompatibility flag(?:s are mutually contradictory)?:? (\S+)`)
)

// ExplainStart turns workerd's failure to start a Worker into the user's line, the cause and the cure.
// It returns any other error as it is.
func (p *Project) ExplainStart(err error) error {
	failure, ok := errors.AsType[*workerd.StartError](err)
	if !ok {
		return err
	}
	for worker := range p.configs {
		_, told, found := strings.Cut("\n"+failure.Output, "\nservice "+workerd.ServiceName(worker)+": ")
		if found {
			return p.explainWorker(worker, strings.Split(told, "\n"))
		}
	}
	return err
}

// explainWorker takes workerd's output from the line that gives the cause.
func (p *Project) explainWorker(worker int, lines []string) error {
	c := p.configs[worker]
	cause, _, _ := strings.Cut(strings.TrimPrefix(lines[0], "Uncaught "), ". Asynchronous I/O")
	cause = strings.TrimSuffix(cause, ".")
	if flag := namedFlag.FindStringSubmatch(cause); flag != nil {
		return c.errorAt(flag[1], "%s; %s", cause, p.cureFor(worker, cause))
	}
	places, more := p.readStack(lines[1:])
	cause = strings.Join(append([]string{cause}, more...), "\n")
	if module := quotedModule.FindStringSubmatch(cause); module != nil {
		places = []string{place(p.Bundles[worker].lineOfCode(module[1], ""))}
	}
	// The user can change their own code more readily than a package's.
	own := slices.IndexFunc(places, func(place string) bool { return !strings.Contains(place, "node_modules/") })
	var place, thrownIn string
	if len(places) > 0 {
		place = places[max(own, 0)]
	}
	if own > 0 {
		thrownIn = " (in " + places[0] + ")"
	}
	return fmt.Errorf("%s: the Worker %s did not start: %s%s; %s", cmp.Or(place, c.file(c.Main)),
		p.config.Workers[worker].Name, cause, thrownIn, p.cureFor(worker, cause))
}

// readStack returns the user's places in the stack that follows a cause, and any further lines of the cause itself.
func (p *Project) readStack(lines []string) (places, more []string) {
	inStack := false
	for _, line := range lines {
		switch {
		case strings.HasPrefix(line, "  at "), strings.HasPrefix(line, "  imported from "):
			inStack = true
			if place := p.frame(line); place != "" {
				places = append(places, place)
			}
		case inStack, strings.Contains(line, " refers to service "), strings.HasPrefix(line, "workerd/"),
			strings.HasPrefix(line, "service "), strings.Contains(line, meter.ModulePrefix):
			return places, more
		default:
			more = append(more, line)
		}
	}
	return places, more
}

func (p *Project) cureFor(worker int, cause string) string {
	bundle := p.Bundles[worker]
	for _, known := range startCures {
		if known.cause.MatchString(cause) && (!known.needsNode || !bundle.nodeCompat) {
			return known.cure
		}
	}
	if strings.Contains(cause, "properties of undefined") && bytes.Contains(bundle.source, []byte("import.meta.env.")) {
		return "if that is import.meta.env, which only Vite defines, pass --define import.meta.env.NAME=VALUE"
	}
	return "this ran as the module loaded: correct it or, if it lacks a secret, put that in .dev.vars or pass --var"
}
