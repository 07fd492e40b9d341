package workerd

import (
	"bytes"
	"context"
	"embed"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// ClockEntrypoint is the export by which a Worker's clock is moved. See Config.Clock.
const ClockEntrypoint = "roomscopeClock"

// ClockFlag lets the clock wake a timer of another request. It is on by default from this compatibility date.
const (
	ClockFlag     = "handle_cross_request_promise_resolution"
	ClockFlagDate = "2024-10-14"
)

// startModule tells a clock where to start.
const startModule = "clock/start.js"

//go:embed clock/*.js
var clockFiles embed.FS

// clockedSimulator is the main module of a simulator that reads the time.
const clockedSimulator = `import { clockEntrypoint } from "./clock/steps.js";
export * from "./object.js";
export const ` + ClockEntrypoint + ` = clockEntrypoint();`

// ClockModules returns the modules that give an isolate a clock which can skip, with names that begin "clock/".
// clock/steps.js must be imported before any code that reads the time.
func ClockModules() []Module {
	// Reading embedded files cannot fail.
	names, _ := fs.Glob(clockFiles, "clock/*.js")
	modules := make([]Module, len(names))
	for i, name := range names {
		source, _ := clockFiles.ReadFile(name)
		modules[i] = Module{Name: name, Source: source}
	}
	return modules
}

// writeClock adds to a runtime's folder the clock that its simulators load.
func writeClock(folder string) error {
	if err := os.CopyFS(folder, clockFiles); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, "clock", "simulator.js"), []byte(clockedSimulator), 0o600)
}

// TimeKeeper is called between a kill and the next start, with the alarms that are in storage.
// It returns the game time at which the clocks are to stand until they are next moved.
type TimeKeeper func(alarms []Alarm) time.Time

// KeepTime sets what Restart asks for the time. With nil, it leaves the clocks to start as they last did.
func (r *Runtime) KeepTime(keeper TimeKeeper) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.keepTime = keeper
}

// carryTimeOver writes the time into the clocks' code, so that not even a module that loads can see an earlier one.
func (r *Runtime) carryTimeOver() error {
	if r.keepTime == nil {
		return nil
	}
	alarms, err := r.storedAlarms()
	if err != nil {
		return fmt.Errorf("reading workerd's alarms: %w", err)
	}
	source := fmt.Appendf(nil, "export const resumesAt = %d;", r.keepTime(alarms).UnixMilli())
	var files []string
	if len(r.config.Platform.kinds) > 0 {
		files = append(files, startModule)
	}
	own, _ := clockFiles.ReadFile(startModule) // Reading an embedded file cannot fail.
	for i, module := range r.config.allModules() {
		if strings.HasSuffix(module.Name, startModule) && bytes.Equal(module.Source, own) {
			files = append(files, moduleFile(i))
		}
	}
	for _, file := range files {
		if err := os.WriteFile(filepath.Join(r.folder.path, file), source, 0o600); err != nil {
			return err
		}
	}
	return nil
}

// objectModules lists the modules of a simulator's object, with the clock beneath them.
func (s simulator) objectModules() string {
	modules := []string{`(name = "main.js", esModule = embed "clock/simulator.js")`}
	for _, module := range ClockModules() {
		modules = append(modules, fmt.Sprintf("(name = %q, esModule = embed %[1]q)", module.Name))
	}
	return list(append(modules, "("+simulatorModule("object.js", s.object)+")"))
}

// timedSimulators are those in use whose expiry, windows or batches go by the time.
func (c Config) timedSimulators() (timed []simulator) {
	for _, kind := range c.Platform.kinds {
		if kind == KV || kind == Queue || kind == RateLimit {
			timed = append(timed, simulators[kind])
		}
	}
	return timed
}

// clockBindings let control.js reach every clock, and every class by its label.
func (c Config) clockBindings() (bindings []string) {
	if !c.Clock {
		return nil
	}
	bind := func(name, field string) {
		bindings = append(bindings, fmt.Sprintf("(name = %s, %s)", quote(name), field))
	}
	for index, worker := range c.Workers {
		bind("CLOCK_"+strconv.Itoa(index), "service = "+designator(ServiceName(index), ClockEntrypoint, ""))
		for _, class := range worker.Classes() {
			bind("CLASS_"+c.ClassLabel(index, class.Class), fmt.Sprintf(
				"durableObjectNamespace = (className = %s, serviceName = %q)", quote(class.Class), ServiceName(index)))
		}
	}
	for _, s := range c.timedSimulators() {
		bind("CLOCK_"+s.name, "service = "+designator(s.objectService(), ClockEntrypoint, ""))
	}
	return bindings
}

// ClockURLs returns where the clocks of the Workers and of the simulators take a WebSocket.
func (r *Runtime) ClockURLs() (workers, simulators []string) {
	for index := range r.config.Workers {
		workers = append(workers, r.clockURL(strconv.Itoa(index)))
	}
	for _, s := range r.config.timedSimulators() {
		simulators = append(simulators, r.clockURL(s.name))
	}
	return workers, simulators
}

// QueueClockURL is the one among ClockURLs that is the Queue simulator's, if that runs.
func (r *Runtime) QueueClockURL() string { return r.clockURL(simulators[Queue].name) }

func (r *Runtime) clockURL(name string) string {
	return "ws://" + r.address(r.config.controlSocket()) + "/clock?name=" + name
}

// ObjectRef says which Durable Object is meant. Class is a ClassLabel, and Name is empty for one that has none.
type ObjectRef struct{ Class, ID, Name string }

func (o ObjectRef) query() string {
	return url.Values{"class": {o.Class}, "id": {o.ID}, "name": {o.Name}}.Encode()
}

// Hibernate takes an object out of memory and keeps its sockets. It reports false if something holds the object.
func (r *Runtime) Hibernate(ctx context.Context, object ObjectRef) (bool, error) {
	answer, err := r.control(ctx, "/hibernate?"+object.query(), "")
	return string(answer) == "true", err
}

// Tell sends an object a request for https://clock.roomscope.invalid/ and a path, which is for the meter to answer.
func (r *Runtime) Tell(ctx context.Context, object ObjectRef, path string) error {
	_, err := r.control(ctx, "/tell?"+object.query(), path)
	return err
}
