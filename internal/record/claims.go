package record

import "github.com/roomscope/roomscope/internal/target/claims"

// claims settles which room an object belongs to. A local trial has a fresh runtime, and so only its own objects,
// while a deployed Worker's analytics hold those of the whole run.
func (t *Trial) claims() *claims.Registry {
	if t.recorder.Target.CountsLater() {
		return &t.recorder.deployedClaims
	}
	return &t.localClaims
}

// releaseClaims is for a room that has been saved. One that the analytics have yet to count keeps its claims.
func (t *Trial) releaseClaims(room *claims.Set) {
	if !t.recorder.Target.CountsLater() {
		t.localClaims.Leave(room)
	}
}
