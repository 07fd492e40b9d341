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
	// FromSample says that Cloudflare scaled some requests and messages up from a sample, so a room's may be off.
	FromSample bool `json:"fromSample,omitempty"`

	RoomCount  int     `json:"rooms"`
	AwakeHours float64 `json:"awakeHours"`
	// CostUSD is that of all rooms, without storage and the Worker in front.
	CostUSD float64 `json:"cost"`
	// Usage has storage and the Worker too, and for the whole account its other products. ByMeter prices it.
	Usage   estimator.Usage    `json:"usage"`
	ByMeter []estimator.Charge `json:"byMeter"`
	ByClass []ClassTotal       `json:"byClass"`
	ByDay   []DayTotal         `json:"byDay"`
	// Bill is an estimate for this usage alone, after a whole month's allowances.
	Bill       estimator.Bill `json:"bill"`
	PricesAsOf string         `json:"pricesAsOf"`
	// OtherProducts is nil for a run, and where Cloudflare gives none of them.
	OtherProducts *OtherProducts `json:"otherProducts,omitempty"`
	// Deployments is nil unless a room ran in a preview.
	Deployments *Deployments `json:"deployments,omitempty"`
	// Logs is nil for a run, whose logs are counted and in the bill.
	Logs *LogsGuess `json:"logsGuess,omitempty"`
	// NotPriced names what is not in the bill: what a run's project uses, or what an account's report does not read.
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
	// Preview names the preview deployment that it ran in, if it is known to have.
	Preview string `json:"preview,omitempty"`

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
	// Previews is set on a total of the class's rooms in previews, which its other total leaves out.
	Previews bool `json:"previews,omitempty"`
}

// OtherProducts is what the whole account used of D1, Workers KV, R2 and Queues, whatever the report's scope:
// Cloudflare does not say which Worker used them.
type OtherProducts struct {
	// InBill is set for a report on the whole account. Any other report's Usage and Bill leave them out.
	InBill bool `json:"inBill"`
	// Lines has the meters that are known.
	Lines []estimator.Line `json:"lines"`
	// CostUSD is at list price. AddedUSD is what they add to the bill, and TotalUSD the bill with them.
	CostUSD  float64 `json:"cost"`
	AddedUSD float64 `json:"addedUsd"`
	TotalUSD float64 `json:"totalUsd"`
}

// Deployments divides the rooms, and nothing else, between production and preview deployments.
type Deployments struct {
	Production DeploymentTotal `json:"production"`
	Previews   DeploymentTotal `json:"previews"`
	// Unknown has the rooms whose namespace the account no longer lists.
	Unknown DeploymentTotal `json:"unknown,omitzero"`
	// ByPreview divides Previews by name, the dearest first, and PreviewsByMeter by meter.
	ByPreview       []DeploymentTotal  `json:"byPreview"`
	PreviewsByMeter []estimator.Charge `json:"previewsByMeter"`
}

// DeploymentTotal is what the rooms of production, or of one or all previews, used.
type DeploymentTotal struct {
	// Worker and Preview are set in the total of one preview.
	Worker  string          `json:"worker,omitempty"`
	Preview string          `json:"preview,omitempty"`
	Rooms   int             `json:"rooms"`
	Usage   estimator.Usage `json:"usage"`
	CostUSD float64         `json:"cost"`
}

// LogsGuess is what logs would add to the bill if every invocation wrote one. Logs are not read, so it is in no total.
type LogsGuess struct {
	Events float64 `json:"events"`
	// Bytes is the assumed size of each.
	Bytes    float64 `json:"bytes"`
	AddedUSD float64 `json:"addedUsd"`
}

// DayTotal is one day's usage. Usage and CostUSD are nil for a day with no data.
type DayTotal struct {
	// Date is YYYY-MM-DD.
	Date    string           `json:"date"`
	Usage   *estimator.Usage `json:"usage,omitempty"`
	CostUSD *float64         `json:"cost,omitempty"`
	Partial bool             `json:"partial,omitempty"`
	// NotCollected names, in words, the other products that are not known for the day. Its Usage leaves them out.
	NotCollected string `json:"notCollected,omitempty"`
}

// Previous is the month before a monthly report, where all of it is known.
type Previous struct {
	// Month is YYYY-MM.
	Month    string  `json:"month"`
	TotalUSD float64 `json:"totalUsd"`
	// ChangeUSD is this report's bill less that month's.
	ChangeUSD float64 `json:"changeUsd"`
	// Without names, in words, the other products that some day of either month lacks. Both figures leave them out.
	Without string `json:"without,omitempty"`
}

// Forecast is the bill for the current month if its remaining days are like the known ones.
type Forecast struct {
	Month        string  `json:"month"`
	KnownDays    int     `json:"knownDays"`
	UnroundedUSD float64 `json:"unroundedUsd"`
	TotalUSD     float64 `json:"totalUsd"`
	// Without names, in words, the other products that none of the days has.
	Without string `json:"without,omitempty"`
}
