package benchplay

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/protocol/tickflare"
	"github.com/roomscope/roomscope/internal/protocol/tickflare/tickplay"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/internal/swarm/clock"
)

// viewAudit compares a witness's patched view with a fresh joiner's at the same seq.
type viewAudit struct {
	room    *room
	witness *tickplay.Client
	// views holds the witness's state at each seq, while an audit is on. It lives on the room's loop.
	views map[uint64]string
}

func (a *viewAudit) watch(witness *tickplay.Client) {
	a.witness = witness
	witness.Listeners = append(witness.Listeners, func(*swarm.Player, *tickflare.Frame, bool) { a.keepView() })
}

func (a *viewAudit) keepView() {
	if a.views != nil {
		a.views[a.witness.View.Seq()] = canonical(a.witness.View)
	}
}

// canonical is the same for equal states, because encoding/json sorts keys.
func canonical(view *tickflare.View) string {
	text, _ := json.Marshal(view.State())
	return string(text)
}

// compare reports whether the two views could be compared.
func (a *viewAudit) compare(ctx context.Context, room *swarm.Room) bool {
	// A welcome may be of a seq that no patch was sent for, so it can take more than one.
	const tries, catchUp = 3, 300 * time.Millisecond
	room.Do(func([]*swarm.Player) {
		a.views = map[uint64]string{}
		a.keepView()
	})
	defer room.Do(func([]*swarm.Player) { a.views = nil })
	for range tries {
		seq, fresh, joined := a.visit(ctx)
		if !joined || !clock.Sleep(ctx, catchUp) {
			return false
		}
		var compared bool
		room.Do(func(players []*swarm.Player) {
			var patched string
			patched, compared = a.views[seq]
			if compared && patched != fresh {
				players[0].Flag(finding.StateDiverged, fmt.Sprintf("held %s at seq %d, where a fresh joiner was sent %s",
					firstDifference(patched, fresh), seq, firstDifference(fresh, patched)))
			}
		})
		if compared {
			return true
		}
	}
	return false
}

// visit joins the room for as long as it takes to be welcomed.
func (a *viewAudit) visit(ctx context.Context) (seq uint64, state string, joined bool) {
	visitor := &tickplay.Client{View: &tickflare.View{}}
	visitor.Listeners = []tickplay.Listener{func(_ *swarm.Player, frame *tickflare.Frame, _ bool) {
		if frame.Kind == tickflare.Welcome {
			seq, state, joined = frame.Seq, canonical(visitor.View), true
		}
	}}
	seat := a.room.seatOf(a.room.order.Players, &swarm.Role{Uncounted: true}, ordinary, visitor)
	room := a.room.order.Swarm.Open(swarm.RoomSpec{Name: a.room.order.Name, Seats: []swarm.Seat{seat}})
	room.Join(ctx)
	room.Finish()
	return seq, state, joined
}

// firstDifference shows text around the first byte in which it differs from other.
func firstDifference(text, other string) string {
	const around = 20
	at := 0
	for at < min(len(text), len(other)) && text[at] == other[at] {
		at++
	}
	return "…" + text[max(0, at-around):min(len(text), at+around)] + "…"
}
