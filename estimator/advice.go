package estimator

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// advice collects changes to a ledger, by what each says to do.
type advice struct {
	ledger
	changes map[string]ledger
}

// offer adds a change to the items for which applies holds. It does nothing if that advice has been given.
func (a advice) offer(name string, applies func(item) bool, change func(*item)) {
	if _, given := a.changes[name]; given {
		return
	}
	a.changes[name] = a.changed(func(i *item) {
		if applies(*i) {
			change(i)
		}
	})
}

func halve(i *item) { i.scale(0.5) }

func remove(i *item) { i.scale(0) }

// wholeLevers prices each change that the lines suggest, and returns those that save the most.
func (p Prices) wholeLevers(l ledger, players, perDay float64) (levers []Lever) {
	a := advice{l, map[string]ledger{}}
	a.onMessages()
	a.onPolls(players)
	a.onStayingAwake(players)
	for _, i := range l.items {
		a.onLine(i)
		a.onWhatFollows(i)
	}
	a.offer("Keep a tenth as many logs, with head_sampling_rate",
		func(i item) bool { return i.Quantity == "logEvents" }, func(i *item) { i.scale(0.1) })

	bill := func(l ledger, in month) float64 { return p.Bill(l.usageIn(in)(perDay)).UnroundedUSD }
	first := bill(l, firstMonth)
	twelfth := bill(l, twelfthMonth)
	worthSaying := func(bill float64) float64 { return max(leastSaving, bill/500) }
	for name, changed := range a.changes {
		lever := Lever{
			Change:          name,
			SavesUSD:        tidy(first - bill(changed, firstMonth)),
			TwelfthMonthUSD: tidy(twelfth - bill(changed, twelfthMonth)),
		}
		if lever.SavesUSD >= worthSaying(first) || lever.TwelfthMonthUSD >= worthSaying(twelfth) {
			levers = append(levers, lever)
		}
	}
	slices.SortFunc(levers, func(a, b Lever) int {
		return cmp.Or(cmp.Compare(b.SavesUSD, a.SavesUSD), cmp.Compare(b.TwelfthMonthUSD, a.TwelfthMonthUSD),
			cmp.Compare(a.Change, b.Change))
	})
	const most = 8
	return levers[:min(most, len(levers))]
}

var keepalive = regexp.MustCompile(`(?i)(\b|_)(ping|pong|keep[-_]?alive|heartbeat|hb)(\b|_)`)

func (a advice) onMessages() {
	a.offer("Send half as many messages", func(i item) bool { return i.Driver == ByMessages }, func(i *item) {
		i.scalePlay(i.halved)
		if i.stored() {
			i.scaleAfter(i.halved)
		}
	})
	for _, ping := range a.items {
		if ping.Quantity == "messagesIn" && keepalive.MatchString(ping.Cause) {
			a.offer(fmt.Sprintf("Answer %s with an auto-response: ctx.setWebSocketAutoResponse()", ping.Cause),
				func(i item) bool { return i.Cause == ping.Cause }, remove)
		}
	}
}

// onPolls advises on each route that a player asks for again and again.
func (a advice) onPolls(players float64) {
	const fewestEach = 30
	for _, poll := range a.items {
		isRoute := poll.Quantity == "workerRequests" && poll.Driver == "" && strings.HasPrefix(poll.Cause, "GET ")
		if isRoute && poll.play >= fewestEach*players {
			a.offer("Poll "+poll.Cause+" half as often", func(i item) bool { return i.Cause == poll.Cause && !i.stored() },
				func(i *item) { i.scalePlay(0.5) })
		}
	}
}

const fillRoomsWith = "Fill rooms with "

func fillRooms(players float64) string {
	return fmt.Sprintf(fillRoomsWith+"%.3g players, if the game can seat them, in half as many matches", 2*players)
}

// Players is how many a room must hold for the lever to be pulled, or 0 if it asks for no fuller rooms.
func (l Lever) Players() (players float64) {
	_, _ = fmt.Sscanf(l.Change, fillRoomsWith+"%g", &players) // Any other lever leaves it 0.
	return players
}

// wakefulness is how one class's own objects spend a match.
type wakefulness struct {
	awake, events float64
	// holder is what keeps them awake the longest.
	holder item
}

func (a advice) wakefulnessOf(class string) (w wakefulness) {
	for _, i := range a.items {
		if i.Class != class || i.Shared != "" {
			continue
		}
		switch i.Quantity {
		case "messagesIn", "requests":
			w.events += i.play
		case "awakeSeconds":
			w.awake += i.play
			if i.play > w.holder.play {
				w.holder = i
			}
		}
	}
	return w
}

// onStayingAwake advises on the classes whose objects are awake for most of a match.
func (a advice) onStayingAwake(players float64) {
	// One thing may hold several classes awake, as an RPC stub does.
	held := map[string]map[string]wakefulness{}
	for class := range a.objects {
		w := a.wakefulnessOf(class)
		if w.awake < 0.8*a.seconds {
			continue
		}
		// Only the time and the timers of a room that stays awake are shared by its players.
		a.offer(fillRooms(players),
			func(i item) bool { return i.Quantity == "awakeSeconds" && i.Shared == "" || i.Driver == ByTimers }, halve)
		if holder := w.holder.describe(); w.events*a.wakeSeconds < w.awake/2 {
			if held[holder] == nil {
				held[holder] = map[string]wakefulness{}
			}
			held[holder][class] = w
		}
	}
	for holder, classes := range held {
		names := strings.Join(slices.Sorted(maps.Keys(classes)), " and ")
		isHeld := func(i item) bool { return classes[i.Class].awake > 0 && i.Shared == "" && i.awake() }
		// A game that ticks cannot, and only its maker knows whether this is one.
		name := fmt.Sprintf("Let %s hibernate, if the game can do without the %s", names, holder)
		a.offer(name, isHeld, func(i *item) {
			i.play = 0
			if w := classes[i.Class]; i.UseKey == w.holder.UseKey {
				i.play = w.events * a.wakeSeconds
			}
		})
	}
}

// lessOf says how to halve a quantity that a line of the game's can do with less of.
var lessOf = map[string]string{
	"rowsRead": "Read half as many rows", "rowsWritten": "Write half as many rows",
	"kvReadUnits": "Read half as much", "kvWriteUnits": "Write half as much",
	"d1RowsRead": "Read half as many rows from D1", "d1RowsWritten": "Write half as many rows to D1",
	"workersKvReads": "Read half as many keys", "workersKvWrites": "Write half as many keys",
	"workersKvLists": "List keys half as often", "workersKvDeletes": "Delete half as many keys",
	"r2ClassA": "Change or list R2 half as often", "r2ClassB": "Read R2 half as often",
	"queueOperations": "Queue half as many messages",
}

func (a advice) onLine(line item) {
	same := func(i item) bool {
		return i.File == line.File && i.Line == line.Line && i.What == line.What && i.Quantity == line.Quantity
	}
	switch {
	case line.trend() == Grows:
		a.offer(fmt.Sprintf("Keep %s from reading more as the match goes on", line.describe()), same,
			func(i *item) { i.play -= i.growth })
	case line.Quantity == "logEvents" && strings.HasPrefix(line.What, "console."):
		a.offer("Remove the "+line.describe(), same, remove)
	case line.Quantity == "awakeSeconds" && strings.HasPrefix(line.What, "waiting"):
		a.offer(fmt.Sprintf("Wait half as long for %s (%s)", line.Cause, line.Where()), same, halve)
	case line.Driver == ByTimers && line.play > 0 || line.Driver == ByClock:
		whose := map[Driver]string{ByTimers: "a room's", ByClock: "the shared objects'"}[line.Driver]
		// A timer holds its object awake however seldom it fires.
		a.offer(fmt.Sprintf("Run %s %s half as often", whose, line.Cause), func(i item) bool {
			return i.Driver == line.Driver && i.Cause == line.Cause && i.Quantity != "awakeSeconds"
		}, halve)
	case lessOf[line.Quantity] != "" && line.File != "":
		a.offer(lessOf[line.Quantity]+": "+line.describe(), same, halve)
	}
}

func (a advice) onWhatFollows(line item) {
	const lingering = 30
	stop := func(i *item) { i.scaleAfter(0) }
	switch {
	case line.trend() == Leaks:
		a.offer("Stop the alarms and timers that never end, once a room's last player has left",
			func(i item) bool { return i.trend() == Leaks }, stop)
	case line.trend() == PilesUp:
		a.offer(fmt.Sprintf("Delete %s once a match is over", line.What),
			func(i item) bool { return i.UseKey == line.UseKey }, stop)
	case line.Quantity == "awakeSeconds" && line.ended > lingering:
		a.offer(fmt.Sprintf("End the %s when the last player leaves", line.describe()),
			func(i item) bool { return i.Class == line.Class && i.Cause == line.Cause }, stop)
	}
}
