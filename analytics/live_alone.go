package analytics

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/roomscope/roomscope/internal/cloudflare"
	"github.com/roomscope/roomscope/internal/history"
)

const (
	// mostSpans bounds a day's reading at 50 usual pages.
	mostSpans = 500_000
	// cheapSpans is how many spans are worth reading only to learn the longest stretches.
	cheapSpans = 5000
	// mostSkipped bounds the list of ids in a query.
	mostSkipped = 500
)

var errTooManySpans = errors.New("too many spans")

// readAlone reads a day's spans without a connection, for all rooms at once.
//
// A room that had no connection all day was alone whenever it was awake, so its
// spans would only add its longest stretch. When there are many, they are skipped.
func (l *live) readAlone(ctx context.Context, day *liveDay) error {
	namespaces, skipped := planAlone(day)
	var err error
	if len(namespaces) > 0 {
		l.query.Progress("Looking for rooms awake alone on " + day.Date.Format(time.DateOnly))
		err = l.scanAlone(ctx, day, map[string][]string{
			"namespaceId_in": slices.Sorted(maps.Keys(namespaces)), "objectId_notin": slices.Sorted(maps.Keys(skipped)),
		})
	}
	if err != nil && !errors.Is(err, errTooManySpans) {
		return err
	}
	for _, room := range day.Rooms {
		room.SpansRead = room.Sampled && err == nil && namespaces[room.NamespaceID] && !skipped[room.ObjectID]
		if !room.Sampled || hadPlayers(room) {
			continue
		}
		room.AloneSeconds, room.AloneRowsWritten = room.AwakeSeconds, room.RowsWritten
		// A room that was awake for all but part of one span has no span missing.
		if !room.SpansRead && room.AwakeSeconds > day.covered.seconds()-spanLength.Seconds() {
			all := history.Stretch{Start: day.covered.since.Unix(), End: day.covered.until.Unix(), AwakeSeconds: room.AwakeSeconds}
			room.SpansRead = true
			room.FirstAlone = all
			room.LastAlone = all
			room.LongestAloneSeconds = room.AwakeSeconds
		}
	}
	return nil
}

// hadPlayers goes by messages too, since no source says that a hibernated socket counts as a connection.
func hadPlayers(room *history.RoomDay) bool {
	return room.MostConnections > 0 || room.HibernatedMessages > 0
}

// planAlone returns the namespaces whose spans are read, and the objects in them that are skipped.
func planAlone(day *liveDay) (namespaces, skipped map[string]bool) {
	likelySpans := func(room *history.RoomDay) float64 {
		return min(day.covered.seconds()/spanLength.Seconds(), 1+room.AwakeSeconds/spanLength.Seconds()+room.Requests)
	}
	namespaces, skipped = map[string]bool{}, map[string]bool{}
	var unvisited []*history.RoomDay
	var spans float64
	for _, room := range day.Rooms {
		if hadPlayers(room) {
			namespaces[room.NamespaceID] = true
		} else if room.Sampled {
			unvisited, spans = append(unvisited, room), spans+likelySpans(room)
		}
	}
	if spans <= cheapSpans {
		for _, room := range unvisited {
			namespaces[room.NamespaceID] = true
		}
		return namespaces, skipped
	}
	slices.SortFunc(unvisited, func(a, b *history.RoomDay) int { return cmp.Compare(likelySpans(b), likelySpans(a)) })
	for _, room := range unvisited {
		if namespaces[room.NamespaceID] && len(skipped) < mostSkipped && likelySpans(room) >= cheapSpans/mostSkipped {
			skipped[room.ObjectID] = true
		}
	}
	return namespaces, skipped
}

func (l *live) scanAlone(ctx context.Context, day *liveDay, where map[string][]string) error {
	spans := 0
	return l.client.Scan(ctx, cloudflare.Selection{
		Dataset: cloudflare.Periodic, Since: day.covered.since, Until: day.covered.until, Where: where, OnlyAlone: true,
		// With the name, one span could come as two rows, of which one has no connection.
		Dimensions: []string{"objectId", "namespaceId", "datetimeFiveMinutes"},
		Figures:    "sum { activeTime rowsWritten outboundWebsocketMsgCount } max { activeWebsocketConnections }",
	}, func(row *cloudflare.Row) error {
		spans++
		if spans > mostSpans {
			return errTooManySpans
		}
		room := day.rooms[roomKey{row.Dimensions.NamespaceID, row.Dimensions.ObjectID}]
		if room == nil || row.Sum.ActiveTime == 0 {
			return nil
		}
		// What it sent may have gone to hibernated sockets that count as no connection.
		if room.HibernatedMessages == 0 || row.Sum.OutboundWebsocketMsgCount == 0 {
			addAloneSpan(room, row)
		}
		return nil
	})
}

// addAloneSpan takes a room's spans in order.
func addAloneSpan(room *history.RoomDay, row *cloudflare.Row) {
	start := row.Dimensions.DatetimeFiveMinutes
	var counts cloudflare.Counts
	counts.Add(row)
	span := history.Stretch{Start: start.Unix(), End: start.Add(spanLength).Unix(), AwakeSeconds: counts.AwakeSeconds}
	room.LastAlone = extend(room.LastAlone, span)
	if room.AloneSeconds == 0 || room.FirstAlone.Start == room.LastAlone.Start {
		room.FirstAlone = room.LastAlone
	}
	room.AloneSeconds += span.AwakeSeconds
	room.AloneRowsWritten += counts.RowsWritten
	room.LongestAloneSeconds = max(room.LongestAloneSeconds, room.LastAlone.AwakeSeconds)
}

// extend returns the next stretch, joined to the earlier one if they touch.
func extend(earlier, next history.Stretch) history.Stretch {
	if earlier.End == next.Start {
		next.Start = earlier.Start
		next.AwakeSeconds += earlier.AwakeSeconds
	}
	return next
}
