package cloudflare

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// Selection asks for a dataset's rows, grouped by the dimensions selected.
type Selection struct {
	Dataset Dataset
	// The window leaves Until out.
	Since, Until time.Time
	// Where has conditions on lists, such as namespaceId_in. An empty list is no condition.
	Where map[string][]string
	// Dimensions also order the rows, but for name and type.
	// The first is the key to page by, and must be one that keyOf knows.
	Dimensions []string
	// Figures is the rest of the selection, such as "sum { requests }".
	Figures string
	// OnlyAlone keeps the rows that have no connection. Figures must select the most connections.
	OnlyAlone bool
}

// Row is a row of any dataset. What was not selected is zero.
// Times of work are in microseconds, and Duration is in GB-seconds.
type Row struct {
	Dimensions struct {
		Date, NamespaceID, ObjectID, Name, ScriptName, Type string
		DatetimeFiveMinutes                                 time.Time

		DatabaseID, BucketName, ActionType, StorageClass string
		ResponseStatusCode                               int
	}
	Sum struct {
		ActiveTime, CPUTime, Duration                       float64
		InboundWebsocketMsgCount, OutboundWebsocketMsgCount float64
		RowsRead, RowsWritten                               float64
		StorageReadUnits, StorageWriteUnits, StorageDeletes float64
		Requests, CPUTimeUs                                 float64
		BillableOperations                                  float64
	}
	// Avg.SampleInterval is over 1 if the sums were scaled up from a sample.
	Avg struct{ SampleInterval float64 }
	Max struct {
		ActiveWebsocketConnections int
		StoredBytes                float64

		DatabaseSizeBytes, ByteCount, PayloadSize, MetadataSize float64
	}

	dataset Dataset
}

func (s Selection) keyOf(row *Row) string {
	switch s.Dimensions[0] {
	case "objectId":
		return row.Dimensions.ObjectID
	case "namespaceId":
		return row.Dimensions.NamespaceID
	case "databaseId":
		return row.Dimensions.DatabaseID
	case "bucketName":
		return row.Dimensions.BucketName
	case "scriptName":
		return row.Dimensions.ScriptName
	}
	return row.Dimensions.Date
}

// clock returns the dimension that bounds the window, and the step at which a window may be split without splitting a span.
func (s Selection) clock() (dimension string, step time.Duration) {
	if s.Dataset == SQLStorage || s.Dataset == KVStorage {
		return "datetimeHour", time.Hour
	}
	return "datetimeMinute", 5 * time.Minute
}

// page writes the query for the rows from a key on.
func (s Selection) page(fromKey string, size int) string {
	clock, _ := s.clock()
	filter := []string{
		clock + "_geq: " + literal(s.Since.UTC().Format(time.RFC3339)),
		clock + "_lt: " + literal(s.Until.UTC().Format(time.RFC3339)),
	}
	for _, condition := range slices.Sorted(maps.Keys(s.Where)) {
		if len(s.Where[condition]) > 0 {
			filter = append(filter, condition+": "+literal(s.Where[condition]))
		}
	}
	if fromKey != "" {
		filter = append(filter, s.Dimensions[0]+"_geq: "+literal(fromKey))
	}
	ordered := slices.DeleteFunc(slices.Clone(s.Dimensions), func(dimension string) bool {
		// No source shows that the API can order by these, and paging does not need them.
		return dimension == "name" || dimension == "type"
	})
	order := strings.Join(ordered, "_ASC, ") + "_ASC"
	if s.OnlyAlone {
		// The API cannot filter by a figure, but can order by one, which puts the empty rows first.
		order = "max_activeWebsocketConnections_ASC, " + order
	}
	return fmt.Sprintf("%s(limit: %d, filter: {%s}, orderBy: [%s]) { dimensions { %s } %s }",
		s.Dataset, size, strings.Join(filter, ", "), order, strings.Join(s.Dimensions, " "), s.Figures)
}
