package analytics

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/runs"
)

// FromRun reports on the rooms of a saved run. It fails if the run measured no usage.
func FromRun(run *runs.Run, prices estimator.Prices) (*Report, error) {
	since := run.StartedAt.UTC()
	report := &Report{
		Since: since, Until: since.Add(time.Duration(run.Seconds * float64(time.Second))),
		Scope: "one run of " + format.Text(run.Command), Rooms: []Room{}, Findings: []runs.Finding{},
	}
	for _, finding := range run.Findings {
		if finding.CostUSD > 0 || finding.MonthlyUSD > 0 || flagOf[finding.Code] != "" {
			report.Findings = append(report.Findings, finding)
		}
	}
	classes, measured := map[string]ClassTotal{}, false
	for _, result := range run.Results {
		name := format.Text(result.Name)
		if result.Usage == nil {
			report.Gaps = append(report.Gaps, fmt.Sprintf("The usage of %s was not measured, and is left out.", name))
			continue
		}
		if result.Partial {
			report.Gaps = append(report.Gaps, fmt.Sprintf("The run was cut short during %s.", name))
		}
		measured = true
		for _, name := range run.NotPriced(result) {
			if !slices.Contains(report.NotPriced, name) {
				report.NotPriced = append(report.NotPriced, name)
			}
		}
		report.Usage = report.Usage.Plus(prices.SizeLogs(*result.Usage))
		rooms := roomsOfResult(result, run, prices)
		unlisted := prices.ListCost(roomsOnly(prices.SizeLogs(*result.Usage)))
		for _, room := range rooms {
			unlisted -= room.CostUSD
		}
		if unlisted > 0.001*prices.ListCost(*result.Usage) {
			report.Gaps = append(report.Gaps, fmt.Sprintf(
				"%s of %s is in the totals but in no listed room: the run has no row for the objects that used it.", format.USD(unlisted), name))
		}
		report.Rooms = append(report.Rooms, rooms...)
		for class, usage := range result.UsageByClass {
			total := classes[class]
			total.Class, total.Usage = class, total.Usage.Plus(usage)
			// Where a match has objects of several classes, each class serves every room.
			total.Rooms += len(rooms)
			classes[class] = total
		}
	}
	if !measured {
		return nil, errors.New("the run has no usage, as its rooms were not metered; report on a run of the bench or of a --project")
	}
	report.Source = report.Usage.Source
	report.ByClass = slices.Collect(maps.Values(classes))
	report.AwakeHours = report.Usage.AwakeSeconds / 3600
	report.ByDay = []DayTotal{{
		Date: since.Format(time.DateOnly), Usage: new(report.Usage), CostUSD: new(prices.ListCost(report.Usage)), Partial: true,
	}}
	report.price(prices)
	return report, nil
}

func roomsOfResult(result runs.Result, run *runs.Run, prices estimator.Prices) []Room {
	flags := map[string][]string{}
	for _, finding := range run.Findings {
		flag := flagOf[finding.Code]
		for _, room := range finding.Rooms() {
			if flag != "" && !slices.Contains(flags[room], flag) {
				flags[room] = append(flags[room], flag)
			}
		}
	}
	class := strings.Join(slices.Sorted(maps.Keys(result.UsageByClass)), "+")
	var rooms []Room
	for _, row := range result.RoomRows {
		if row.Usage == nil {
			continue
		}
		room := Room{
			Class: class, Name: row.Name, Usage: roomsOnly(*row.Usage), Flags: append([]string{}, flags[row.Name]...),
			AwakeSeconds: row.Usage.AwakeSeconds, RowsWritten: row.Usage.RowsWritten, AwakeAloneSeconds: row.AwakeAloneSeconds,
		}
		room.CostUSD = prices.ListCost(room.Usage)
		if len(run.Results) > 1 {
			room.Name = result.Name + "/" + row.Name
		}
		rooms = append(rooms, room)
	}
	return rooms
}
