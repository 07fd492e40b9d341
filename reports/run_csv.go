package reports

import (
	"encoding/csv"
	"encoding/json"
	"io"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/roomscope/roomscope/runs"
)

// csvFigures are JSON paths in a result, and so the names that budgets use.
var csvFigures = strings.Fields(`rooms players joins.ok joins.failed joinMs.p50 joinMs.p99
	ticksPerSecond.asked ticksPerSecond.median ticksPerSecond.worst framesPerSecond.median framesPerSecond.worst
	frameGapMs.p50 frameGapMs.p99 frameGapMs.max sentKbPerSecond.median wireKbPerSecond.median
	commands.sent commands.acked commands.rejected commands.unanswered commandMs.p50 commandMs.p95 commandMs.p99 commandMs.max
	usage.awakeSeconds usage.requests usage.messagesIn usage.rowsWritten usage.rowsRead usage.workerRequests
	listCostUsd roomHourUsd playerHourUsd matchUsd monthlyUsd runtime.cpuPercent runtime.cpuMsPerTick generator.lagMs.p99`)

// WriteRunCSV writes a row for each result. A figure that was not measured is an empty cell.
func WriteRunCSV(w io.Writer, run *runs.Run) error {
	rows := [][]string{append([]string{"name"}, csvFigures...)}
	for _, result := range run.Results {
		result.Series, result.RoomRows = nil, nil
		text, err := json.Marshal(result)
		if err != nil {
			return err
		}
		row := cells(inert(result.Name))
		for _, figure := range gjson.GetManyBytes(text, csvFigures...) {
			row = append(row, figure.Raw)
		}
		rows = append(rows, row)
	}
	return csv.NewWriter(w).WriteAll(rows)
}
