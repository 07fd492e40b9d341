package job

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestARoomThatNeverFillsMakesWay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		narrow := make(door, 1)
		began := time.Now()
		narrow.enter(t.Context())()
		late := narrow.enter(t.Context())
		defer narrow.enter(t.Context())()
		late()
		if waited := time.Since(began); waited != longestTurn || len(narrow) != 1 {
			t.Errorf("waited %s, and %d turns are held", waited, len(narrow))
		}
	})
}
