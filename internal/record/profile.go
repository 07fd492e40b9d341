package record

import (
	"context"
	"fmt"
	"math"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/roomscope/roomscope/internal/cloudflare/deploy"
	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/judge"
	"github.com/roomscope/roomscope/internal/swarm/clock"
	"github.com/roomscope/roomscope/internal/target"
	"github.com/roomscope/roomscope/profiles"
	"github.com/roomscope/roomscope/runs"
)

// longestProfile is Cloudflare's limit, and locally keeps a profile's memory from growing with the run.
const longestProfile = 50 * time.Second

// captured is a profile with the runtime's CPU over the same time, where that is known.
type captured struct {
	target.Capture
	lasted time.Duration
	cpu    usedCPU
}

// usedCPU is the runtime's CPU in each of several equal times, in seconds.
type usedCPU []float64

// watchCPU reads it about once a second, and at least four times.
func (t *Trial) watchCPU(ctx context.Context, length time.Duration) (used usedCPU) {
	parts := max(4, length/time.Second)
	started, before := time.Now(), t.runtimeCPU()
	for part := range parts {
		clock.Sleep(ctx, time.Until(started.Add(length*(part+1)/parts)))
		after := t.runtimeCPU()
		used = append(used, (after - before).Seconds())
		before = after
	}
	return used
}

// total also gives its standard error.
func (u usedCPU) total() (seconds, noise float64) {
	count := float64(len(u))
	for _, part := range u {
		seconds += part
	}
	var squares float64
	for _, part := range u {
		squares += (part - seconds/count) * (part - seconds/count)
	}
	return seconds, math.Sqrt(count * squares / (count - 1))
}

// runtimeCPU is 0 where it is not known.
func (t *Trial) runtimeCPU() time.Duration {
	load, _ := t.Site.Load()
	return load.CPU
}

// capture takes the trial's profile. A failure costs the run nothing but a warning.
func (t *Trial) capture(ctx context.Context, length time.Duration) {
	if !t.Site.Local() {
		// The players stay until it is over, so a deployed capture's retries are bounded.
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, length+target.ProfileGrace)
		defer cancel()
		length = max(length, deploy.ShortestProfile)
	}
	length = min(length, longestProfile)
	started := time.Now()
	// It ends with the sampling, before the runtime spends CPU on writing the profile out.
	used := make(chan usedCPU, 1)
	go func() { used <- t.watchCPU(ctx, length) }()
	t.mutex.Lock()
	room := t.firstRoom
	t.mutex.Unlock()
	capture, err := t.Site.Profile(ctx, t.Spec.Profile, room, length)
	if err != nil {
		t.profileFailed(err)
		return
	}
	t.captured = &captured{capture, min(length, time.Since(started)), <-used}
}

func (t *Trial) profileFailed(err error) {
	found := judge.New(finding.ProfileFailed, "The run has no %s profile: %v.", t.Spec.Profile, err)
	t.keep(judge.Judgement{Findings: []runs.Finding{found}})
}

var notInFileName = regexp.MustCompile(`[^a-zA-Z0-9]+`)

func (t *Trial) saveProfile(result *runs.Result) {
	if t.captured == nil {
		return
	}
	taken, summary := t.captured, profiles.Top(profiles.FoldMeter(t.captured.Profile))
	t.recorder.profilesTaken++
	name := strings.Trim(notInFileName.ReplaceAllString(t.Spec.Name, "-"), "-")
	file := fmt.Sprintf("%02d-%.40s-%s.pb.gz", t.recorder.profilesTaken, name, t.Spec.Profile)
	saved := runs.Profile{
		Kind: t.Spec.Profile, File: path.Join("profiles", file), Samples: summary.Samples,
		Seconds: taken.lasted.Round(time.Millisecond).Seconds(), Players: result.Players / max(1, result.Rooms),
	}
	if err := profiles.Write(filepath.Join(t.recorder.Dir, saved.File), taken.Profile); err != nil {
		t.profileFailed(err)
		return
	}
	// Where rooms come and go, the one that a deployed profile is of may have left it early.
	if steady := result.Steady; steady.Ticks > 0 && (taken.Timeline != nil || !t.rolls()) {
		// A local profile is of every room, and a deployed one of one.
		over := steady.RoomSeconds
		if taken.Timeline != nil {
			over = steady.Seconds
		}
		saved.Ticks = math.Round(steady.Ticks / over * saved.Seconds)
	}
	if t.askedTicks > 0 {
		saved.TickBudgetMs = new(1000 / t.askedTicks)
	}
	for _, function := range summary.Functions[:min(8, len(summary.Functions))] {
		saved.Hottest = append(saved.Hottest, runs.Share{Name: function.Name, Percent: function.FlatPercent})
	}
	for _, kind := range summary.Kinds {
		saved.Kinds = append(saved.Kinds, runs.Share(kind))
	}
	if summary.Unit == "nanoseconds" {
		accountForCPU(&saved, taken.cpu, time.Duration(summary.Total))
	}
	result.Profiles = append(result.Profiles, saved)
}

// accountForCPU sets a profile's samples against the runtime's CPU, if that is known.
func accountForCPU(saved *runs.Profile, used usedCPU, sampled time.Duration) {
	cpu, noise := used.total()
	saved.CPUSeconds = max(0, math.Round(1000*cpu)/1000)
	if saved.CPUSeconds == 0 {
		return
	}
	saved.CPUNoisePercent = math.Round(1000*noise/cpu) / 10
	saved.SampledSeconds = sampled.Round(time.Millisecond).Seconds()
	saved.OutsideJSPercent = new(math.Round(100 * (1 - saved.Sampled())))
	saved.KindsOfCPU = saved.AllKinds()
	if saved.Ticks > 0 {
		saved.CPUMsPerTick = new(math.Round(cpu*1e5/saved.Ticks) / 100)
	}
}

// stalled sets a result's stalls beside its profile, which can tell what ran during them.
func (t *Trial) stalled(stalls []runs.Stall) judge.Stalled {
	seen := judge.Stalled{Stalls: stalls, SharedThread: t.Site.Local() && t.Spec.RoomsAtOnce > 1}
	if t.captured != nil && t.Spec.Profile == "cpu" {
		seen.Timeline = t.captured.Timeline
		seen.ProfiledAtSeconds = t.recorder.Since(t.captured.Started)
		seen.ProfiledFor = t.captured.lasted
	}
	return seen
}
