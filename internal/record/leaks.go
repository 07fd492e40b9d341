package record

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/judge"
	"github.com/roomscope/roomscope/internal/target/meter"
)

// leakCheck keeps the objects of finished rooms that are still awake or have an alarm, for the fast clock to follow
// once the play is over. It drops the rest from the meter, so that memory does not grow.
type leakCheck struct {
	trial *Trial

	mutex sync.Mutex
	// followed is by object id.
	followed map[string]followed
	// interrupted holds the classes of which a restart ended an object that was still awake.
	interrupted map[string]bool
	haunted     judge.Haunted
}

// followed is an object as it was when its room had been watched.
type followed struct {
	class, room string
	usage       estimator.Usage
	at          time.Time
	awake       bool
	// settled is set once it has its finding, or is excused.
	settled bool
}

// check holds objects whose players have just left to the linger, if that binds them, and goes on following them.
func (c *leakCheck) check(stays []judge.Stay, departure Departure) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, stay := range stays {
		if !c.trial.Spec.LingerIsUsual && c.haunted.Holds(stay.Room, stay.AwakeBecause) {
			c.follow(stay, followed{room: stay.Room, usage: stay.Usage, at: stay.Ended, settled: true})
			continue
		}
		judgement := judge.Judgement{Checked: []*finding.Kind{finding.AwakeAlone}}
		if !c.trial.Spec.LingerIsUsual {
			judgement = judge.AfterLeaving(stay, departure.How, c.trial.recorder.Prices)
		}
		c.trial.keep(judgement)
		c.follow(stay, followed{room: stay.Room, usage: stay.Usage, at: stay.Ended, settled: len(judgement.Findings) > 0})
	}
}

// noteGhosts is for a room that has closed sockets whose clients have not answered.
func (c *leakCheck) noteGhosts(room string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.haunted[room] = true
}

// excuse keeps objects out of the check, since what keeps them awake is not the game's doing.
func (c *leakCheck) excuse(stays []judge.Stay) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, stay := range stays {
		c.follow(stay, followed{room: stay.Room, usage: stay.Usage, at: stay.Ended, settled: true})
	}
}

func (c *leakCheck) follow(stay judge.Stay, object followed) {
	if stay.Awake || !stay.AlarmAt.IsZero() {
		object.class = stay.Class
		object.awake = stay.Awake
		c.followed[stay.ID] = object
		return
	}
	delete(c.followed, stay.ID)
	c.trial.Site.Meter().Forget(stay.ID)
}

// sweep looks at the followed objects again.
func (c *leakCheck) sweep() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	objects, now := c.trial.Site.Meter().Objects(slices.Collect(maps.Keys(c.followed)))
	for _, object := range objects {
		was := c.followed[object.ID]
		stay := c.stayOf(object, now)
		if !was.settled && !c.trial.Spec.LingerIsUsual && stay.Awake {
			judgement := judge.AfterSleeping(stay, c.trial.recorder.Prices)
			c.trial.keep(judgement)
			was.settled = len(judgement.Findings) > 0
		}
		c.follow(stay, was)
	}
}

// stayOf returns what a followed object has done since its room was watched.
func (c *leakCheck) stayOf(object meter.Object, now time.Time) judge.Stay {
	was := c.followed[object.ID]
	return judge.Stay{
		Object: object, Room: was.room, Alone: object.Usage.Minus(was.usage),
		Watched: now.Sub(was.at), Ended: now, Linger: c.trial.Spec.Linger,
		Delay: c.trial.Site.Meter().Delay(was.at),
	}
}

// ExpectRestart is for just before the site is restarted, which ends the timers of the rooms that have been left.
func (t *Trial) ExpectRestart() {
	t.leaks.mutex.Lock()
	defer t.leaks.mutex.Unlock()
	for _, object := range t.leaks.followed {
		if object.awake && !object.settled {
			t.leaks.interrupted[object.class] = true
		}
	}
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

// CheckTheRest is for when the last player has left. It checks the objects that no room claimed, such as a lobby.
// With occupied, it also checks whether those objects hibernate.
func (t *Trial) CheckTheRest(ctx context.Context, occupied []meter.Object) {
	// The last rooms are watched meanwhile, so which objects are theirs is known only afterwards.
	stays := t.watchAlone(ctx, t.leaks.unfollowed, "", t.Spec.Linger)
	t.finishing.Wait()
	if ctx.Err() != nil {
		return
	}
	unclaimed := map[string]bool{}
	for _, id := range t.leaks.unfollowed() {
		unclaimed[id] = true
	}
	stays = slices.DeleteFunc(stays, func(stay judge.Stay) bool { return !unclaimed[stay.ID] })
	occupied = slices.DeleteFunc(occupied, func(object meter.Object) bool { return !unclaimed[object.ID] })
	for _, stay := range stays {
		t.unclaimed[stay.Class]++
	}
	t.leaks.check(stays, Departure{How: "the last player left"})
	t.checkHibernation(occupied, "", t.lastPlayed)
}
