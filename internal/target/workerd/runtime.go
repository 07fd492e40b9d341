package workerd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"sync"
)

var errClosed = errors.New("workerd has been closed")

// Runtime is a running workerd. Its methods may be called at the same time.
type Runtime struct {
	binary  string
	config  Config
	folder  *workFolder
	sockets heldSockets
	ports   map[string]int

	exitOnce sync.Once
	exited   chan struct{}
	exitErr  error

	mu       sync.Mutex
	process  *process
	closed   bool
	keepTime TimeKeeper
	// earlier is the load of past processes, and latest that of the present one.
	earlier, latest Load
}

// Start runs the Workers and returns once they listen. ctx bounds only the start,
// which may include fetching workerd. The caller must Close the runtime.
func Start(ctx context.Context, config Config) (*Runtime, error) {
	if err := config.validate(); err != nil {
		return nil, err
	}
	binary, err := Binary(ctx)
	if err != nil {
		return nil, err
	}
	r := &Runtime{binary: binary, config: config, exited: make(chan struct{})}
	if r.folder, err = newWorkFolder(config); err != nil {
		return nil, fmt.Errorf("temporary folder for workerd: %w", err)
	}
	if err = config.writePlatformTo(ctx, r.folder.path); err == nil {
		err = r.sockets.hold(config.socketCount())
	}
	if err == nil {
		err = r.launch(ctx)
	}
	if err != nil {
		r.sockets.release()
		return nil, errors.Join(err, r.folder.remove())
	}
	r.ports = r.process.ports
	if err := r.migrate(ctx); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

func (r *Runtime) launch(ctx context.Context) error {
	cmd := exec.Command(r.binary, "serve", configFile, "--control-fd=1")
	cmd.Dir = r.folder.path
	cmd.Env = r.config.environment()
	for i := range r.config.socketCount() {
		r.sockets.pass(cmd, i, r.address(socketName(i)))
	}
	hasAssets := slices.ContainsFunc(r.config.Workers, func(worker Worker) bool { return worker.Assets != nil })
	if r.config.Edge != nil || hasAssets || r.config.Clock {
		cmd.Args = append(cmd.Args, "--experimental") // For the cache, the assets, the simulators and eviction.
	}
	if r.config.Inspector {
		cmd.Args = append(cmd.Args, "--inspector-addr="+r.address(inspectorSocket))
	}
	started, err := startProcess(ctx, cmd, r.config)
	if err != nil {
		return err
	}
	r.process = started
	go func() {
		if failure := started.awaitFailure(); failure != nil {
			r.exit(failure)
		}
	}()
	return nil
}

func (r *Runtime) exit(cause error) {
	r.exitOnce.Do(func() {
		// A held port would let callers connect and then wait for nobody.
		r.sockets.release()
		r.exitErr = cause
		close(r.exited)
	})
}

// address has port 0, which means any, until the first start has succeeded.
func (r *Runtime) address(socket string) string {
	return "127.0.0.1:" + strconv.Itoa(r.ports[socket])
}

// URL is where the first Worker listens: http://127.0.0.1:port.
func (r *Runtime) URL() string { return "http://" + r.address(socketName(0)) }

// EntrypointURLs returns where an export listens, for each Worker that has it among its Entrypoints.
func (r *Runtime) EntrypointURLs(name string) []string {
	var urls []string
	for i, entrypoint := range r.config.entrypoints() {
		if entrypoint.name == name {
			urls = append(urls, "http://"+r.address(socketName(i+1)))
		}
	}
	return urls
}

// EntrypointURL is the first of EntrypointURLs, or "" if there is none.
func (r *Runtime) EntrypointURL(name string) string { return cmp.Or(r.EntrypointURLs(name)...) }

// InspectorURL is the inspector's HTTP address, or "" without Config.Inspector.
// Each Worker is the target whose id is its ServiceName.
func (r *Runtime) InspectorURL() string {
	if !r.config.Inspector {
		return ""
	}
	return "http://" + r.address(inspectorSocket)
}

// HasWasm reports whether the Worker at an index has a WebAssembly module.
func (r *Runtime) HasWasm(worker int) bool {
	return slices.ContainsFunc(r.config.Workers[worker].Modules, func(module Module) bool { return module.Kind == Wasm })
}

// Exited is closed when workerd dies unasked, runs out of something, or a Restart fails, and not by
// Close. Err then says why.
func (r *Runtime) Exited() <-chan struct{} { return r.exited }

// Err is nil until Exited is closed, and then is a *Failure unless a Restart failed.
func (r *Runtime) Err() error {
	select {
	case <-r.exited:
		return r.exitErr
	default:
		return nil
	}
}

// Restart kills workerd without warning and starts it again with the same ports
// and storage. A connection made in between waits for the new process.
func (r *Runtime) Restart(ctx context.Context) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed {
		return errClosed
	}
	if err := errors.Join(r.Err(), ctx.Err()); err != nil {
		return err
	}
	r.stop()
	err := r.carryTimeOver()
	if err == nil {
		err = r.launch(ctx)
	}
	if err != nil {
		r.exit(err)
		return err
	}
	r.earlier, r.latest = r.earlier.followedBy(r.latest), Load{}
	return nil
}

// Close ends workerd and removes its storage. It may be called more than once.
func (r *Runtime) Close() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed {
		return nil
	}
	r.closed = true
	r.stop()
	r.sockets.release()
	return r.folder.remove()
}

func (r *Runtime) stop() {
	if !r.process.ended() {
		_ = r.sampleLoad() // The last chance to read its threads; the total survives it.
		r.process.kill()
	}
	_ = r.sampleLoad()
}
