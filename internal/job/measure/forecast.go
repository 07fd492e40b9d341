package measure

import "github.com/roomscope/roomscope/internal/target"

// Forecast implements record.Forecaster.
func (m Measure) Forecast() target.Forecast {
	search := m.Search
	// The profiled room is one more at the edge.
	search.Repeat++
	return search.Forecast().Plus(m.Soak.Forecast())
}
