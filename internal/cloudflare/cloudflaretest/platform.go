package cloudflaretest

import (
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// Subdomain is the account's on workers.dev. A Worker answers under the path /NAME.SUBDOMAIN.workers.dev of the API's host.
const Subdomain = "5ecre7-subdomain"

// The steps of a deployment, as targets of a Fault. With WithData, an upload takes effect before it fails.
const (
	ListWorkers   = "list Workers"
	ReadSubdomain = "read subdomain"
	Upload        = "upload Worker"
	OpenWorker    = "open Worker"
	Visit         = "visit Worker"
	Profile       = "take profile"
	Delete        = "delete Worker"
)

// UnknownWorker is the Message of a Fault that answers as for a Worker that the API has yet to hear of.
const UnknownWorker = "This Worker does not exist on your account."

// Platform is an account that also takes Workers, runs them on workerd, and fills its analytics from their meters.
type Platform struct {
	*Server
	options PlatformOptions

	workersMu sync.Mutex
	workers   map[string]*worker
	calls     map[string]int
}

// PlatformOptions say how uploaded Workers are served, and how their analytics arrive.
type PlatformOptions struct {
	Lag time.Duration
	// Nameless leaves out the objects' names.
	Nameless bool
	// FreePlan turns players away once the day's rows in the analytics reach one of that plan's limits.
	FreePlan bool
}

// NewPlatform starts an empty account, which stops with the test.
func NewPlatform(t testing.TB, options PlatformOptions) *Platform {
	p := &Platform{Server: New(t), options: options, workers: map[string]*worker{}, calls: map[string]int{}}
	analytics, err := url.Parse(strings.TrimSuffix(p.URL, basePath))
	if err != nil {
		t.Fatal(err)
	}
	routes := http.NewServeMux()
	routes.Handle(basePath+"/", httputil.NewSingleHostReverseProxy(analytics))
	routes.HandleFunc("/", p.serveVisit)
	route := func(method, path, step string, serve http.HandlerFunc) {
		routes.HandleFunc(method+" "+basePath+"/accounts/"+AccountID+"/workers/"+path, p.guard(step, serve))
	}
	route(http.MethodGet, "scripts", ListWorkers, p.serveList)
	route(http.MethodGet, "subdomain", ReadSubdomain, func(w http.ResponseWriter, _ *http.Request) { succeed(w, object{"subdomain": Subdomain}) })
	route(http.MethodPut, "scripts/{name}", Upload, p.serveUpload)
	route(http.MethodPost, "scripts/{name}/subdomain", OpenWorker, p.serveOpen)
	route(http.MethodDelete, "scripts/{name}", Delete, p.serveDelete)
	route(http.MethodPost, "workers/{name}/versions/latest-deployed/profile", Profile, p.serveProfile)
	server := httptest.NewServer(routes)
	t.Cleanup(func() {
		server.Close()
		for _, left := range p.workers {
			left.stop()
		}
	})
	p.URL = server.URL + basePath
	return p
}

// Address is where a Worker answers.
func (p *Platform) Address(name string) string {
	return strings.TrimSuffix(p.URL, basePath) + "/" + name + "." + Subdomain + ".workers.dev"
}

// AddWorker lists a Worker that has no code.
func (p *Platform) AddWorker(name string, created time.Time, tags ...string) {
	p.workersMu.Lock()
	defer p.workersMu.Unlock()
	p.workers[name] = &worker{name: name, created: created, tags: tags}
}

// Workers names those that the account has, in order.
func (p *Platform) Workers() []string {
	p.workersMu.Lock()
	defer p.workersMu.Unlock()
	return slices.Sorted(maps.Keys(p.workers))
}

// Calls counts the requests for a step so far, answered or not.
func (p *Platform) Calls(step string) int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.calls[step]
}

func (p *Platform) faultOn(step string) *Fault {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.calls[step]++
	return p.nextFault(step, "")
}

func (p *Platform) guard(step string, serve http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+Token {
			refuse(w, http.StatusUnauthorized, "Authentication error")
			return
		}
		p.workersMu.Lock()
		defer p.workersMu.Unlock()
		switch fault := p.faultOn(step); {
		case !p.allows(step, r.PathValue("name")):
			forbid(w)
		case fault == nil:
			serve(w, r)
		case fault.Message == UnknownWorker:
			refuseUnknown(w)
		default:
			if fault.WithData {
				serve(httptest.NewRecorder(), r)
			}
			fault.refuse(w)
		}
	}
}

func (p *Platform) serveList(w http.ResponseWriter, _ *http.Request) {
	listed := []object{}
	for _, each := range p.workers {
		listed = append(listed, object{"id": each.name, "tags": each.tags, "created_on": each.created})
	}
	succeed(w, listed)
}

func (p *Platform) serveOpen(w http.ResponseWriter, r *http.Request) {
	var asked struct{ Enabled bool }
	opened := p.workers[r.PathValue("name")]
	if err := json.NewDecoder(r.Body).Decode(&asked); err != nil {
		refuse(w, http.StatusBadRequest, err.Error())
	} else if opened == nil {
		refuseUnknown(w)
	} else {
		opened.open = asked.Enabled
		succeed(w, object{"enabled": asked.Enabled})
	}
}

// serveDelete takes the Worker's namespaces and analytics with it.
func (p *Platform) serveDelete(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("name")
	if p.workers[name] == nil {
		refuseUnknown(w)
		return
	}
	if r.URL.Query().Get("force") != "true" {
		refuse(w, http.StatusBadRequest, "This Worker has Durable Objects; delete it with force")
		return
	}
	p.workers[name].stop()
	delete(p.workers, name)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.namespaces = slices.DeleteFunc(p.namespaces, func(n namespace) bool { return n.Script != nil && *n.Script == name })
	for dataset, rows := range p.rows {
		p.rows[dataset] = slices.DeleteFunc(rows, func(row Row) bool { return row.ScriptName == name })
	}
}

func (p *Platform) serveVisit(w http.ResponseWriter, r *http.Request) {
	name, path, _ := strings.Cut(r.URL.Path[1:], "."+Subdomain+".workers.dev")
	p.workersMu.Lock()
	visited := p.workers[name]
	open := visited != nil && visited.open
	p.workersMu.Unlock()
	if fault := p.faultOn(Visit); fault != nil {
		fault.refuse(w)
	} else if !open {
		http.Error(w, "There is nothing here yet", http.StatusNotFound)
	} else if !p.turnsAway(w, r) {
		visited.serve(w, r, path)
	}
}

func succeed(w http.ResponseWriter, result any) {
	reply(w, http.StatusOK, object{"success": true, "errors": []object{}, "messages": []object{}, "result": result})
}

func refuseWithCode(w http.ResponseWriter, status, code int, message string) {
	reply(w, status, object{"success": false, "errors": []object{{"code": code, "message": message}}, "result": nil})
}

func refuseUnknown(w http.ResponseWriter) {
	refuseWithCode(w, http.StatusNotFound, 10007, UnknownWorker)
}
