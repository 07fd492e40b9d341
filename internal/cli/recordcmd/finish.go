package recordcmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/roomscope/roomscope/internal/cli"
	"github.com/roomscope/roomscope/internal/cli/initcmd"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/recorder"
	"github.com/roomscope/roomscope/internal/recorder/infer"
)

// finish writes the scenario, and says how it played. Its error is an exit code unless it did.
func (r *recording) finish(ctx context.Context, studied *infer.Recording) error {
	prover := recorder.Prover{Recording: studied, Theatre: r.theatre, Name: r.gameName(), Path: r.out, Say: r.say}
	for _, note := range studied.Notes {
		r.say(note)
	}
	var proof recorder.Proof
	var err error
	if r.theatre != nil {
		r.say(fmt.Sprintf("Recorded %s for %s. Playing the scenario in fresh rooms",
			format.Plural(studied.Players(), "player"), format.Seconds(studied.Length().Seconds())))
		proof, err = prover.Search(ctx)
	}
	if proof.Text == "" {
		// The recording is not thrown away for want of a proof.
		proof.Draft = studied.Read(infer.Choice{}, prover.Name)
	}
	if r.bot {
		return cmp.Or(r.writeBot(ctx, prover, proof.Choice.WayIn), err)
	}
	if writeErr := r.write(r.out, proof.Text); writeErr != nil {
		return writeErr
	}
	for _, note := range proof.Notes {
		r.say(note)
	}
	r.sayVariables(proof.Draft)
	switch {
	case ctx.Err() != nil:
		r.say("It has not been seen to play.")
		return cli.ExitInterrupted
	case err != nil:
		return err
	case r.theatre == nil:
		r.say("It has not been played, since there is no project here. Give --project or --url for that.")
	case proof.Holds():
		r.sayPlayed(studied, proof)
		return nil
	case proof.GotIn:
		r.say("It did not play as the recording did, in any reading. The first step that differs: " + proof.Difference)
		r.say("The players get in, so the moves seem to need the game's own logic. Edit its rules, or record again " +
			"with --bot --force for a bot that has the way in.")
	default:
		r.say("It did not play as the recording did, in any reading. The first step that differs: " + proof.Difference)
		r.say("See each step with: roomscope play " + r.out + " --trace, and the same --project or --url")
	}
	return cli.ExitInconclusive
}

func (r *recording) sayPlayed(studied *infer.Recording, proof recorder.Proof) {
	howFar := "The scenario played for as long as the recording, which had no end"
	if studied.Ends() {
		howFar = "The scenario played to the end"
	}
	r.say(fmt.Sprintf("%s; %s of %s answered alike, in %d rooms.", howFar, format.Count(proof.Alike),
		format.Plural(proof.Sends, "send"), proof.Rooms))
	if proof.Replayed > 0 {
		r.say(format.Plural(proof.Replayed, "move") + " could not be made a rule, and will be the same in every match.")
	}
	r.say("Set match in it to your own traffic, then run: roomscope measure")
}

func (r *recording) sayVariables(draft infer.Draft) {
	if names := slices.Sorted(maps.Keys(draft.Env)); len(names) > 0 {
		r.say("No credential was written. To play it, set in the environment: " + strings.Join(names, ", "))
	}
}

func (r *recording) writeBot(ctx context.Context, prover recorder.Prover, way infer.WayIn) error {
	bot, scenario := prover.Recording.Bot(way, prover.Name, filepath.Base(r.botFile()))
	// The declarations are ours and not the user's, so newer ones replace them.
	typesErr := os.WriteFile(filepath.Join(filepath.Dir(r.out), "roomscope.d.ts"), initcmd.BotTypes, 0o644)
	if err := errors.Join(typesErr, r.write(r.botFile(), bot.Text), r.write(r.out, scenario.Text)); err != nil {
		return err
	}
	r.sayVariables(bot)
	if r.theatre == nil || ctx.Err() != nil {
		r.say("It has not been played.")
		return cli.ExitInconclusive
	}
	refusal, err := prover.TryBot(ctx, scenario, bot)
	switch {
	case err != nil:
		return err
	case refusal != "":
		r.say("The bot did not get in: " + refusal)
	default:
		r.say("The bot's players get in. It plays no match until you have written its moves.")
	}
	return cli.ExitInconclusive
}

func (r *recording) write(path, text string) error {
	// The file may have been made while the game was being played.
	if _, err := os.Lstat(path); err == nil && !r.force {
		path += ".recorded"
	}
	err := cli.WriteFile(path, func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
	if err == nil {
		r.say("Wrote " + path)
	}
	return err
}

// gameName is that of the project's folder.
func (r *recording) gameName() string {
	if r.where.Project != nil {
		if folder, err := filepath.Abs(r.where.Project.Dir); err == nil && filepath.Dir(folder) != folder {
			return filepath.Base(folder)
		}
	}
	return "game"
}
