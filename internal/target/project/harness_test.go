package project

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/roomscope/roomscope/internal/target/meter"
	"github.com/roomscope/roomscope/internal/target/workerd"
)

// files maps paths in a project to their contents.
type files map[string]string

func (f files) write(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	for name, contents := range f {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(contents), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func load(t *testing.T, options Options) *Project {
	t.Helper()
	p, err := Load(options)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func hasLine(lines []string, part string) bool {
	return slices.ContainsFunc(lines, func(line string) bool { return strings.Contains(line, part) })
}

func wantWarning(t *testing.T, p *Project, part string) {
	t.Helper()
	if !hasLine(p.Warnings, part) {
		t.Errorf("no warning says %q: %q", part, p.Warnings)
	}
}

// running is a project on workerd.
type running struct {
	url     string
	meter   *meter.Meter
	runtime *workerd.Runtime

	mu     sync.Mutex
	output []string
}

func start(t *testing.T, p *Project) *running {
	t.Helper()
	return startConfig(t, p.Config())
}

func startConfig(t *testing.T, config workerd.Config) *running {
	t.Helper()
	r := &running{}
	config.Output = func(line string) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.output = append(r.output, line)
	}
	runtime, err := workerd.Start(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	r.runtime = runtime
	r.url, r.meter = runtime.URL(), meter.Watch(runtime)
	r.runtime = runtime
	t.Cleanup(func() {
		r.meter.Close()
		if err := runtime.Close(); err != nil {
			t.Error(err)
		}
	})
	return r
}

// get takes headers as pairs of name and value.
func (r *running) get(t *testing.T, path string, headers ...string) string {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, r.url+path, nil)
	if err != nil {
		t.Fatal(err)
	}
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return string(body)
}

func (r *running) read(t *testing.T) meter.Reading {
	t.Helper()
	reading, err := r.meter.Read(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return reading
}

func (r *running) printed() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.output)
}

func (r *running) awaitOutput(t *testing.T, part string) {
	t.Helper()
	for deadline := time.Now().Add(10 * time.Second); !hasLine(r.printed(), part); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("no line of output says %q: %q", part, r.printed())
		}
	}
}
