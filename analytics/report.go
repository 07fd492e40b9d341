// Package analytics says what rooms used, by Cloudflare's analytics or a local run's meter, and draws findings from it.
package analytics

import (
	"time"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/runs"
)

// Report is what every room used in a period. Times are in UTC, and costs are at list price.
type Report struct {
	Since  time.Time        `json:"since"`
	Until  time.Time        `json:"until"`
	Source estimator.Source `json:"source"`
	// Scope says in words what is covered, and WholeAccount whether that is everything.
	Scope        string `json:"scope"`
	WholeAccount bool   `json:"wholeAccount"`
	// Gaps says what is partial, still arriving or past retention. None of that is shown as zero.
	Gaps []string `json:"gaps,omitempty"`

	RoomCount  int     `json:"rooms"`
	AwakeHours float64 `json:"awakeHours"`
	// CostUSD is that of all rooms, without storage and the Worker in front.
	CostUSD float64 `json:"cost"`
	// Usage has storage and the Worker too, and ByMeter prices it.
	Usage   estimator.Usage    `json:"usage"`
	ByMeter []estimator.Charge `json:"byMeter"`
	ByClass []ClassTotal       `json:"byClass"`
	ByDay   []DayTotal         `json:"byDay"`
	// Bill is an estimate for this usage alone, after a whole month's allowances.
	Bill       estimator.Bill `json:"bill"`
	PricesAsOf string         `json:"pricesAsOf"`
	// NotPriced names what a run's project uses that is not in the bill. What else an account uses is not known.
	NotPriced []string  `json:"notPriced,omitempty"`
	Previous  *Previous `json:"previousMonth,omitempty"`
	Forecast  *Forecast `json:"forecast,omitempty"`

	// Findings are the dearest first.
	Findings []runs.Finding `json:"findings"`
	// Rooms is every room, the dearest first. A view may cut it short.
	Rooms []Room `json:"top"`
}

// Room is one Durable Object. A figure that is not known is nil.
type Room struct {
	Class string `json:"class"`
	// Name comes from players, and may be empty.
	Name        string `json:"room"`
	ObjectID    string `json:"objectId"`
	NamespaceID string `json:"namespaceId"`
	Worker      string `json:"worker,omitempty"`

	AwakeSeconds    float64 `json:"awakeSeconds"`
	CostUSD         float64 `json:"cost"`
	RowsWritten     float64 `json:"rowsWritten"`
	MostConnections *int    `json:"mostConnections,omitempty"`
	// AwakeAloneSeconds is awake time in five-minute spans without a connection.
	AwakeAloneSeconds   *float64 `json:"awakeAloneSeconds,omitempty"`
	LongestAloneSeconds *float64 `json:"longestAloneSeconds,omitempty"`
	// RequestsOnly is set when nothing else has arrived: its time awake and its rows are then not known, and its cost is partial.
	RequestsOnly bool `json:"requestsOnly,omitempty"`
	// Flags are its findings, as short texts.
	Flags []string        `json:"flags"`
	Usage estimator.Usage `json:"usage"`
}

// ClassTotal is what one class's rooms used.
type ClassTotal struct {
	Class   string          `json:"class"`
	Worker  string          `json:"worker,omitempty"`
	Rooms   int             `json:"rooms"`
	Usage   estimator.Usage `json:"usage"`
	CostUSD float64         `json:"cost"`
}

// DayTotal is one day's usage. Usage and CostUSD are nil for a day with no data.
type DayTotal struct {
	// Date is YYYY-MM-DD.
	Date    string           `json:"date"`
	Usage   *estimator.Usage `json:"usage,omitempty"`
	CostUSD *float64         `json:"cost,omitempty"`
	Partial bool             `json:"partial,omitempty"`
}

// Previous is the month before a monthly report, where all of it is known.
type Previous struct {
	// Month is YYYY-MM.
	Month    string  `json:"month"`
	TotalUSD float64 `json:"totalUsd"`
	// ChangeUSD is this report's bill less that month's.
	ChangeUSD float64 `json:"changeUsd"`
}

// Forecast is the bill for the current month if its remaining days are like the known ones.
type Forecast struct {
	Month        string  `json:"month"`
	KnownDays    int     `json:"knownDays"`
	UnroundedUSD float64 `json:"unroundedUsd"`
	TotalUSD     float64 `json:"totalUsd"`
}
