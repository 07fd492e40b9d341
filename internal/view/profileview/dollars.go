package profileview

import (
	"cmp"
	"math"

	"github.com/google/pprof/profile"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/profiles"
)

// Dollars is a month's bill as a profile. Each stack is a meter, a cause and a line of code. Its default value is the
// first month's bill, or the list cost where the allowances cover everything.
func Dollars(lines []estimator.CostLine) *profile.Profile {
	p := &profile.Profile{DefaultSampleType: "list_cost"}
	for _, name := range []string{"month", "twelfth_month", "list_cost"} {
		p.SampleType = append(p.SampleType, &profile.ValueType{Type: name, Unit: profiles.Cents})
	}
	locations := map[profile.Function]*profile.Location{}
	locate := func(name, file string, line int) *profile.Location {
		function := profile.Function{Name: format.Text(name), Filename: format.Text(file), StartLine: int64(line)}
		if known := locations[function]; known != nil {
			return known
		}
		location := &profile.Location{ID: uint64(len(locations) + 1)}
		locations[function] = location
		function.ID = location.ID
		location.Line = []profile.Line{{Function: &function, Line: function.StartLine}}
		p.Function = append(p.Function, &function)
		p.Location = append(p.Location, location)
		return location
	}
	cents := func(usd float64) int64 { return int64(math.Round(usd * 100)) }
	for _, line := range lines {
		if cents(line.MonthlyUSD) > 0 {
			p.DefaultSampleType = "month"
		}
		p.Sample = append(p.Sample, &profile.Sample{
			Value: []int64{cents(line.MonthlyUSD), cents(line.TwelfthMonthUSD), cents(line.ListUSD)},
			Location: []*profile.Location{
				locate(line.Where()+": "+line.What, line.File, line.Line),
				locate(cmp.Or(line.Cause, "no cause"), "", 0),
				locate(line.Meter.Label(), "", 0),
			},
		})
	}
	return p
}
