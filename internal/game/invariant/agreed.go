package invariant

import (
	"fmt"
	"hash/maphash"
	"maps"
	"slices"
	"time"

	"github.com/roomscope/roomscope/internal/swarm/netloop"
)

const (
	// atRest is how long no player's value must have changed for a difference to be final.
	atRest = 2 * time.Second
	// fewestChanges tells a value that keeps moving from two last updates that crossed.
	fewestChanges = 3
)

// agreed compares the last values of the players who are there at the end.
type agreed struct {
	*check
	views map[string]map[*player]*view
	// ending is set once play is over, and done once the ruling stands, since the players' leaving changes things.
	ending, done bool
}

// view is the last value that one player heard at one path.
type view struct {
	witness
	path      string
	raw       []byte
	changedAt netloop.Instant
	// behind is set if the player polls, and this value did not come with the end of the match.
	behind bool
	// sum is the hash of the value, or 0 until it is needed.
	sum uint64
	// passed holds the hashes of the values that it has taken on since play ended.
	passed map[uint64]bool
}

var hashSeed = maphash.MakeSeed()

func (v *view) hash() uint64 {
	if v.sum == 0 {
		v.sum = maphash.String(hashSeed, canonical(v.raw))
	}
	return v.sum
}

func (c *agreed) read(r reading) string {
	if c.done {
		return ""
	}
	if c.views[r.key] == nil {
		if len(c.views) >= mostPaths {
			return ""
		}
		c.views[r.key] = map[*player]*view{}
	}
	v := c.views[r.key][r.player]
	if v == nil {
		v = &view{path: r.path, passed: map[uint64]bool{}}
		c.views[r.key][r.player] = v
	}
	v.witness = c.witnessOf(r)
	v.behind = r.polled && !r.sawEnd
	if string(v.raw) != r.value.Raw {
		v.raw = append(v.raw[:0], r.value.Raw...)
		v.changedAt = r.at
		v.sum = 0
		if c.ending {
			v.passed[v.hash()] = true
		}
	}
	return ""
}

// disconnected forgets what the player knew, unless that was the match's end: it misses what comes while it is away.
func (c *agreed) disconnected(p *player) {
	if !p.sawEnd {
		for _, views := range c.views {
			delete(views, p)
		}
	}
}

func (c *agreed) settle(now netloop.Instant, last bool) bool {
	if c.done || len(c.views) == 0 {
		return true
	}
	c.ending = true
	var compared, unsure, behind bool
	for _, key := range slices.Sorted(maps.Keys(c.views)) {
		views := finalViews(c.views[key])
		if len(views) < 2 {
			continue
		}
		compared = true
		if differing(views) == nil || movesTogether(views) {
			continue
		}
		if views = slices.DeleteFunc(views, func(v *view) bool { return v.behind }); differing(views) == nil {
			behind = true
			continue
		}
		if !last {
			return false
		}
		views = slices.DeleteFunc(views, func(v *view) bool { return v.slow && !v.sawEnd })
		moving := slices.ContainsFunc(views, func(v *view) bool { return now.Sub(v.changedAt) < atRest })
		if other := differing(views); other != nil && !moving {
			c.disagree(views, other)
			return true
		}
		unsure = true
	}
	c.done = true
	switch {
	case !compared:
		c.notChecked("no two players who were there at the end had heard a value at the same path")
	case behind:
		c.notChecked("players with no socket last asked at different times, and had heard different values")
	case unsure:
		c.notChecked("the value was still changing at the end, or may have been on its way over a slow link")
	default:
		c.held()
	}
	return true
}

// finalViews lists views in the players' order. Where some have heard the match end, the rest may be behind.
func finalViews(byPlayer map[*player]*view) []*view {
	views := slices.SortedFunc(maps.Values(byPlayer), func(a, b *view) int { return a.index - b.index })
	if slices.ContainsFunc(views, func(v *view) bool { return v.sawEnd }) {
		return slices.DeleteFunc(views, func(v *view) bool { return !v.sawEnd })
	}
	return views
}

// differing returns a view whose value is not that of the first, or nil.
func differing(views []*view) *view {
	for _, v := range views {
		if !slices.Equal(v.raw, views[0].raw) && v.hash() != views[0].hash() {
			return v
		}
	}
	return nil
}

// movesTogether reports whether a value that never rests, such as a ticking room's, has been the same for everyone.
func movesTogether(views []*view) bool {
	for sum := range views[0].passed {
		if !slices.ContainsFunc(views, func(v *view) bool { return len(v.passed) < fewestChanges || !v.passed[sum] }) {
			return true
		}
	}
	return false
}

func (c *agreed) disagree(views []*view, other *view) {
	first := views[0]
	evidence := fmt.Sprintf("%s ended with %s as %s, and %s with %s",
		first.id, first.path, c.shown(string(first.raw)), other.id, c.shown(string(other.raw)))
	c.broken(max(first.changedAt, other.changedAt), evidence, first.witness, other.witness)
}
