package deploy

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/cloudflare"
)

// billedGB is the memory that every object is billed for while it is awake.
var billedGB = sync.OnceValue(func() float64 { return estimator.ListPrices().RoomGB })

// Object is what Cloudflare has counted of one Durable Object.
type Object struct {
	Class, ID, Name string
	Usage           estimator.Usage
	// Fetches is the part of its requests that came over HTTP.
	Fetches float64
	// AwakeUnconnected is its awake seconds in the five-minute spans that had no connection.
	AwakeUnconnected float64

	namespace string
	// alarms is by the start of each span.
	alarms              map[time.Time]float64
	inPeriodic, invoked bool
}

// AlarmsAfter counts the alarms of the spans that began after a time.
func (o *Object) AlarmsAfter(at time.Time) (count float64) {
	for start, alarms := range o.alarms {
		if start.After(at) {
			count += alarms
		}
	}
	return count
}

func (o *Object) addPeriodic(row *cloudflare.Row) {
	awake := row.Sum.Duration / billedGB()
	o.inPeriodic, o.Usage = true, o.Usage.Plus(estimator.Usage{
		AwakeSeconds: awake, MessagesIn: row.Sum.InboundWebsocketMsgCount, RowsRead: row.Sum.RowsRead, RowsWritten: row.Sum.RowsWritten,
		KVReadUnits: row.Sum.StorageReadUnits, KVWriteUnits: row.Sum.StorageWriteUnits, KVDeletes: row.Sum.StorageDeletes,
	})
	if row.Max.ActiveWebsocketConnections == 0 {
		o.AwakeUnconnected += awake
	}
}

func (o *Object) addInvocations(row *cloudflare.Row) {
	count := row.Sum.Requests
	o.invoked = true
	switch row.Dimensions.Type {
	case "hibernation":
		// Messages on hibernatable sockets are invocations, but are billed as messages.
		o.Usage.MessagesIn += count
		return
	case "alarm":
		o.Usage.Alarms += count
		o.alarms[row.Dimensions.DatetimeFiveMinutes] += count
	case "http":
		o.Fetches += count
	}
	o.Usage.Requests += count
}

// look reads every object of some namespaces, by id.
func (a *Account) look(ctx context.Context, namespaces []cloudflare.Namespace, since, until time.Time) (map[string]*Object, error) {
	objects, err := a.lookBy(ctx, namespaces, since, until, "name")
	if errors.Is(err, cloudflare.ErrUnknownField) {
		// Names are a late addition to the schema.
		return a.lookBy(ctx, namespaces, since, until)
	}
	return objects, err
}

func (a *Account) lookBy(ctx context.Context, namespaces []cloudflare.Namespace, since, until time.Time, more ...string) (map[string]*Object, error) {
	var ids []string
	listed := map[string]cloudflare.Namespace{}
	for _, namespace := range namespaces {
		ids, listed[namespace.ID] = append(ids, namespace.ID), namespace
	}
	objects := map[string]*Object{}
	scan := func(dataset cloudflare.Dataset, figures string, add func(*Object, *cloudflare.Row), dimensions ...string) error {
		return a.client.Scan(ctx, cloudflare.Selection{
			Dataset: dataset, Since: since.Truncate(time.Minute), Until: until.Truncate(time.Minute).Add(time.Minute),
			Where: map[string][]string{"namespaceId_in": ids}, Figures: figures,
			Dimensions: append([]string{"objectId", "namespaceId", "datetimeFiveMinutes"}, dimensions...),
		}, func(row *cloudflare.Row) error {
			id, namespace := row.Dimensions.ObjectID, listed[row.Dimensions.NamespaceID]
			if objects[id] == nil {
				objects[id] = &Object{
					Class: namespace.Class, ID: id, Usage: estimator.Usage{Source: estimator.SourceCloudflare},
					namespace: namespace.ID, alarms: map[time.Time]float64{},
				}
			}
			if namespace.SQLite {
				// Its storage is billed by rows alone, whatever units are counted beside them.
				row.Sum.StorageReadUnits, row.Sum.StorageWriteUnits, row.Sum.StorageDeletes = 0, 0, 0
			}
			objects[id].Name = cmp.Or(objects[id].Name, row.Dimensions.Name)
			add(objects[id], row)
			return nil
		})
	}
	const periodic = "sum { duration inboundWebsocketMsgCount rowsRead rowsWritten storageReadUnits storageWriteUnits storageDeletes } " +
		"max { activeWebsocketConnections }"
	if err := scan(cloudflare.Periodic, periodic, (*Object).addPeriodic, more...); err != nil {
		return nil, err
	}
	return objects, scan(cloudflare.Invocations, "sum { requests }", (*Object).addInvocations, append(more, "type")...)
}
