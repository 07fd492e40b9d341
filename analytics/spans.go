package analytics

import (
	"context"
	"errors"
	"time"

	"github.com/roomscope/roomscope/internal/cloudflare"
)

// Span is five minutes of one room.
type Span struct {
	Start        time.Time `json:"start"`
	AwakeSeconds float64   `json:"awakeSeconds"`
	// Connections is the most at once.
	Connections int `json:"connections"`
}

// RoomSpans returns a room's spans on one UTC day, in order. Those in which it did nothing are left out.
// The history holds no spans, so a day that is past Cloudflare's retention is an error. Of the query, it uses Progress.
func RoomSpans(ctx context.Context, query Query, room Room, day time.Time) ([]Span, error) {
	if room.NamespaceID == "" || room.ObjectID == "" {
		return nil, errors.New("only a room on Cloudflare has spans")
	}
	client, err := cloudflare.FromEnv()
	if err != nil {
		return nil, err
	}
	defer client.Close()
	if query.Progress != nil {
		client.Notify = query.Progress
	}
	var spans []Span
	err = client.Scan(ctx, cloudflare.Selection{
		Dataset: cloudflare.Periodic, Since: dayOf(day).since, Until: dayOf(day).until,
		Where:      map[string][]string{"namespaceId_in": {room.NamespaceID}, "objectId_in": {room.ObjectID}},
		Dimensions: []string{"objectId", "datetimeFiveMinutes"},
		Figures:    "sum { activeTime } max { activeWebsocketConnections }",
	}, func(row *cloudflare.Row) error {
		var counts cloudflare.Counts
		counts.Add(row)
		spans = append(spans, Span{row.Dimensions.DatetimeFiveMinutes, counts.AwakeSeconds, counts.MostConnections})
		return nil
	})
	if err != nil {
		return nil, err
	}
	return spans, nil
}
