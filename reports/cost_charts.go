package reports

import (
	"cmp"
	"math"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/runs"
)

func awakeChart(run *runs.Run) []chart {
	leaked := map[string]bool{}
	for _, found := range run.Findings {
		for _, room := range found.Rooms() {
			leaked[room] = leaked[room] || found.Code == finding.AwakeAlone.Code
		}
	}
	rooms := series{name: "A room", color: palette[0], as: asDots}
	leaks := series{name: "Awake with nobody in it", color: palette[5], as: asTriangles}
	silent := series{name: "Held by silent sockets, within its timeout", color: palette[4], as: asDots}
	var longest float64
	for _, result := range run.Results {
		for _, room := range result.RoomRows {
			if room.Usage == nil {
				continue
			}
			kind := &rooms
			if leaked[room.Name] {
				kind = &leaks
			} else if room.Ending == "silent" {
				kind = &silent
			}
			kind.add(room.PlayedSeconds, room.Usage.AwakeSeconds)
			longest = max(longest, room.PlayedSeconds)
		}
	}
	even := series{name: "Awake for as long as played", color: guide, as: asDashes}
	even.add(0, 0)
	even.add(longest, longest)
	return xyChart("Time awake against time played", scale{axis: axis{"Played (s)", plain}}, scale{axis: axis{"Awake (s)", plain}}, even, rooms, silent, leaks)
}

// sortedBars is a bar chart with the longest first, or none if there are no bars.
func sortedBars(title string, values axis, bars []bar) []chart {
	bars = slices.DeleteFunc(bars, func(b bar) bool { return *b.value == 0 })
	if len(bars) == 0 {
		return nil
	}
	slices.SortStableFunc(bars, func(a, b bar) int { return cmp.Compare(*b.value, *a.value) })
	return []chart{barChart(title, values, bars)}
}

// leading is the result that stands for a run: the one with a bill, or else the largest room that kept up.
func leading(results []runs.Result) runs.Result {
	rank := func(r runs.Result) []int {
		weight := map[bool]int{true: 1}
		return []int{weight[r.Estimate != nil], weight[r.Soak == nil], weight[keptUp(r)], r.Players / max(1, r.Rooms)}
	}
	return slices.MaxFunc(results, func(a, b runs.Result) int { return slices.Compare(rank(a), rank(b)) })
}

func bytesCharts(results []runs.Result) []chart {
	result := leading(results)
	var kinds, encoded []bar
	for _, kind := range sortedKeys(result.Traffic) {
		kinds = append(kinds, bar{label: kind, value: new(float64(result.Traffic[kind].Bytes) / float64(max(1, result.Joins.OK)))})
	}
	addEncodings := func(name string, play runs.Play) {
		if play.WireKBPerSecond != nil {
			encoded = append(encoded, bar{label: name + " on the wire", value: &play.WireKBPerSecond.Median})
		}
	}
	if result.SentKBPerSecond != nil && len(result.Groups) == 0 {
		encoded = append(encoded, bar{label: "As the room sent it", value: &result.SentKBPerSecond.Median})
		addEncodings(format.Either(result.Joins.Compressed > 0, "Deflated,", "Not deflated,"), result.Play)
	}
	for _, group := range sortedKeys(result.Groups) {
		addEncodings(group, result.Groups[group])
	}
	size := axis{"Bytes for each player, as sent", func(bytes float64) string { return humanize.Bytes(uint64(bytes)) }}
	return slices.Concat(
		sortedBars("Bytes by kind of frame, in "+result.Name, size, kinds),
		sortedBars("Bytes by encoding, in "+result.Name, axis{"KB a second for each player", format.Number}, encoded))
}

// meterChart shows what some charges come to so many times over, without those that are under a cent.
func meterChart(title, unit string, charges []estimator.Charge, times float64) []chart {
	var bars []bar
	for _, charge := range charges {
		if usd := times * charge.ListUSD; usd >= format.HalfCent {
			bars = append(bars, bar{label: charge.Label, value: new(math.Round(100*usd) / 100)})
		}
	}
	return sortedBars(title, axis{unit, format.Price}, bars)
}

func billCharts(e estimator.Estimate) []chart {
	var charges []estimator.Charge
	for _, line := range e.Lines {
		charges = append(charges, line.Charge)
	}
	byMeter := meterChart("A month's cost by meter", "List cost, before allowances (USD)", charges, 1)
	return slices.Concat(byMeter, monthChart(e), dollarsChart(e.CostLines))
}

func monthChart(e estimator.Estimate) []chart {
	if len(e.Curve) == 0 {
		return nil
	}
	cloudflare := series{name: "Cloudflare", color: palette[0]}
	here := series{name: "This game", color: palette[5], as: asTriangles}
	breakEven, lines := series{color: guide, as: asMarks}, make([]series, len(e.Hosts))
	for _, point := range e.Curve {
		cloudflare.add(point.MatchesPerDay, point.TotalUSD)
		for i, usd := range point.HostsUSD {
			lines[i].name, lines[i].color = e.Hosts[i].Name, palette[(i+1)%len(palette)]
			if e.Curve[0].HostsUSD[i] == 0 {
				lines[i].name += " (free at first)"
			}
			lines[i].add(point.MatchesPerDay, usd)
		}
	}
	here.add(e.Match.PerDay, e.TotalUSD)
	if from := e.Hosts[0].CheaperFrom; from != nil && *from >= e.Curve[0].MatchesPerDay && *from <= e.Curve[len(e.Curve)-1].MatchesPerDay {
		breakEven.name = "Break-even with a server: " + format.Count(*from) + " a day"
		breakEven.add(*from, 0)
	}
	return xyChart("The monthly bill against matches a day", scale{axis: axis{"Matches a day", plain}, log: true},
		scale{axis: axis{"A month (USD)", func(usd float64) string { return "$" + plain(usd) }}, log: true}, append(lines, cloudflare, here, breakEven)...)
}

func addRunCharts(p *Page, run *runs.Run) {
	if len(run.Results) == 0 {
		return
	}
	p.addCharts("Speed", ticksChart(run), percentileChart(run.Results), timeChart(run.Results))
	p.addCharts("Sleep and traffic", awakeChart(run), bytesCharts(run.Results))
	if result := leading(run.Results); result.Estimate != nil {
		p.addCharts("Cost", billCharts(estimateOf(result)))
	} else {
		const unit = "List cost of a thousand such runs (USD)"
		p.addCharts("Cost", meterChart("Cost by meter, in "+result.Name, unit, result.CostByMeter, 1000))
	}
}
