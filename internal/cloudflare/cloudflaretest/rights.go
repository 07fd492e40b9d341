package cloudflaretest

import "net/http"

// Role is what a token may do to Workers. Each may do less than the one before.
type Role int

// The roles of Cloudflare's documentation.
const (
	Admin Role = iota
	// Editor may change a Worker, but can neither create nor delete one.
	Editor
	ContentReadOnly
	NoRole
)

// Rights are those of the token and its account. The zero value allows everything.
type Rights struct {
	Workers Role
	// NoAnalytics is a token without Account Analytics: Read.
	NoAnalytics bool
	// NoProfiling is an account for which Cloudflare has not enabled profiling.
	NoProfiling bool
}

// Grant replaces the token's rights.
func (s *Server) Grant(rights Rights) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.rights = rights
}

// allows reports whether the token may take a step on the Worker with that name. The caller holds workersMu.
func (p *Platform) allows(step, name string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	needed := ContentReadOnly
	switch {
	case step == Profile && p.rights.NoProfiling:
		return false
	case step == Delete, step == Upload && p.workers[name] == nil:
		needed = Admin
	case step == Upload, step == OpenWorker:
		needed = Editor
	}
	return p.rights.Workers <= needed
}

// forbid does not say which right is missing, as Cloudflare does not.
func forbid(w http.ResponseWriter) { refuse(w, http.StatusForbidden, "Authentication error") }
