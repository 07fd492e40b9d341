package cloudflaretest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/roomscope/roomscope/internal/target/workerd"
)

// upload is a Worker as it was sent.
type upload struct {
	MainModule        string `json:"main_module"`
	CompatibilityDate string `json:"compatibility_date"`
	Tags              []string
	Bindings          []struct {
		Type, Name, Text string
		Class            string `json:"class_name"`
	}
	Migrations *struct {
		migration
		Steps []migration
	}
	CodeUpdateStrategy struct{ Mode string } `json:"code_update_strategy"`

	modules []workerd.Module
}

type migration struct {
	SQLiteClasses []string `json:"new_sqlite_classes"`
}

func readUpload(r *http.Request) (sent upload, err error) {
	parts, err := r.MultipartReader()
	if err != nil {
		return sent, err
	}
	for {
		part, err := parts.NextPart()
		if errors.Is(err, io.EOF) {
			return sent, nil
		} else if err != nil {
			return sent, err
		}
		content, err := io.ReadAll(part)
		switch name := part.FormName(); {
		case err != nil:
		case name == "metadata":
			err = json.Unmarshal(content, &sent)
		case part.FileName() != name || part.Header.Get("Content-Type") != "application/javascript+module":
			err = fmt.Errorf("the part %q is not a module", name)
		default:
			sent.modules = append(sent.modules, workerd.Module{Name: name, Source: content})
		}
		if err != nil {
			return sent, err
		}
	}
}

func (u upload) text() map[string]string {
	values := map[string]string{}
	for _, binding := range u.Bindings {
		if binding.Type == "plain_text" || binding.Type == "secret_text" {
			values[binding.Name] = binding.Text
		}
	}
	return values
}

// config is that of a first upload, which must make its classes.
func (u upload) config() (workerd.Worker, error) {
	config := workerd.Worker{Modules: u.modules, CompatibilityDate: u.CompatibilityDate, Text: u.text()}
	main := slices.IndexFunc(u.modules, func(module workerd.Module) bool { return module.Name == u.MainModule })
	if main < 0 {
		return config, fmt.Errorf("no such module: %q", u.MainModule)
	}
	u.modules[0], u.modules[main] = u.modules[main], u.modules[0]
	var classes []string
	if u.Migrations != nil {
		for _, step := range append(u.Migrations.Steps, u.Migrations.migration) {
			classes = append(classes, step.SQLiteClasses...)
		}
	}
	for _, binding := range u.Bindings {
		if binding.Type != "durable_object_namespace" {
			continue
		}
		if !slices.Contains(classes, binding.Class) {
			return config, fmt.Errorf("cannot create binding for class %q: it needs a migration", binding.Class)
		}
		config.Namespaces = append(config.Namespaces, workerd.Namespace{Binding: binding.Name, Class: binding.Class})
	}
	return config, nil
}

// serveUpload does not give up with its client, as Cloudflare need not.
func (p *Platform) serveUpload(w http.ResponseWriter, r *http.Request) {
	ctx, name := context.WithoutCancel(r.Context()), r.PathValue("name")
	sent, err := readUpload(r)
	switch existing := p.workers[name]; {
	case err != nil:
	case existing == nil:
		err = p.create(ctx, name, sent)
	case existing.meter == nil:
		err = errors.New("the stand-in cannot replace a Worker that was added with no code")
	case sent.Migrations != nil:
		refuseWithCode(w, http.StatusPreconditionFailed, 10079, "Actor migration tag precondition failed")
		return
	default:
		// It goes on with its first code and bindings. Only an immediate upload that differs is sure to restart rooms.
		if sent.CodeUpdateStrategy.Mode == "immediate" && !maps.Equal(sent.text(), existing.text) {
			err = existing.meter.Restart(ctx)
		}
		existing.text, existing.tags = sent.text(), sent.Tags
	}
	if err != nil {
		refuseWithCode(w, http.StatusBadRequest, 10021, err.Error())
		return
	}
	succeed(w, object{"id": name, "startup_time_ms": 1})
}

func (p *Platform) create(ctx context.Context, name string, sent upload) error {
	config, err := sent.config()
	if err != nil {
		return err
	}
	created := &worker{name: name, created: time.Now(), tags: sent.Tags, text: config.Text}
	if err := created.start(ctx, config, p); err != nil {
		return err
	}
	for _, made := range config.Namespaces {
		p.AddNamespace(Room{Worker: name, Class: made.Class}.NamespaceID(), name, made.Class, true)
	}
	p.workers[name] = created
	return nil
}
