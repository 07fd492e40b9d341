package reports

import (
	"encoding/csv"
	"encoding/json"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/roomscope/roomscope/analytics"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/runs"
)

// WriteRoomsCSV writes every room, the dearest first. A figure that is not known is an empty cell.
func WriteRoomsCSV(w io.Writer, r *analytics.Report) error {
	out := csv.NewWriter(w)
	if err := out.Write(cells("class", "room", "objectId", "namespaceId", "worker", "awakeSeconds", "awakeAloneSeconds", "longestAloneSeconds",
		"mostConnections", "requests", "alarms", "messagesIn", "rowsWritten", "rowsRead", "kvReadUnits", "kvWriteUnits", "kvDeletes", "cost", "flags",
		"preview")); err != nil {
		return err
	}
	for _, room := range r.Rooms {
		used := room.Usage
		known := func(figure float64) string { return format.Either(room.RequestsOnly, "", decimal(figure)) }
		if err := out.Write(cells(inert(room.Class), inert(room.Name), inert(room.ObjectID), inert(room.NamespaceID), inert(room.Worker),
			known(room.AwakeSeconds), orEmpty(room.AwakeAloneSeconds), orEmpty(room.LongestAloneSeconds), orEmpty(room.MostConnections),
			decimal(used.Requests), decimal(used.Alarms), decimal(used.MessagesIn), known(room.RowsWritten), known(used.RowsRead),
			known(used.KVReadUnits), known(used.KVWriteUnits), known(used.KVDeletes), decimal(room.CostUSD), inert(strings.Join(room.Flags, "; ")),
			inert(room.Preview))); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

// formulaAfterSemicolon guards the spreadsheets that split cells at semicolons, as many in Europe do.
var formulaAfterSemicolon = regexp.MustCompile(`;([\s"]*[=+\-@])`)

// inert keeps a spreadsheet from running a cell as a formula.
func inert(text string) string {
	text = formulaAfterSemicolon.ReplaceAllString(format.Text(text), ";'$1")
	if strings.IndexAny(strings.TrimSpace(text), "=+-@＝＋－＠") == 0 {
		return "'" + text
	}
	return text
}

func decimal(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }

func orEmpty[N int | float64](value *N) string {
	if value == nil {
		return ""
	}
	return decimal(float64(*value))
}

// csvFigures are JSON paths in a result, and so the names that budgets use.
var csvFigures = strings.Fields(`rooms players joins.ok joins.failed joinMs.p50 joinMs.p99
	ticksPerSecond.asked ticksPerSecond.median ticksPerSecond.worst framesPerSecond.median framesPerSecond.worst
	frameGapMs.p50 frameGapMs.p99 frameGapMs.max sentKbPerSecond.median wireKbPerSecond.median
	commands.sent commands.acked commands.rejected commands.unanswered commandMs.p50 commandMs.p95 commandMs.p99 commandMs.max
	usage.awakeSeconds usage.requests usage.messagesIn usage.rowsWritten usage.rowsRead usage.workerRequests
	listCostUsd roomHourUsd playerHourUsd matchUsd monthlyUsd runtime.cpuPercent runtime.cpuMsPerTick generator.lagMs.p99
	usage.d1RowsRead usage.d1RowsWritten usage.workersKvReads usage.workersKvWrites usage.workersKvDeletes
	usage.workersKvLists usage.r2ClassA usage.r2ClassB usage.queueOperations usage.logEvents usage.logGb twelfthMonthUsd`)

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
