package cloudflaretest

import (
	"cmp"
	"strings"
	"time"
)

// The datasets.
const (
	Periodic    = "durableObjectsPeriodicGroups"
	Invocations = "durableObjectsInvocationsAdaptiveGroups"
	SQLStorage  = "durableObjectsSqlStorageGroups"
	KVStorage   = "durableObjectsStorageGroups"
	Workers     = "workersInvocationsAdaptive"
)

// Row is one record of a dataset, before grouping. It cannot be seen before its Time.
type Row struct {
	Time                                          time.Time
	NamespaceID, ObjectID, Name, ScriptName, Type string
	// Values are by the schema's names, such as activeTime.
	Values map[string]float64
	// Labels are its other dimensions, such as bucketName.
	Labels map[string]string
}

// Add adds rows to a dataset.
func (s *Server) Add(dataset string, rows ...Row) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, row := range rows {
		if row, kept := s.losses.apply(dataset, row); kept {
			s.rows[dataset] = append(s.rows[dataset], row)
		}
	}
}

// value is a dimension's text, or its time in Unix seconds.
type value struct {
	text string
	unix int64
}

func (v value) compare(other value) int {
	if v.unix != other.unix {
		return cmp.Compare(v.unix, other.unix)
	}
	return strings.Compare(v.text, other.text)
}

// secondsIn has the dimensions that are times, with their grain.
var secondsIn = map[string]int64{
	"datetime": 1, "datetimeMinute": 60, "datetimeFiveMinutes": 300, "datetimeFifteenMinutes": 900,
	"datetimeHour": 3600, "datetimeSixHours": 6 * 3600, "date": 24 * 3600,
}

func layoutOf(dimension string) string {
	if dimension == "date" {
		return time.DateOnly
	}
	return time.RFC3339
}

func readerOf(dimension string) func(*Row) value {
	if grain := secondsIn[dimension]; grain > 0 {
		return func(r *Row) value { return value{unix: r.Time.Unix() / grain * grain} }
	}
	switch dimension {
	case "namespaceId":
		return func(r *Row) value { return value{text: r.NamespaceID} }
	case "objectId":
		return func(r *Row) value { return value{text: r.ObjectID} }
	case "name":
		return func(r *Row) value { return value{text: r.Name} }
	case "scriptName":
		return func(r *Row) value { return value{text: r.ScriptName} }
	case "type":
		return func(r *Row) value { return value{text: r.Type} }
	case "status":
		return func(*Row) value { return value{text: "success"} }
	}
	return func(r *Row) value { return value{text: r.Labels[dimension]} }
}
