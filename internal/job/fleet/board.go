package fleet

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	beat = time.Second
	// silence is how long a key lasts, and so how soon an agent or a coordinator counts as lost.
	silence = 8 * beat

	workStream  = "ROOMSCOPE_WORK"
	workSubject = "roomscope.work"
)

// board is what a coordinator and its agents share.
type board struct {
	conn     *nats.Conn
	js       jetstream.JetStream
	queue    jetstream.Consumer
	presence jetstream.KeyValue
	results  jetstream.ObjectStore
}

// openBoard makes whatever is not there yet, so either side may come first.
// What is there is left as it is: nats-server has a data race when a stream is updated as a consumer is added.
func openBoard(ctx context.Context, conn *nats.Conn) (b *board, err error) {
	b = &board{conn: conn}
	if b.js, err = jetstream.New(conn); err != nil {
		return nil, err
	}
	for _, open := range []func(context.Context) error{b.openQueue, b.openPresence, b.openResults} {
		if err := open(ctx); err != nil {
			return nil, fmt.Errorf("NATS JetStream: %w", err)
		}
	}
	return b, nil
}

func (b *board) openQueue(ctx context.Context) error {
	stream, err := b.js.Stream(ctx, workStream)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		stream, err = b.js.CreateStream(ctx, jetstream.StreamConfig{
			Name: workStream, Subjects: []string{workSubject}, Retention: jetstream.WorkQueuePolicy, MaxAge: time.Hour,
		})
	}
	if err != nil {
		return err
	}
	b.queue, err = stream.CreateOrUpdateConsumer(ctx, jetstream.ConsumerConfig{
		Durable: "agents", AckPolicy: jetstream.AckExplicitPolicy, MaxDeliver: 1,
	})
	return err
}

func (b *board) openPresence(ctx context.Context) (err error) {
	const bucket = "roomscope-presence"
	b.presence, err = b.js.KeyValue(ctx, bucket)
	if errors.Is(err, jetstream.ErrBucketNotFound) {
		b.presence, err = b.js.CreateKeyValue(ctx, jetstream.KeyValueConfig{Bucket: bucket, TTL: silence})
	}
	return err
}

func (b *board) openResults(ctx context.Context) (err error) {
	const bucket = "roomscope-results"
	b.results, err = b.js.ObjectStore(ctx, bucket)
	if errors.Is(err, jetstream.ErrBucketNotFound) {
		b.results, err = b.js.CreateObjectStore(ctx, jetstream.ObjectStoreConfig{Bucket: bucket, TTL: 25 * time.Hour})
	}
	return err
}

// order is the coordinator's key. The start is zero until every shard has an agent.
type order struct {
	StartAt time.Time
	Stop    bool
}

// standing is an agent's key.
type standing struct {
	Done bool
	// Problem is why the shard could not be played.
	Problem string
}

func orderKey(run string) string            { return run + ".order" }
func shardKey(run string, index int) string { return fmt.Sprintf("%s.%d", run, index) }

func (b *board) put(ctx context.Context, key string, value any) error {
	data, err := json.Marshal(value)
	if err == nil {
		ctx, cancel := context.WithTimeout(ctx, 2*beat)
		defer cancel()
		_, err = b.presence.Put(ctx, key, data)
	}
	return err
}

func (b *board) get(ctx context.Context, key string, into any) error {
	ctx, cancel := context.WithTimeout(ctx, 2*beat)
	defer cancel()
	entry, err := b.presence.Get(ctx, key)
	if err != nil {
		return err
	}
	return json.Unmarshal(entry.Value(), into)
}
