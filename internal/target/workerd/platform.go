package workerd

import (
	"context"
	_ "embed"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

//go:embed control.js
var controlSource []byte

const (
	controlService = "platform"
	controlFile    = "control.js"
)

// Platform is what Cloudflare provides to Workers from outside them. Cloudflare's own simulators play it.
type Platform struct {
	// Migrations are applied in order, before Start returns.
	Migrations []SQL
	Consumers  []Consumer
	// DeliveryDelays holds, by queue, the seconds for which a message is held back.
	DeliveryDelays map[string]int
	Crons          []Cron

	kinds []BindingKind
}

// Consumer is a Worker whose queue handler gets the messages of a queue. The JSON is the simulator's.
type Consumer struct {
	Queue           string  `json:"-"`
	Worker          string  `json:"workerName"`
	BatchSize       int     `json:"maxBatchSize"`
	BatchSeconds    float64 `json:"maxBatchTimeout"`
	Retries         int     `json:"maxRetries"`
	RetrySeconds    int     `json:"retryDelay"`
	DeadLetterQueue string  `json:"deadLetterQueue,omitempty"`
}

// Use has the simulator of one kind of binding started.
func (p *Platform) Use(kind BindingKind) {
	if !p.uses(kind) {
		p.kinds = append(p.kinds, kind)
	}
}

func (p *Platform) uses(kind BindingKind) bool { return slices.Contains(p.kinds, kind) }

// Fetch returns the folder of the simulators, which are downloaded into the cache on first use, or "" if none is
// used. It gives progress, which may be nil, a line for the user just before a download begins.
func (p *Platform) Fetch(ctx context.Context, progress func(message string)) (string, error) {
	if len(p.kinds) == 0 {
		return "", nil
	}
	cache, err := cacheFolder()
	if err != nil {
		return "", err
	}
	return miniflare().install(ctx, cache, progress)
}

// writePlatformTo adds the platform's code and its empty stores to a runtime's folder.
func (c Config) writePlatformTo(ctx context.Context, folder string) error {
	p := c.Platform
	if c.controlSockets() == 0 {
		return nil
	}
	if err := os.WriteFile(filepath.Join(folder, controlFile), controlSource, 0o600); err != nil {
		return err
	}
	cached, err := p.Fetch(ctx, nil)
	if cached == "" || err != nil {
		return err
	}
	if err := writeClock(folder); err != nil {
		return err
	}
	for _, kind := range p.kinds {
		if err := os.Mkdir(filepath.Join(folder, simulators[kind].store()), 0o700); err != nil {
			return err
		}
	}
	return os.CopyFS(filepath.Join(folder, simulatorsFolder), os.DirFS(cached))
}

// controlSockets is one if there is anything for Go to control.
func (c Config) controlSockets() int {
	if c.Clock {
		return 1
	}
	return min(1, len(c.Platform.kinds)+len(c.Platform.Crons))
}

func (c Config) platformSockets() []string {
	if c.controlSockets() == 0 {
		return nil
	}
	return []string{fmt.Sprintf("(name = %q, http = (), service = %q)", c.controlSocket(), controlService)}
}

func (c Config) controlSocket() string { return socketName(c.socketCount() - 1) }

func (c Config) platformServices() []string {
	if c.controlSockets() == 0 {
		return nil
	}
	var services []string
	bindings := c.clockBindings()
	for _, kind := range c.Platform.kinds {
		services = append(services, c.simulatorServices(kind)...)
	}
	if c.Platform.uses(D1) {
		bindings = append(bindings, fmt.Sprintf(`(name = "D1", service = %q)`, simulators[D1].entryService()))
	}
	if c.Platform.uses(Queue) {
		bindings = append(bindings, fmt.Sprintf(`(name = "QUEUES", service = %q)`, simulators[Queue].entryService()))
	}
	var scheduled []string
	for _, cron := range c.Platform.Crons {
		scheduled = append(scheduled, cron.Worker)
	}
	bindings = append(bindings, c.workerBindings("WORKER_", scheduled)...)
	return append(services, fmt.Sprintf(`(name = %q, worker = (modules = [(name = %[2]q, esModule = embed %[2]q)],
      compatibilityDate = "2025-09-01", bindings = %s,
      compatibilityFlags = ["service_binding_extra_handlers", "unsafe_module", "experimental"]))`,
		controlService, controlFile, list(bindings)))
}

// workerBindings binds the default export of each named Worker, once, as prefix and its name.
func (c Config) workerBindings(prefix string, workers []string) []string {
	var bindings []string
	for _, name := range slices.Compact(slices.Sorted(slices.Values(workers))) {
		service := ServiceName(c.Target(0, name))
		bindings = append(bindings, fmt.Sprintf("(name = %s, service = %q)", quote(prefix+name), service))
	}
	return bindings
}

// HasConsumers reports whether a queue that can be sent to has a consumer.
func (r *Runtime) HasConsumers() bool {
	return r.config.Platform.uses(Queue) && len(r.config.Platform.Consumers) > 0
}

// Backlog counts the messages that are ready for a consumer, and have not been handed to it.
func (r *Runtime) Backlog(ctx context.Context) (int, error) {
	var queues []string
	for _, consumer := range r.config.Platform.Consumers {
		queues = append(queues, consumer.Queue)
	}
	answer, err := r.control(ctx, "/backlog", jsonText(queues))
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(string(answer))
}

// control posts to control.js, and returns its answer.
func (r *Runtime) control(ctx context.Context, path, body string) ([]byte, error) {
	address := "http://" + r.address(r.config.controlSocket()) + path
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	// A connection that is kept would be dead after a restart.
	request.Close = true
	response, err := (&http.Transport{}).RoundTrip(request)
	if err != nil {
		return nil, fmt.Errorf("workerd did not answer: %w", err)
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = refusal(answer)
	}
	return answer, err
}

// refusal is the error of the user's SQL or handler, as opposed to a failure to reach it.
type refusal string

func (r refusal) Error() string { return string(r) }
