package job

import (
	"context"
	"slices"

	"github.com/roomscope/roomscope/internal/judge"
	"github.com/roomscope/roomscope/internal/record"
	"github.com/roomscope/roomscope/runs"
)

// weighCompression plays a profiled room once more without compression, and gives its profile what that saved.
// The second room is profiled too, so that both bear that cost. If it cannot be played, the profile says nothing.
func weighCompression(ctx context.Context, run *running, shape prober, name string) {
	isProfiled := func(result runs.Result) bool { return result.Name == name }
	results := run.sofar().Results
	at := slices.IndexFunc(results, isProfiled)
	if at < 0 || !judge.WorthWeighing(results[at]) {
		return
	}
	var plain record.Outcome
	err := run.Aside(func(aside *record.Recorder) (err error) {
		spec := record.TrialSpec{Name: name + ", uncompressed", Probe: true, Profile: "cpu", Uncompressed: true}
		control := &running{Recorder: aside, beginPart: run.beginPart}
		plain, err = shape.probe(ctx, control, spec, results[at].Profiles[0].Players)
		return err
	})
	if err != nil || ctx.Err() != nil {
		return
	}
	run.Amend(func(saved *runs.Run) {
		profile := &saved.Results[at].Profiles[0]
		profile.CompressionPercent = judge.Compression(saved.Results[at], plain.Result)
		profile.KindsOfCPU = profile.AllKinds()
	})
}
