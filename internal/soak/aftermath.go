package soak

import (
	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/meter"
	"github.com/roomscope/roomscope/internal/runner"
)

// aftermath holds, by object id, the finished rooms that an alarm may still wake.
type aftermath map[string]leftover

type leftover struct {
	room  string
	usage estimator.Usage
}

// remember drops a finished room from the meter, so that memory does not grow, unless it may wake again.
func (s *soaking) remember(room string, vigil *runner.Vigil) {
	if vigil == nil {
		return
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.aftermath == nil {
		s.aftermath = aftermath{}
	}
	for _, object := range vigil.Objects {
		if object.AlarmAt.IsZero() || object.Awake {
			s.trial.Site.Meter.Forget(object.Class, object.ID)
		} else {
			s.aftermath[object.ID] = leftover{room, object.Usage}
		}
	}
}

// sweep catches a room that slept when its players left, and that an alarm then woke for good.
func (s *soaking) sweep() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if len(s.aftermath) == 0 {
		return
	}
	for _, object := range s.trial.Site.Meter.Latest().Objects {
		left, known := s.aftermath[object.ID]
		alone := object.Usage.Minus(left.usage)
		leaked := object.Awake && alone.AwakeSeconds > s.SlackSeconds
		if !known || !leaked && (object.Awake || !object.AlarmAt.IsZero()) {
			continue
		}
		if leaked {
			vigil := &runner.Vigil{Objects: []meter.Object{object}, Alone: []estimator.Usage{alone}, Watched: runner.Seconds(alone.AwakeSeconds)}
			s.trial.JudgeAlone(vigil, left.room, "an alarm woke it with nobody connected", runner.Seconds(s.SlackSeconds))
		}
		delete(s.aftermath, object.ID)
		s.trial.Site.Meter.Forget(object.Class, object.ID)
	}
}
