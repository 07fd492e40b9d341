package record

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/roomscope/roomscope/internal/cloudflare/deploy"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/target"
	"github.com/roomscope/roomscope/internal/view/profileview"
	"github.com/roomscope/roomscope/profiles"
	"github.com/roomscope/roomscope/runs"
)

// longestProfile is Cloudflare's limit, and locally keeps a profile's memory from growing with the run.
const longestProfile = 50 * time.Second

// captured is a profile with the runtime's CPU over the same time, where that is known.
type captured struct {
	target.Capture
	lasted, cpu time.Duration
}

func (t *Trial) runtimeCPU() time.Duration {
	if t.Site.Runtime == nil {
		return 0
	}
	load, _ := t.Site.Runtime.Load()
	return load.CPU
}

// capture takes the trial's profile. A failure costs the run nothing but a warning.
func (t *Trial) capture(ctx context.Context, length time.Duration) {
	if t.Site.Runtime == nil {
		// The players stay until it is over, so a deployed capture's retries are bounded.
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, length+target.ProfileGrace)
		defer cancel()
		length = max(length, deploy.ShortestProfile)
	}
	length = min(length, longestProfile)
	started, cpuBefore := time.Now(), t.runtimeCPU()
	// Read when sampling ends, before the runtime spends CPU on writing the profile out.
	cpuAfter := make(chan time.Duration, 1)
	go func() {
		Sleep(ctx, length)
		cpuAfter <- t.runtimeCPU()
	}()
	capture, err := target.Capture{}, errors.New("rooms at --url can be profiled only with --worker")
	if t.Site.Profile != nil {
		t.mutex.Lock()
		room := t.firstRoom
		t.mutex.Unlock()
		capture, err = t.Site.Profile(ctx, t.Spec.Profile, room, length)
	}
	if err != nil {
		t.profileFailed(err)
		return
	}
	t.captured = &captured{capture, min(length, time.Since(started)), <-cpuAfter - cpuBefore}
}

func (t *Trial) profileFailed(err error) {
	t.Find(runs.Finding{Code: "profile-failed", Severity: runs.SeverityWarning, Message: "The run has no " + t.Spec.Profile + " profile: " + t.Secrets.Text(err.Error()) + "."})
}

var notInFileName = regexp.MustCompile(`[^a-zA-Z0-9]+`)

func (t *Trial) saveProfile(result *runs.Result) {
	if t.captured == nil {
		return
	}
	taken, summary := t.captured, profiles.Top(t.captured.Profile)
	t.profilesTaken++
	name := strings.Trim(notInFileName.ReplaceAllString(t.Spec.Name, "-"), "-")
	saved := runs.Profile{
		Kind: t.Spec.Profile, File: path.Join("profiles", fmt.Sprintf("%02d-%.40s-%s.pb.gz", t.profilesTaken, name, t.Spec.Profile)),
		Seconds: taken.lasted.Round(time.Millisecond).Seconds(), Samples: summary.Samples, Players: result.Players / max(1, result.Rooms),
	}
	if err := profiles.Write(filepath.Join(t.Dir, saved.File), taken.Profile); err != nil {
		t.profileFailed(err)
		return
	}
	// Where rooms come and go, the one that a deployed profile is of may have left it early.
	if steady := result.Steady; steady.Ticks > 0 && (taken.Timeline != nil || !t.Spec.Rolling) {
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
	if taken.cpu > 0 && summary.Unit == "nanoseconds" {
		saved.OutsideJSPercent = new(math.Round(100 * max(0, 1-float64(summary.Total)/float64(taken.cpu))))
		if saved.Ticks > 0 {
			saved.CPUMsPerTick = new(math.Round(taken.cpu.Seconds()*1e5/saved.Ticks) / 100)
		}
	}
	for _, function := range summary.Functions[:min(8, len(summary.Functions))] {
		saved.Hottest = append(saved.Hottest, runs.Share{Name: function.Name, Percent: function.FlatPercent})
	}
	for _, kind := range summary.Kinds {
		saved.Kinds = append(saved.Kinds, runs.Share(kind))
	}
	result.Profiles = append(result.Profiles, saved)
}

// whatRanDuring is a sentence on a stall from the profile, or "" if there is none that covers it.
func (t *Trial) whatRanDuring(stall runs.Stall) string {
	if t.captured == nil || t.captured.Timeline == nil || t.Spec.Profile != "cpu" {
		return ""
	}
	from, length := Seconds(stall.AtSeconds-t.Since(t.captured.Started)), Seconds(stall.Ms/1000)
	if from+length/2 < 0 || from+length/2 > t.captured.lasted {
		return ""
	}
	during := t.captured.Timeline.Between(from, from+length)
	culprit, found := profiles.Culprit(during)
	if sampled := time.Duration(profiles.Top(during).Total); !found || sampled < length/5 {
		return " Hardly any JavaScript ran during it, so the time went to storage, compression or another process."
	}
	return fmt.Sprintf(" During it %s was running, in %.0f%% of the samples.", Locate(culprit), culprit.FlatPercent)
}

// Locate names a function with its place.
func Locate(function profiles.Function) string {
	if function.File == "" || strings.Contains(function.Name, function.File) {
		return function.Name
	}
	return fmt.Sprintf("%s (%s:%d)", function.Name, function.File, function.Line)
}

// judgeGrowth compares the CPU profiles of results that differ only in their players.
func (r *Recorder) judgeGrowth() {
	for _, sweep := range profileview.Sweeps(r.Dir, r.run.Results) {
		growths, _ := profiles.FasterThanPlayers(sweep.Taken)
		for _, growth := range growths {
			hour := r.AwakeCost(time.Hour.Seconds())
			r.Find(runs.Finding{Code: "superlinear", Severity: runs.SeverityWarning, Result: sweep.Largest, Message: fmt.Sprintf(
				"%s grows faster than the players: from %s to %s a tick between %d and %d players, about their number to the power %.1f. "+
					"It limits how many share a room's %s an hour. Look for a search through all players that is made for each player.",
				Locate(growth.Function), format.Seconds(growth.MsPerTick[0]/1000), format.Seconds(growth.MsPerTick[1]/1000),
				growth.Players[0], growth.Players[1], growth.Exponent, format.USD(hour))})
		}
	}
}
