package cloudflare

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/roomscope/roomscope/estimator"
)

// Counts is what Cloudflare has counted of one object, in its own units, so that it can be priced anew.
type Counts struct {
	// AwakeSeconds is time by the clock, and GBSeconds is what was billed for it.
	AwakeSeconds, GBSeconds, CPUSeconds float64
	// Requests includes the Alarms and the Fetches, which came over HTTP. It includes no messages.
	Requests, Alarms, Fetches float64
	// Incoming messages are by the kind of their socket.
	HibernatedMessages, AcceptedMessages, MessagesOut float64
	RowsRead, RowsWritten                             float64
	KVReadUnits, KVWriteUnits, KVDeletes              float64
	MostConnections                                   int
	// Sampled is false when only its invocations have arrived.
	Sampled bool
}

// Add decodes a row of Periodic or Invocations, and adds it to the counts.
func (c *Counts) Add(row *Row) {
	switch row.dataset {
	case Periodic:
		c.addPeriodic(row)
	case Invocations:
		c.addInvocations(row)
	}
}

func (c *Counts) addPeriodic(row *Row) {
	const microseconds = 1e6
	c.Sampled = true
	c.AwakeSeconds += row.Sum.ActiveTime / microseconds
	c.GBSeconds += row.Sum.Duration
	c.CPUSeconds += row.Sum.CPUTime / microseconds
	c.AcceptedMessages += row.Sum.InboundWebsocketMsgCount
	c.MessagesOut += row.Sum.OutboundWebsocketMsgCount
	c.RowsRead += row.Sum.RowsRead
	c.RowsWritten += row.Sum.RowsWritten
	c.KVReadUnits += row.Sum.StorageReadUnits
	c.KVWriteUnits += row.Sum.StorageWriteUnits
	c.KVDeletes += row.Sum.StorageDeletes
	c.MostConnections = max(c.MostConnections, row.Max.ActiveWebsocketConnections)
}

func (c *Counts) addInvocations(row *Row) {
	count := row.Sum.Requests
	switch row.Dimensions.Type {
	case "hibernation":
		// Messages on hibernatable sockets are invocations, but are billed as messages.
		c.HibernatedMessages += count
		return
	case "alarm":
		c.Alarms += count
	case "http":
		c.Fetches += count
	}
	c.Requests += count
}

// HadConnections goes by messages too, since no source says that a hibernated socket counts as a connection.
func (c *Counts) HadConnections() bool {
	return c.MostConnections > 0 || c.HibernatedMessages+c.AcceptedMessages+c.MessagesOut > 0
}

// Usage returns what the counts are billed as. Its awake time is whatever comes to the counted
// GB-seconds at these prices, so a price list with another roomGb cannot change the duration billed.
func (c *Counts) Usage(namespace Namespace, prices estimator.Prices) estimator.Usage {
	usage := estimator.Usage{
		Source:       estimator.SourceCloudflare,
		AwakeSeconds: c.GBSeconds / prices.RoomGB,
		Requests:     c.Requests,
		Alarms:       c.Alarms,
		MessagesIn:   c.HibernatedMessages + c.AcceptedMessages,
		RowsRead:     c.RowsRead,
		RowsWritten:  c.RowsWritten,
	}
	// On SQLite, get, put and delete are billed as rows, so pricing their units too would charge twice.
	if !namespace.SQLite {
		usage.KVReadUnits = c.KVReadUnits
		usage.KVWriteUnits = c.KVWriteUnits
		usage.KVDeletes = c.KVDeletes
	}
	return usage
}

// ScanObjects visits every row that Counts needs, from both datasets. The selection gives the window, the
// conditions and the dimensions to group by. Rows have their objects' names too, unless named is false.
func (c *Client) ScanObjects(ctx context.Context, selection Selection, visit func(*Row) error) (named bool, err error) {
	periodic := selection
	periodic.Dataset = Periodic
	periodic.Figures = "sum { activeTime duration cpuTime inboundWebsocketMsgCount outboundWebsocketMsgCount" +
		" rowsRead rowsWritten storageReadUnits storageWriteUnits storageDeletes } max { activeWebsocketConnections }"
	named, err = c.scanNamed(ctx, periodic, visit)
	if err != nil {
		return named, err
	}
	invocations := selection
	invocations.Dataset = Invocations
	invocations.Figures = "sum { requests } avg { sampleInterval }"
	invocations.Dimensions = append(slices.Clone(selection.Dimensions), "type")
	_, err = c.scanNamed(ctx, invocations, visit)
	return named, err
}

// scanNamed asks for names too. They are a late addition to the schema, so it does without where the API has none.
func (c *Client) scanNamed(ctx context.Context, selection Selection, visit func(*Row) error) (named bool, err error) {
	withName := selection
	withName.Dimensions = append(slices.Clone(selection.Dimensions), "name")
	started := false
	err = c.Scan(ctx, withName, func(row *Row) error {
		started = true
		return visit(row)
	})
	// Starting again after the first row would count some rows twice.
	if started || !errors.Is(err, ErrUnknownField) || !strings.Contains(err.Error(), "name") {
		return true, err
	}
	return false, c.Scan(ctx, selection, visit)
}
