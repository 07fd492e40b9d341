package project

import (
	"cmp"
	"slices"

	"github.com/roomscope/roomscope/internal/target/workerd"
)

type queues struct {
	Producers []producer
	Consumers []consumer
}

type producer struct {
	Binding, Queue string
	DeliveryDelay  int `json:"delivery_delay" toml:"delivery_delay"`
}

type consumer struct {
	Queue, Type     string
	MaxBatchSize    *int     `json:"max_batch_size" toml:"max_batch_size"`
	MaxBatchTimeout *float64 `json:"max_batch_timeout" toml:"max_batch_timeout"`
	MaxRetries      *int     `json:"max_retries" toml:"max_retries"`
	RetryDelay      int      `json:"retry_delay" toml:"retry_delay"`
	DeadLetterQueue string   `json:"dead_letter_queue" toml:"dead_letter_queue"`
}

const longestQueueDelay = 86400

func (p *Project) addProducers(c *config) error {
	platform := p.platform()
	for _, producer := range c.Queues.Producers {
		if producer.Binding == "" {
			return c.errorAt("producers", "each of queues.producers needs a binding")
		}
		if producer.DeliveryDelay < 0 || producer.DeliveryDelay > longestQueueDelay {
			return c.errorAt("delivery_delay", "delivery_delay must be from 0 to %d", longestQueueDelay)
		}
		queue := cmp.Or(producer.Queue, producer.Binding)
		if producer.DeliveryDelay > 0 {
			if platform.DeliveryDelays == nil {
				platform.DeliveryDelays = map[string]int{}
			}
			platform.DeliveryDelays[queue] = producer.DeliveryDelay
		}
		p.simulate(workerd.Binding{Name: producer.Binding, Kind: workerd.Queue, ID: queue})
		p.noteStandIn("Queue %s (in memory)", producer.Binding)
	}
	return nil
}

func (p *Project) addConsumers(c *config) error {
	platform := p.platform()
	for _, given := range c.Queues.Consumers {
		if given.Type == "http_pull" {
			continue
		}
		// The defaults are Cloudflare's, which are not the simulator's.
		consumer := workerd.Consumer{
			Queue:           given.Queue,
			Worker:          p.worker.Name,
			BatchSize:       *cmp.Or(given.MaxBatchSize, new(10)),
			BatchSeconds:    *cmp.Or(given.MaxBatchTimeout, new(5.0)),
			Retries:         *cmp.Or(given.MaxRetries, new(3)),
			RetrySeconds:    given.RetryDelay,
			DeadLetterQueue: given.DeadLetterQueue,
		}
		if err := checkConsumer(c, consumer, platform.Consumers); err != nil {
			return err
		}
		platform.Consumers = append(platform.Consumers, consumer)
	}
	return nil
}

func checkConsumer(c *config, consumer workerd.Consumer, earlier []workerd.Consumer) error {
	switch {
	case consumer.Queue == "":
		return c.errorAt("consumers", "each of queues.consumers needs a queue")
	case consumer.DeadLetterQueue == consumer.Queue:
		return c.errorAt("dead_letter_queue", "the queue %s cannot take its own dead letters; name another", consumer.Queue)
	case slices.ContainsFunc(earlier, func(other workerd.Consumer) bool { return other.Queue == consumer.Queue }):
		return c.errorAt("consumers", "the queue %s has two consumers, and may have one; remove the other", consumer.Queue)
	}
	for _, limit := range []struct {
		key                string
		value, least, most float64
	}{
		{"max_batch_size", float64(consumer.BatchSize), 1, 100},
		{"max_batch_timeout", consumer.BatchSeconds, 0, 60},
		{"max_retries", float64(consumer.Retries), 0, 100},
		{"retry_delay", float64(consumer.RetrySeconds), 0, longestQueueDelay},
	} {
		if within := limit.value >= limit.least && limit.value <= limit.most; !within {
			return c.errorAt(limit.key, "%s must be from %g to %g", limit.key, limit.least, limit.most)
		}
	}
	return nil
}
