package analytics

import (
	"context"
	"fmt"

	"github.com/roomscope/roomscope/internal/cloudflare"
	"github.com/roomscope/roomscope/internal/history"
)

// readRooms reads what each room used on each day.
func (l *live) readRooms(ctx context.Context, window period, days batch) error {
	l.query.Progress(fmt.Sprintf("Reading rooms from %s to %s", moment(window.since), moment(window.until)))
	selection := cloudflare.Selection{
		Since: window.since, Until: window.until, Where: l.inScope(),
		Dimensions: []string{"objectId", "namespaceId", "date"},
	}
	named, err := l.client.ScanObjects(ctx, selection, l.byDay(days, func(day *liveDay, row *cloudflare.Row) {
		day.roomOf(row).Add(row)
	}))
	if err != nil {
		return err
	}
	l.nameless = !named
	return nil
}

func (d *liveDay) roomOf(row *cloudflare.Row) *history.RoomDay {
	key := roomKey{row.Dimensions.NamespaceID, row.Dimensions.ObjectID}
	room := d.rooms[key]
	if room == nil {
		room = &history.RoomDay{NamespaceID: key.namespaceID, ObjectID: key.objectID}
		d.rooms[key] = room
		d.Rooms = append(d.Rooms, room)
	}
	if room.Name == "" {
		room.Name = row.Dimensions.Name
	}
	return room
}
