// Package recorder finds the reading of a recording that plays as it did.
//
// Beneath it, proxy and har make a tape, and infer reads that in each of its ways.
package recorder

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/job"
	"github.com/roomscope/roomscope/internal/recorder/infer"
	"github.com/roomscope/roomscope/internal/recorder/tape"
)

const (
	// usualRooms is how many fresh rooms a draft must play. Random moves can end a match or two by luck, and so can
	// a replay if the game deals or draws lots, so those play more where that takes little time.
	usualRooms, randomRooms = 2, 12
	timeForMore             = 10 * time.Second
)

// Proof is a draft, and how it played.
type Proof struct {
	infer.Draft
	infer.Comparison
	Choice infer.Choice
}

// Holds reports whether it played as the recording did.
func (p Proof) Holds() bool { return p.GotIn && p.Difference == "" }

// Prover tries drafts on a game.
type Prover struct {
	Recording *infer.Recording
	Theatre   *job.Theatre
	// Name is the scenario's, and Path that of its file.
	Name, Path string
	Say        func(message string)
}

// Search tries each way in until the players get in, and then each reading of their moves.
// It returns the first that holds, or else the one that came nearest.
func (p Prover) Search(ctx context.Context) (best Proof, err error) {
	tried := map[string]bool{}
	for choice := (infer.Choice{}); choice.WayIn < infer.WaysIn && choice.Moves < infer.ReadingsOfMoves; {
		proof := Proof{Draft: p.Recording.Read(choice, p.Name), Choice: choice}
		if !tried[proof.Text] {
			if len(tried) > 0 {
				p.Say("Trying another reading of the recording")
			}
			tried[proof.Text] = true
			if proof.Comparison, err = p.play(ctx, proof.Draft); err != nil {
				return best, err
			}
			if proof.Holds() {
				return proof, nil
			}
			if best.Text == "" || proof.GotIn && !best.GotIn {
				best = proof
			}
		}
		if best.GotIn {
			choice.Moves++
		} else {
			choice.WayIn++
		}
	}
	return p.tryRetrying(ctx, best)
}

// tryRetrying is the last resort, for random moves that were refused. It returns the nearest proof if that fails too.
func (p Prover) tryRetrying(ctx context.Context, nearest Proof) (_ Proof, err error) {
	p.Recording = p.Recording.Retrying(nearest.Refusal)
	if !nearest.Random || p.Recording == nil {
		return nearest, nil
	}
	p.Say("Trying another reading of the recording")
	proof := Proof{Draft: p.Recording.Read(nearest.Choice, p.Name), Choice: nearest.Choice}
	if proof.Comparison, err = p.play(ctx, proof.Draft); err != nil || !proof.Holds() {
		return nearest, err
	}
	proof.Notes = append(proof.Notes, fmt.Sprintf("Its moves are random. Another %s were refused and made again, "+
		"so a match takes more messages than a person's. A bot can choose better.", format.Count(proof.Retried)))
	return proof, nil
}

func (p Prover) play(ctx context.Context, draft infer.Draft) (infer.Comparison, error) {
	// Random moves can take far longer to end a match than a person's did.
	const longer, muchLonger, margin = 4, 30, 3 * time.Second
	recording := p.Recording
	rehearsal := job.Rehearsal{
		File: job.File{Path: p.Path, Text: []byte(draft.Text)}, Env: draft.Env,
		Length: recording.Length() + margin/2, Silence: 2*recording.LongestSilence() + margin,
	}
	if recording.Ends() {
		rehearsal.Length = longer*recording.Length() + 10*margin
	} else {
		// Sends at a random rate leave long gaps.
		rehearsal.Silence = rehearsal.Length
	}
	rehearsal.FastLength = rehearsal.Length
	if recording.Ends() {
		rehearsal.FastLength = muchLonger*recording.Length() + 10*margin
	} else if draft.Random {
		// A random move may be refused only once the board has filled.
		rehearsal.FastLength = max(rehearsal.Length, infer.UsualDuration)
	}
	var plays []tape.Play
	began := time.Now()
	rehearsal.Another = func(play tape.Play) bool {
		play.Trouble = cmp.Or(play.Trouble, recording.Shortfall(draft, play))
		plays = append(plays, play)
		mayBeLuck := (draft.Random || draft.Replayed > 0) && len(plays) < randomRooms && time.Since(began) < timeForMore
		return (len(plays) < usualRooms || mayBeLuck) && recording.Compare(play).Difference == ""
	}
	err := p.Theatre.Rehearse(ctx, rehearsal)
	if unreadable, is := errors.AsType[job.UnreadableError](err); is {
		return infer.Comparison{Difference: "the scenario could not be read: " + unreadable.Error()}, nil
	}
	compared := recording.Compare(plays...)
	compared.Difference = p.Theatre.Secrets.Text(compared.Difference)
	return compared, err
}

// TryBot returns why a bot's players did not get in, or "". The bot must have been written beside the scenario.
func (p Prover) TryBot(ctx context.Context, scenario, bot infer.Draft) (refusal string, err error) {
	const moment = 200 * time.Millisecond
	err = p.Theatre.Rehearse(ctx, job.Rehearsal{
		File: job.File{Path: p.Path, Text: []byte(scenario.Text)}, Env: bot.Env,
		Length: moment, FastLength: moment, Silence: moment,
		Another: func(play tape.Play) bool {
			refusal = play.Refusal
			return false
		},
	})
	return refusal, err
}
