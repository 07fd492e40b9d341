package cloudflaretest

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"
)

// The errors of the GraphQL API, for a Fault's Message.
const (
	TooOld          = "cannot request data older than 2678400s"
	RangeTooLarge   = "query time range is too large"
	RangeTooWide    = "account " + AccountID + " cannot request a time range wider than 1d"
	BudgetDepleted  = "rate limiter budget depleted, try again after 5 minutes"
	TooManyNodes    = "query has too many nodes"
	TooCostly       = "query consumed excessive resources"
	UnableToExecute = "unable to execute query, please try again later"
	TooManyQueries  = "too many queries in progress, please try again later"
	InternalError   = "Internal server error"
	NotAuthorized   = "not authorized for that account"
	NoAccess        = "account " + AccountID + " does not have access to the path"
	UnknownName     = `unknown field "name"`
)

// Namespaces is the REST listing, as the target of a Fault.
const Namespaces = "namespaces"

// Fault is an error to play.
type Fault struct {
	// On is Namespaces, or text that a GraphQL query must hold, such as a dataset. Empty matches every query.
	On string
	// After is how many matching requests pass first, and Times how many then fail; 0 is all.
	After, Times int
	Message      string
	// Status is 200 unless set.
	Status            int
	RetryAfterSeconds int
	// WithData sends the first half of the rows beside the error.
	WithData bool
	// NoAccounts answers with no error and no account.
	NoAccounts bool

	matched int
}

// Play adds a fault.
func (s *Server) Play(fault Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = append(s.faults, &fault)
}

// nextFault takes either a REST target or a query.
func (s *Server) nextFault(target, query string) *Fault {
	for _, fault := range s.faults {
		if target != "" && fault.On != target || target == "" && !strings.Contains(query, fault.On) {
			continue
		}
		fault.matched++
		if fault.matched > fault.After && (fault.Times == 0 || fault.matched <= fault.After+fault.Times) {
			return fault
		}
	}
	return nil
}

func (f *Fault) refuse(w http.ResponseWriter) {
	if f.RetryAfterSeconds > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(f.RetryAfterSeconds))
	}
	refuse(w, cmp.Or(f.Status, http.StatusOK), f.Message)
}
