package rootcmd

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/cli"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/reports"
	"github.com/roomscope/roomscope/runs"
)

type estimateFlags struct {
	command *cobra.Command
	game    estimator.Game
	world   estimator.World
	peak    float64
	prices  cli.PriceFlags

	preset, usage, run, result, turnClock string
}

func newEstimate() *cobra.Command {
	command := &cobra.Command{
		Use:   "estimate",
		Short: "Work out a month's bill from a game's shape, from raw usage or from a measured run",
		Example: "  roomscope estimate --preset rts --matches-per-day 2000\n" +
			"  roomscope estimate --mode sync --matches-per-day 500 --players 8 --match-length 10m " +
			"--messages-per-minute 120\n" +
			"  roomscope estimate --run RUN --matches-per-day 500 --match-length 30m\n" +
			"  roomscope estimate --usage month.yaml",
		Args: cobra.NoArgs,
	}
	o := &estimateFlags{command: command, game: estimator.NewGame(), world: estimator.NewWorld(), peak: estimator.DefaultPeak}
	o.addFlags()
	output := cli.AddOutputFlags(command)
	command.RunE = func(*cobra.Command, []string) error {
		prices, err := o.prices.Or(estimator.ListPrices())
		if err != nil {
			return err
		}
		estimate, err := o.estimate(prices)
		if bad, ok := errors.AsType[*estimator.FieldError](err); ok && o.usage == "" {
			return fmt.Errorf("--%s %s", flagOf(bad.Field), bad.Problem)
		} else if err != nil {
			return err
		}
		if o.given("log-bytes") && estimate.LogBytes == 0 {
			why := format.Either(estimate.Usage.LogGB > 0, "logGb gives the size of the logs", "this usage has no logs")
			estimate.Warnings = append(estimate.Warnings, "--log-bytes changes nothing, since "+why+".")
		}
		return output.Show(reports.Estimate(estimate), estimate)
	}
	return command
}

func (o *estimateFlags) estimate(prices estimator.Prices) (estimator.Estimate, error) {
	switch {
	case o.usage != "":
		return o.fromUsage(prices)
	case o.run != "":
		return o.fromRun()
	}
	if err := o.applyPreset(); err != nil {
		return estimator.Estimate{}, err
	}
	if o.given("worlds") {
		if err := o.only("--worlds", slices.Concat(worldFlags, tickingFlags, []string{"wake"})); err != nil {
			return estimator.Estimate{}, err
		}
		return prices.EstimateWorld(o.world, o.game)
	}
	if err := o.checkShape(); err != nil {
		return estimator.Estimate{}, err
	}
	o.game.PlayersClock = o.turnClock == "players"
	return prices.EstimateGame(o.game, o.peak)
}

func (o *estimateFlags) given(flag string) bool { return o.command.Flags().Changed(flag) }

func (o *estimateFlags) checkShape() error {
	if absent := slices.DeleteFunc(slices.Clone(shapeFlags), o.given); len(absent) > 0 {
		return fmt.Errorf("a game's shape needs --%s; or give --preset (%s), --usage or --run",
			strings.Join(absent, ", --"), strings.Join(presetNames(), ", "))
	}
	if o.turnClock != "room" && o.turnClock != "players" {
		return fmt.Errorf("--turn-clock %q is unknown; choose from room, players", o.turnClock)
	}
	var ofMode []string
	switch o.game.Mode {
	case estimator.Event:
		ofMode = []string{"rows-per-move"}
	case estimator.Sync:
		ofMode = tickingFlags
	case estimator.Lockstep:
		ofMode = append([]string{"rows-per-turn", "turn-clock"}, tickingFlags...)
	default:
		// The estimator names the modes that there are.
		return nil
	}
	return o.only("--mode "+string(o.game.Mode), slices.Concat(shapeFlags, ofMode, []string{"wake", "peak"}))
}

func (o *estimateFlags) fromUsage(prices estimator.Prices) (estimator.Estimate, error) {
	if err := o.only("--usage", []string{"usage"}); err != nil {
		return estimator.Estimate{}, err
	}
	var usage estimator.Usage
	if err := cli.DecodeFile(o.usage, &usage, func() error { return usage.Check() }); err != nil {
		return estimator.Estimate{}, err
	}
	return prices.EstimateUsage(usage)
}

func (o *estimateFlags) fromRun() (estimator.Estimate, error) {
	allowed := []string{"run", "result", "matches-per-day", "match-length", "wake", "peak"}
	if err := o.only("--run", allowed); err != nil {
		return estimator.Estimate{}, err
	}
	run, err := runs.Read(o.run)
	if err != nil {
		return estimator.Estimate{}, err
	}
	prices, err := o.prices.Or(run.PriceList())
	if err != nil {
		return estimator.Estimate{}, err
	}
	result, err := o.pickResult(run)
	if err != nil {
		return estimator.Estimate{}, err
	}
	played := *cmp.Or(result.Played, &estimator.Played{})
	played.WakeSeconds = o.game.WakeSeconds
	played.MatchSeconds = cmp.Or(o.game.MatchSeconds, played.MatchSeconds)
	switch {
	case o.given("matches-per-day"):
		played.MatchesPerDay = o.game.MatchesPerDay
	case result.Played == nil:
		return estimator.Estimate{}, errors.New("the run's scenario has no match, so --matches-per-day is needed")
	}
	whole := result.PerMatch.Whole != nil
	switch endsByItself := result.PerMatch.EndsByItself; {
	case whole:
	case endsByItself && o.given("match-length"):
		return estimator.Estimate{}, errors.New(
			"--match-length does not go with a game that ends by itself, which is priced by its completed matches")
	case !endsByItself && played.MatchSeconds == 0:
		return estimator.Estimate{}, errors.New("--match-length is needed, and must be above 0")
	}
	estimate, err := prices.EstimateMeasured(*result.PerMatch, played, o.peak)
	estimate.NotPriced = run.NotPriced(result)
	switch {
	case run.Verdict == runs.Pass:
	case whole:
		estimate.Warnings = append(estimate.Warnings, fmt.Sprintf("The run's verdict is %s.", run.Verdict))
	default:
		estimate.Warnings = append(estimate.Warnings, fmt.Sprintf(
			"The run's verdict is %s. What a room that stays awake would cost is not in this bill.", run.Verdict))
	}
	return estimate, err
}

// pickResult needs no --result where the run has one result, or one with a match.
func (o *estimateFlags) pickResult(run *runs.Run) (runs.Result, error) {
	var names []string
	var withMatch []runs.Result
	for _, result := range run.Results {
		if result.PerMatch == nil {
			continue
		}
		names = append(names, result.Name)
		if result.Name == o.result || o.result == "" && len(run.Results) == 1 {
			return result, nil
		}
		if result.Played != nil {
			withMatch = append(withMatch, result)
		}
	}
	if o.result == "" && len(withMatch) == 1 {
		return withMatch[0], nil
	}
	if len(names) == 0 {
		return runs.Result{}, errors.New("this run cannot be priced: " +
			"it has no usage of a steady window or of a completed match, or it was mostly refused")
	}
	return runs.Result{}, fmt.Errorf("choose one of the run's results with --result: %q", names)
}
