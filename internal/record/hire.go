package record

import (
	"fmt"

	"github.com/roomscope/roomscope/internal/target"
	"github.com/roomscope/roomscope/runs"
)

// Forecaster is a plan that can say what it will use, as it must to be played where that costs money.
type Forecaster interface {
	Forecast() target.Forecast
}

func (r *Recorder) approveCost() error {
	hired, ok := r.Target.(target.Hired)
	if !ok {
		return nil
	}
	plan, ok := r.Scenario.(Forecaster)
	if !ok {
		return fmt.Errorf("%s cannot say what it would cost, so it does not go with --cloudflare", r.Command)
	}
	return hired.Approve(plan.Forecast(), r.Prices)
}

func (r *Recorder) release() error {
	hired, ok := r.Target.(target.Hired)
	if !ok {
		return nil
	}
	err := hired.Release()
	if err != nil && r.journal != nil {
		r.journal.AddFinding(runs.Finding{Code: "bench-left", Severity: runs.SeverityWarning, Message: r.Secrets.Text(err.Error())})
	}
	return err
}
