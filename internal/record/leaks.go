package record

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/judge"
	"github.com/roomscope/roomscope/internal/swarm/clock"
	"github.com/roomscope/roomscope/internal/target/meter"
)

// alarmWatch bounds the wait for alarms at the end of a trial. It fits two of a loop that comes every 5 s.
const alarmWatch = 12 * time.Second

// leakCheck follows the objects of finished rooms for as long as an alarm may wake them.
// It drops the rest from the meter, so that memory does not grow.
type leakCheck struct {
	trial *Trial

	mutex sync.Mutex
	// followed is by object id.
	followed map[string]followed
	// stopping holds the classes whose alarm was seen to come with nobody connected, and to set no other.
	stopping map[string]bool
}

// followed is an object as it was when its room had been watched.
type followed struct {
	room  string
	usage estimator.Usage
	at    time.Time
	// reported is set once it has its finding.
	reported bool
	// lastAlarm is set if its alarm is known to be the last.
	lastAlarm bool
}

// check has objects judged whose players have just left, and goes on following them.
func (c *leakCheck) check(stays []judge.Stay, departure Departure) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, stay := range stays {
		judgement := judge.AfterLeaving(stay, departure.How, c.trial.recorder.Prices)
		c.trial.keep(judgement)
		c.follow(stay, followed{
			room: stay.Room, usage: stay.Usage, at: stay.Ended,
			reported: len(judgement.Findings) > 0, lastAlarm: departure.LastAlarm,
		})
	}
}

// excuse keeps objects out of the check, since what keeps them awake is not the game's doing.
func (c *leakCheck) excuse(stays []judge.Stay) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, stay := range stays {
		c.follow(stay, followed{room: stay.Room, usage: stay.Usage, at: stay.Ended, reported: true})
	}
}

func (c *leakCheck) follow(stay judge.Stay, object followed) {
	if stay.Alone.Alarms > 0 && !stay.MayGoOn() {
		c.stopping[stay.Class] = true
	}
	if stay.Awake || !stay.AlarmAt.IsZero() {
		c.followed[stay.ID] = object
		return
	}
	delete(c.followed, stay.ID)
	c.trial.Site.Meter().Forget(stay.ID)
}

// sweep looks at the followed objects again, and returns those that may yet turn out either way.
func (c *leakCheck) sweep() (undecided []judge.Stay) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	objects, now := c.trial.Site.Meter().Objects(slices.Collect(maps.Keys(c.followed)))
	for _, object := range objects {
		was := c.followed[object.ID]
		stay := judge.Stay{
			Object: object, Room: was.room, Alone: object.Usage.Minus(was.usage),
			Watched: now.Sub(was.at), Ended: now, Linger: c.trial.Spec.Linger,
			Delay: c.trial.Site.Meter().Delay(was.at),
		}
		if !was.reported {
			judgement := judge.AfterSleeping(stay, c.trial.recorder.Prices)
			c.trial.keep(judgement)
			was.reported = len(judgement.Findings) > 0
		}
		if !was.reported && stay.MayGoOn() && (!was.lastAlarm || stay.Alone.Alarms > 0) {
			undecided = append(undecided, stay)
		}
		c.follow(stay, was)
	}
	return undecided
}

// unfollowed returns the ids of the objects that no finished room has claimed.
func (c *leakCheck) unfollowed() (ids []string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, object := range c.trial.Site.Meter().Latest().Objects {
		if _, known := c.followed[object.ID]; !known {
			ids = append(ids, object.ID)
		}
	}
	return ids
}

// Occupied returns every object as it is now, for CheckTheRest. Call it while the players are still connected.
func (t *Trial) Occupied() []meter.Object {
	if t.drainMeter() != nil {
		return nil
	}
	return t.Site.Meter().Latest().Objects
}

// CheckTheRest is for when the last player has left. It checks the objects that no room claimed, such as a lobby, and
// then waits for the alarms that are due soon. With occupied, it also checks whether those objects hibernate.
func (t *Trial) CheckTheRest(ctx context.Context, occupied []meter.Object) {
	// The last rooms are watched meanwhile, so which objects are theirs is known only afterwards.
	stays := t.watchAlone(ctx, t.leaks.unfollowed, "", t.Spec.Linger)
	t.finishing.Wait()
	if ctx.Err() == nil {
		unclaimed := map[string]bool{}
		for _, id := range t.leaks.unfollowed() {
			unclaimed[id] = true
		}
		stays = slices.DeleteFunc(stays, func(stay judge.Stay) bool { return !unclaimed[stay.ID] })
		occupied = slices.DeleteFunc(occupied, func(object meter.Object) bool { return !unclaimed[object.ID] })
		t.leaks.check(stays, Departure{How: "the last player left"})
		t.checkHibernation(occupied, "", t.lastPlayed)
	}
	undecided := t.leaks.sweep()
	// A search plays many rooms, and is not about this.
	if !t.Spec.Probe {
		undecided = t.leaks.awaitAlarms(ctx, undecided)
	}
	t.leaks.giveUpOn(undecided)
}

func (c *leakCheck) awaitAlarms(ctx context.Context, undecided []judge.Stay) []judge.Stay {
	horizon := time.Now().Add(alarmWatch)
	// The last alarm may wake its object for good, which takes time to tell.
	ctx, cancel := context.WithDeadline(ctx, horizon.Add(c.trial.Spec.Linger+watchMargin))
	defer cancel()
	inSight := func(stay judge.Stay) bool { return stay.Awake || stay.AlarmAt.Before(horizon) }
	if slices.ContainsFunc(undecided, inSight) {
		c.trial.Say("waiting to see whether the alarms stop")
	}
	for slices.ContainsFunc(undecided, inSight) && clock.Sleep(ctx, lookEvery) {
		undecided = c.sweep()
	}
	return undecided
}

// giveUpOn takes back a clear check if an object may still run on.
// One whose alarm has yet to come is taken to be like others of its class.
func (c *leakCheck) giveUpOn(undecided []judge.Stay) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	undecided = slices.DeleteFunc(undecided, func(stay judge.Stay) bool {
		return c.stopping[stay.Class] && stay.Alone.Alarms == 0
	})
	if len(undecided) > 0 && c.trial.uncheck(finding.AwakeAlone) && !c.trial.Spec.Probe {
		c.trial.Say("%s is not checked: the alarm of %s was not seen to stop; a longer soak or linger would tell",
			finding.AwakeAlone.Code, format.Plural(len(undecided), "object"))
	}
}
