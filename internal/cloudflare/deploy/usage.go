package deploy

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/cloudflare"
)

// Object is what Cloudflare has counted of one Durable Object.
type Object struct {
	Class, ID, Name string
	Usage           estimator.Usage
	// Fetches is the part of its requests that came over HTTP.
	Fetches float64

	namespace cloudflare.Namespace
	// sampleInterval is the widest among its invocations.
	sampleInterval float64
	total          cloudflare.Counts
	// spans has the counts of each five minutes, by their start.
	spans map[time.Time]cloudflare.Counts
}

func (o *Object) add(row *cloudflare.Row) {
	o.Name = cmp.Or(o.Name, row.Dimensions.Name)
	o.total.Add(row)
	o.sampleInterval = max(o.sampleInterval, row.Avg.SampleInterval)
	span := o.spans[row.Dimensions.DatetimeFiveMinutes]
	span.Add(row)
	o.spans[row.Dimensions.DatetimeFiveMinutes] = span
}

// AlarmsAlone counts the alarms of the spans that began after a room should have come to rest.
// It is a lower bound: one alarm that was sampled stands for many that may not have fired.
func (o *Object) AlarmsAlone(room Room) (count float64) {
	for start, span := range o.spans {
		occupied := room.MayKeepSockets && span.HadConnections()
		if start.After(room.Left.Add(room.Linger)) && !occupied {
			count += span.Alarms
		}
	}
	return math.Ceil(count / max(1, o.sampleInterval))
}

// awakeUnconnected returns the awake seconds of the spans that began after the players left, and had no connection.
func (o *Object) awakeUnconnected(left time.Time) (seconds float64) {
	// A fixed order gives equal looks equal sums.
	for _, start := range slices.SortedFunc(maps.Keys(o.spans), time.Time.Compare) {
		if span := o.spans[start]; !start.Before(left) && !span.HadConnections() {
			seconds += span.AwakeSeconds
		}
	}
	return seconds
}

// hasArrived reports whether its time awake and its invocations have both begun to arrive.
// Where invocations are sampled, an object that had few may never have any.
func (o *Object) hasArrived(sampled bool) bool {
	return o.total.Sampled && (sampled || o.total.Requests+o.total.HibernatedMessages > 0)
}

// look reads every object of some namespaces, by id. Count.add fills in their Usage and Fetches.
func (a *Account) look(
	ctx context.Context, namespaces []cloudflare.Namespace, since, until time.Time,
) (map[string]*Object, error) {
	listed := map[string]cloudflare.Namespace{}
	for _, namespace := range namespaces {
		listed[namespace.ID] = namespace
	}
	selection := cloudflare.Selection{
		Since:      since.Truncate(time.Minute),
		Until:      until.Truncate(time.Minute).Add(time.Minute),
		Where:      map[string][]string{"namespaceId_in": slices.Sorted(maps.Keys(listed))},
		Dimensions: []string{"objectId", "namespaceId", "datetimeFiveMinutes"},
	}
	objects := map[string]*Object{}
	_, err := a.client.ScanObjects(ctx, selection, func(row *cloudflare.Row) error {
		id := row.Dimensions.ObjectID
		if objects[id] == nil {
			namespace := listed[row.Dimensions.NamespaceID]
			objects[id] = &Object{
				Class: namespace.Class, ID: id, namespace: namespace, spans: map[time.Time]cloudflare.Counts{},
			}
		}
		objects[id].add(row)
		return nil
	})
	return objects, err
}
