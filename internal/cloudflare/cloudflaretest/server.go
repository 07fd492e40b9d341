// Package cloudflaretest is a stand-in for Cloudflare's API on the loopback address.
// It is as strict, and as silent, as the real one is documented or reported to be.
package cloudflaretest

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

// The only credentials that the stand-in accepts.
const (
	Token     = "stand-in-token-5ecre7"
	AccountID = "0123456789abcdef0123456789abcdef"
)

const basePath = "/client/v4"

// Server is one account. Its methods may be called while it serves.
type Server struct {
	// URL takes the place of https://api.cloudflare.com/client/v4.
	URL string

	mu         sync.Mutex
	now        func() time.Time
	namespaces []namespace
	rows       map[string][]Row
	settings   map[string]Settings
	faults     []*Fault
	queriedAt  []time.Time
	rights     Rights
	losses     losses
}

// Settings are a dataset's limits.
type Settings struct {
	Disabled                  bool
	MaxPageSize               int
	MaxDuration, NotOlderThan time.Duration
	// StatedPageSize, if set, is what the settings claim in place of MaxPageSize.
	StatedPageSize int
}

type namespace struct {
	ID        string  `json:"id"`
	Script    *string `json:"script"`
	Class     string  `json:"class"`
	UseSQLite bool    `json:"use_sqlite"`
	// Preview is all that tells a preview's namespace from its parent's.
	Preview object `json:"preview,omitempty"`
}

// New starts an empty account, which stops with the test. It has pages of 10,000 rows and keeps 31 days.
func New(t testing.TB) *Server {
	s := &Server{now: time.Now, rows: map[string][]Row{}, settings: map[string]Settings{}}
	s.losses = losses{lost: map[string]bool{}, unsampled: map[[2]string]float64{}}
	s.Limit(func(settings *Settings) {
		*settings = Settings{MaxPageSize: 10_000, MaxDuration: 31 * 24 * time.Hour, NotOlderThan: 31 * 24 * time.Hour}
	})
	routes := http.NewServeMux()
	routes.HandleFunc("POST "+basePath+"/graphql", s.serveGraphQL)
	routes.HandleFunc("GET "+basePath+"/accounts/{account}/workers/durable_objects/namespaces", s.serveNamespaces)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+Token {
			refuse(w, http.StatusUnauthorized, "Authentication error")
			return
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		routes.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	s.URL = server.URL + basePath
	return s
}

// Env returns the KEY=value pairs that point a child process at the stand-in.
func (s *Server) Env() []string {
	return []string{
		"CLOUDFLARE_API_TOKEN=" + Token, "CLOUDFLARE_ACCOUNT_ID=" + AccountID,
		"CLOUDFLARE_API_BASE_URL=" + s.URL, "CLOUDFLARE_BASE_URL=" + s.URL,
	}
}

// Setenv points this process at the stand-in until the test ends.
func (s *Server) Setenv(t testing.TB) {
	for _, pair := range s.Env() {
		key, value, _ := strings.Cut(pair, "=")
		t.Setenv(key, value)
	}
}

// SetClock replaces the clock by which rows appear and expire, and the rate limit is kept.
func (s *Server) SetClock(now func() time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.now = now
}

// Limit changes the settings of the datasets named, or of all.
func (s *Server) Limit(change func(*Settings), datasets ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(datasets) == 0 {
		datasets = append([]string{Periodic, Invocations, SQLStorage, KVStorage, Workers}, ProductDatasets...)
	}
	for _, dataset := range datasets {
		settings := s.settings[dataset]
		change(&settings)
		s.settings[dataset] = settings
	}
}

// Queries counts the GraphQL queries so far, answered or not.
func (s *Server) Queries() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.queriedAt)
}

func (s *Server) serveNamespaces(w http.ResponseWriter, r *http.Request) {
	if r.PathValue("account") != AccountID {
		refuse(w, http.StatusForbidden, "Could not route to "+r.URL.Path+", perhaps your object identifier is invalid?")
		return
	}
	if s.rights.Workers == NoRole {
		forbid(w)
		return
	}
	if fault := s.nextFault(Namespaces, ""); fault != nil {
		fault.refuse(w)
		return
	}
	page, _ := strconv.Atoi(r.URL.Query().Get("page"))
	// Small pages, whatever is asked for, catch a client that takes a short page for the last.
	const perPage = 20
	first := min((max(page, 1)-1)*perPage, len(s.namespaces))
	listed := append([]namespace{}, s.namespaces[first:min(first+perPage, len(s.namespaces))]...)
	reply(w, http.StatusOK, object{
		"success": true, "errors": []object{}, "result": listed,
		"result_info": object{"page": max(page, 1), "per_page": perPage, "count": len(listed), "total_count": len(s.namespaces)},
	})
}

type object = map[string]any

func refuse(w http.ResponseWriter, status int, message string) {
	reply(w, status, object{"success": false, "errors": []object{{"code": 10000, "message": message}}, "result": nil})
}

func reply(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	// A client that has gone away is not the stand-in's concern.
	_ = json.NewEncoder(w).Encode(body)
}
