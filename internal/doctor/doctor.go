// Package doctor checks that this machine, and the Cloudflare account in the environment, have what Roomscope needs.
// It changes and fetches nothing, and without credentials it makes no request.
package doctor

import (
	"context"
	"slices"
)

// Outcome is how a check ended.
type Outcome string

// The outcomes of a check.
const (
	Well     Outcome = "ok"
	Problem  Outcome = "problem"
	NotTried Outcome = "not tried"
)

// Check is one thing that was looked at.
type Check struct {
	Name    string  `json:"name"`
	Outcome Outcome `json:"outcome"`
	// Detail is what was found, or what is wrong and its cure. It holds no secret.
	Detail string `json:"detail,omitempty"`
}

// Examine returns the checks of this machine, and then those of the account.
func Examine(ctx context.Context) []Check {
	return slices.Concat(examineMachine(ctx), examineAccount(ctx))
}

// checked is a Problem if there is an error, and otherwise Well with what was found.
func checked(name, found string, err error) Check {
	if err != nil {
		return Check{name, Problem, err.Error()}
	}
	return Check{name, Well, found}
}
