package cloudflare

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"github.com/roomscope/roomscope/estimator"
)

// The datasets of the other products that games use. None says which Worker used what.
const (
	D1Rows           Dataset = "d1AnalyticsAdaptiveGroups"
	D1Storage        Dataset = "d1StorageAdaptiveGroups"
	WorkersKVActions Dataset = "kvOperationsAdaptiveGroups"
	WorkersKVStorage Dataset = "kvStorageAdaptiveGroups"
	R2Actions        Dataset = "r2OperationsAdaptiveGroups"
	R2Storage        Dataset = "r2StorageAdaptiveGroups"
	QueueActions     Dataset = "queueMessageOperationsAdaptiveGroups"
)

// Figures are one day of one such dataset, in Cloudflare's own terms, so that they can be priced anew.
// Their names are kept in the history, and so never change.
type Figures map[string]float64

// ProductDataset says how to read one of those datasets, and what it is billed as.
type ProductDataset struct {
	Dataset Dataset
	// Name is for a sentence.
	Name   string
	Meters []estimator.Meter
	// IsStorage is set where a figure is a peak in bytes, and not a count.
	IsStorage bool

	// dimensions start with the key to page by. For storage that is the database, namespace or bucket.
	dimensions []string
	fields     string
	decode     func(*Row) Figures
	bill       func(name string, quantity float64) (usage estimator.Usage, priced bool)
}

// ProductDatasets are in the order of a bill.
var ProductDatasets = []ProductDataset{
	{
		Dataset: D1Rows, Name: "D1 rows",
		Meters:     []estimator.Meter{estimator.MeterD1RowsRead, estimator.MeterD1RowsWritten},
		dimensions: []string{"date"}, fields: "sum { rowsRead rowsWritten }",
		decode: func(row *Row) Figures {
			return Figures{"rowsRead": row.Sum.RowsRead, "rowsWritten": row.Sum.RowsWritten}
		},
		bill: billD1Rows,
	},
	{
		Dataset: D1Storage, Name: "D1 storage", IsStorage: true,
		Meters:     []estimator.Meter{estimator.MeterD1Stored},
		dimensions: []string{"databaseId", "date"}, fields: "max { databaseSizeBytes }",
		decode: func(row *Row) Figures { return Figures{"bytes": row.Max.DatabaseSizeBytes} },
		bill:   billD1Storage,
	},
	{
		Dataset: WorkersKVActions, Name: "Workers KV operations",
		Meters: []estimator.Meter{
			estimator.MeterWorkersKVReads, estimator.MeterWorkersKVWrites,
			estimator.MeterWorkersKVDeletes, estimator.MeterWorkersKVLists,
		},
		dimensions: []string{"date", "actionType"}, fields: "sum { requests }",
		decode: func(row *Row) Figures { return Figures{row.Dimensions.ActionType: row.Sum.Requests} },
		bill:   billKVAction,
	},
	{
		Dataset: WorkersKVStorage, Name: "Workers KV storage", IsStorage: true,
		Meters:     []estimator.Meter{estimator.MeterWorkersKVStored},
		dimensions: []string{"namespaceId", "date"}, fields: "max { byteCount }",
		decode: func(row *Row) Figures { return Figures{"bytes": row.Max.ByteCount} },
		bill:   billKVStorage,
	},
	{
		Dataset: R2Actions, Name: "R2 operations",
		Meters:     []estimator.Meter{estimator.MeterR2ClassA, estimator.MeterR2ClassB},
		dimensions: []string{"date", "actionType", "storageClass", "responseStatusCode"}, fields: "sum { requests }",
		decode: decodeR2Action,
		bill:   billR2Action,
	},
	{
		Dataset: R2Storage, Name: "R2 storage", IsStorage: true,
		Meters:     []estimator.Meter{estimator.MeterR2Stored},
		dimensions: []string{"bucketName", "date", "storageClass"}, fields: "max { payloadSize metadataSize }",
		decode: func(row *Row) Figures {
			return Figures{storageClassOf(row): row.Max.PayloadSize + row.Max.MetadataSize}
		},
		bill: billR2Storage,
	},
	{
		Dataset: QueueActions, Name: "Queue operations",
		Meters:     []estimator.Meter{estimator.MeterQueueOperations},
		dimensions: []string{"date"}, fields: "sum { billableOperations }",
		decode: func(row *Row) Figures { return Figures{"billableOperations": row.Sum.BillableOperations} },
		bill:   billQueueOperations,
	},
}

// storageClassOf takes a row without a class, such as a listing of buckets, for the standard one.
func storageClassOf(row *Row) string { return cmp.Or(row.Dimensions.StorageClass, standardClass) }

func decodeR2Action(row *Row) Figures {
	// R2 does not bill a caller that it turns away.
	if row.Dimensions.ResponseStatusCode == http.StatusUnauthorized {
		return nil
	}
	return Figures{storageClassOf(row) + "/" + row.Dimensions.ActionType: row.Sum.Requests}
}

// ReadProduct returns the whole account's figures by date, as YYYY-MM-DD. A day without rows has no entry.
func (c *Client) ReadProduct(
	ctx context.Context, product ProductDataset, since, until time.Time,
) (map[string]Figures, error) {
	selection := Selection{
		Dataset: product.Dataset, Since: since, Until: until, Dimensions: product.dimensions, Figures: product.fields,
	}
	type reading struct{ date, store, name string }
	peaks := map[reading]float64{}
	days := map[string]Figures{}
	err := c.Scan(ctx, selection, func(row *Row) error {
		date := row.Dimensions.Date
		if days[date] == nil {
			days[date] = Figures{}
		}
		for name, quantity := range product.decode(row) {
			if product.IsStorage {
				// A split window gives a store's peak more than once, so only a rise in it is added.
				key := reading{date, selection.keyOf(row), name}
				quantity = max(0, quantity-peaks[key])
				peaks[key] += quantity
			}
			days[date][name] += quantity
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return days, nil
}

// datasetsAskedWith returns the datasets whose limits are asked for in one query with this one's.
// The products' go apart from the rooms', since one name that a schema lacks fails the whole query.
func datasetsAskedWith(dataset Dataset) (datasets []Dataset, areProducts bool) {
	for _, product := range ProductDatasets {
		datasets = append(datasets, product.Dataset)
		areProducts = areProducts || product.Dataset == dataset
	}
	if areProducts {
		return datasets, true
	}
	return []Dataset{Periodic, Invocations, SQLStorage, KVStorage, Workers}, false
}
