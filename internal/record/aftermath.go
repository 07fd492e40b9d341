package record

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/target/meter"
	"github.com/roomscope/roomscope/runs"
)

const (
	// alarmWatch bounds the wait for alarms at the end of a trial. It fits two of a loop that comes every 5 s.
	alarmWatch = 12 * time.Second
	// An alarm that is further off than cleanUpAfter is taken for a clean-up.
	cleanUpAfter = 30 * time.Minute
)

// Aftermath follows the objects of finished rooms for as long as an alarm may wake them, and
// drops the rest from the meter, so that memory does not grow. It asks them nothing.
type Aftermath struct {
	trial   *Trial
	allowed time.Duration

	mutex sync.Mutex
	// left is by object id.
	left map[string]leftover
	// stopping holds the classes whose alarm was seen to come with nobody connected, and to set no other.
	stopping map[string]bool
}

// leftover is an object as it was when its vigil ended.
type leftover struct {
	room  string
	usage estimator.Usage
	at    time.Time
	// reported is set once it has its finding.
	reported bool
	// lastAlarm is set if its alarm is known to be the last.
	lastAlarm bool
}

// NewAftermath takes how long a room may stay awake with nobody connected.
func (t *Trial) NewAftermath(allowed time.Duration) *Aftermath {
	return &Aftermath{trial: t, allowed: allowed, left: map[string]leftover{}, stopping: map[string]bool{}}
}

// Judge judges a vigil, which may be nil, and goes on following its objects. how says how the players left.
func (a *Aftermath) Judge(vigil *Vigil, room, how string, allowed time.Duration) {
	if vigil == nil || len(vigil.Objects) == 0 {
		return
	}
	a.trial.Checked(awakeAlone)
	a.mutex.Lock()
	defer a.mutex.Unlock()
	for i, object := range vigil.Objects {
		stay := stay{object, vigil.Alone[i], vigil.Watched, vigil.Ended}
		left := leftover{room: room, usage: object.Usage, at: vigil.Ended, reported: stay.tooLong(allowed), lastAlarm: vigil.LastAlarm}
		if left.reported {
			a.trial.reportAlone(stay, room, how, allowed)
		}
		a.follow(stay, left)
	}
}

func (a *Aftermath) follow(stay stay, left leftover) {
	if stay.alone.Alarms > 0 && !stay.mayGoOn() {
		a.stopping[stay.Class] = true
	}
	if a.left[stay.ID] = left; !stay.Awake && stay.AlarmAt.IsZero() {
		delete(a.left, stay.ID)
		a.trial.Site.Meter.Forget(stay.Class, stay.ID)
	}
}

// Sweep catches a room that slept when its players left, and that an alarm then woke for good, or again and again.
func (a *Aftermath) Sweep() { a.sweep() }

// sweep returns the objects that may yet turn out either way.
func (a *Aftermath) sweep() (undecided []stay) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if len(a.left) == 0 {
		return nil
	}
	reading := a.trial.Site.Meter.Latest()
	for _, object := range reading.Objects {
		left, known := a.left[object.ID]
		if !known {
			continue
		}
		stay := stay{object, object.Usage.Minus(left.usage), reading.At.Sub(left.at), reading.At}
		// An object that rooms share has reason to keep its alarm while they use it.
		visited := stay.alone.MessagesIn > 0 || stay.alone.Requests > stay.alone.Alarms
		switch {
		case left.reported:
		case object.Awake && stay.alone.AwakeSeconds > a.allowed.Seconds():
			left.reported = true
			a.trial.reportAlone(stay, left.room, "an alarm woke it with nobody connected", a.allowed)
		case stay.looping() && !visited:
			left.reported = true
			a.trial.reportAlone(stay, left.room, "it went to sleep with nobody connected", a.allowed)
		case stay.mayGoOn() && (!left.lastAlarm || stay.alone.Alarms > 0):
			undecided = append(undecided, stay)
		}
		a.follow(stay, left)
	}
	return undecided
}

// Finish is for when every player has left. It judges the objects that no room
// claimed, such as a lobby, and then waits for the alarms that are due soon.
func (a *Aftermath) Finish(ctx context.Context) {
	if a.trial.Site.Meter == nil {
		return
	}
	if reading, _ := a.trial.ReadMeter(); slices.ContainsFunc(reading.Objects, a.isUnclaimed) {
		if vigil := a.trial.WatchAlone(ctx, a.isUnclaimed, a.allowed); ctx.Err() == nil {
			a.Judge(vigil, "", "the last player left", a.allowed)
		}
	}
	undecided := a.sweep()
	// A search plays many rooms, and is not about this.
	if !a.trial.Spec.Probe {
		undecided = a.awaitAlarms(ctx, undecided)
	}
	a.doubt(undecided)
}

func (a *Aftermath) isUnclaimed(object meter.Object) bool {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	_, known := a.left[object.ID]
	return !known
}

func (a *Aftermath) awaitAlarms(ctx context.Context, undecided []stay) []stay {
	horizon := time.Now().Add(alarmWatch)
	// The last alarm may wake its object for good, which takes time to tell.
	ctx, cancel := context.WithDeadline(ctx, horizon.Add(a.allowed+watchMargin))
	defer cancel()
	inSight := func(stay stay) bool { return stay.Awake || stay.AlarmAt.Before(horizon) }
	if slices.ContainsFunc(undecided, inSight) {
		a.trial.Say("waiting to see whether the alarms stop")
	}
	for slices.ContainsFunc(undecided, inSight) && Sleep(ctx, lookEvery) {
		undecided = a.sweep()
	}
	return undecided
}

// doubt takes back a clear check if an object may still run on. One whose alarm has yet to come is taken to be like others of its class.
func (a *Aftermath) doubt(undecided []stay) {
	a.mutex.Lock()
	undecided = slices.DeleteFunc(undecided, func(stay stay) bool { return a.stopping[stay.Class] && stay.alone.Alarms == 0 })
	a.mutex.Unlock()
	doubted := false
	a.trial.Update(func(result *runs.Result) {
		if doubted = len(undecided) > 0 && result.Checks[awakeAlone] == runs.Clear; doubted {
			result.Checks[awakeAlone] = runs.NotChecked
		}
	})
	if doubted && !a.trial.Spec.Probe {
		a.trial.Say("%s is not checked: the alarm of %s was not seen to stop; a longer soak or linger would tell",
			awakeAlone, format.Plural(len(undecided), "object"))
	}
}
