package analytics

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/roomscope/roomscope/internal/cloudflare"
	"github.com/roomscope/roomscope/internal/history"
)

const microseconds = 1e6

// readRooms reads what each room used on each day.
func (l *live) readRooms(ctx context.Context, window period, days batch) error {
	l.query.Progress(fmt.Sprintf("Reading rooms from %s to %s", moment(window.since), moment(window.until)))
	selection := cloudflare.Selection{
		Dataset: cloudflare.Periodic, Since: window.since, Until: window.until, Where: l.inScope(),
		Dimensions: []string{"objectId", "namespaceId", "date"},
		Figures: "sum { activeTime duration cpuTime inboundWebsocketMsgCount outboundWebsocketMsgCount rowsRead rowsWritten" +
			" storageReadUnits storageWriteUnits storageDeletes } max { activeWebsocketConnections }",
	}
	named, err := l.scanNamed(ctx, selection, days, addPeriodic)
	if err != nil {
		return err
	}
	l.nameless = !named
	selection.Dataset, selection.Figures = cloudflare.Invocations, "sum { requests }"
	selection.Dimensions = []string{"objectId", "namespaceId", "date", "type"}
	_, err = l.scanNamed(ctx, selection, days, addInvocations)
	return err
}

// scanNamed asks for names too, and does without them where the API has none.
func (l *live) scanNamed(ctx context.Context, selection cloudflare.Selection, days batch,
	add func(*history.RoomDay, *cloudflare.Row),
) (named bool, err error) {
	started := false
	addToRoom := func(day *liveDay, row *cloudflare.Row) {
		started = true
		add(day.roomOf(row), row)
	}
	withName := selection
	withName.Dimensions = append(slices.Clone(selection.Dimensions), "name")
	err = l.scan(ctx, withName, days, addToRoom)
	if started || !errors.Is(err, cloudflare.ErrUnknownField) || !strings.Contains(err.Error(), "name") {
		return true, err
	}
	return false, l.scan(ctx, selection, days, addToRoom)
}

func (d *liveDay) roomOf(row *cloudflare.Row) *history.RoomDay {
	key := roomKey{row.Dimensions.NamespaceID, row.Dimensions.ObjectID}
	room := d.rooms[key]
	if room == nil {
		room = &history.RoomDay{NamespaceID: key.namespaceID, ObjectID: key.objectID}
		d.rooms[key], d.Rooms = room, append(d.Rooms, room)
	}
	if room.Name == "" {
		room.Name = row.Dimensions.Name
	}
	return room
}

func addPeriodic(room *history.RoomDay, row *cloudflare.Row) {
	room.Sampled = true
	room.AwakeSeconds += row.Sum.ActiveTime / microseconds
	room.GBSeconds += row.Sum.Duration
	room.CPUSeconds += row.Sum.CPUTime / microseconds
	room.AcceptedMessages += row.Sum.InboundWebsocketMsgCount
	room.MessagesOut += row.Sum.OutboundWebsocketMsgCount
	room.RowsRead += row.Sum.RowsRead
	room.RowsWritten += row.Sum.RowsWritten
	room.KVReadUnits += row.Sum.StorageReadUnits
	room.KVWriteUnits += row.Sum.StorageWriteUnits
	room.KVDeletes += row.Sum.StorageDeletes
	room.MostConnections = max(room.MostConnections, row.Max.ActiveWebsocketConnections)
}

// addInvocations takes those of type hibernation for the messages that they are, and any other for a whole request.
func addInvocations(room *history.RoomDay, row *cloudflare.Row) {
	switch row.Dimensions.Type {
	case "hibernation":
		room.HibernatedMessages += row.Sum.Requests
	case "alarm":
		room.Alarms += row.Sum.Requests
		room.Requests += row.Sum.Requests
	default:
		room.Requests += row.Sum.Requests
	}
}
