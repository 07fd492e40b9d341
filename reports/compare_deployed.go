package reports

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/runs"
)

// deployedComparison lays out a local run beside a deployed one.
func deployedComparison(c runs.Comparison, gate string) Page {
	p := Page{title: "Roomscope: the local meter beside Cloudflare's count"}
	if gate != "" {
		p.summary = []string{gate}
	}
	speeds := newTable(words("Figure"), figures("", "Local", "Deployed"), words("Verdict"))
	for _, result := range c.Results {
		prefix := format.Either(len(c.Results) > 1, result.Name+": ", "")
		for _, figure := range result.Figures {
			speeds.add(cells(prefix+figure.Figure, format.Number(figure.Old), format.Number(figure.New), figure.Verdict))
		}
		beside := *result.Beside
		if beside.Why != "" {
			p.summary = append(p.summary, prefix+"The meters cannot be compared: "+beside.Why+".")
			continue
		}
		p.summary = append(p.summary, prefix+describeAgreement(beside))
		if beside.Wake != nil {
			p.summary = append(p.summary, prefix+describeWake(*beside.Wake))
		} else {
			p.summary = append(p.summary, prefix+describeWake(runs.Wake{Why: "the room is awake for most of its play"}))
		}
		addBeside(&p, prefix, beside)
	}
	p.addTable("Speed and failures", speeds,
		"A deployed room has another machine and a network, so a difference in speed is no regression.")
	addFindings(&p, "Findings of the deployed run alone", c.NewFindings)
	p.addItems("Warnings", c.Warnings)
	return p
}

func describeAgreement(beside runs.Beside) string {
	var apart []string
	for _, meter := range beside.Meters {
		if meter.Verdict == "more" || meter.Verdict == "less" {
			apart = append(apart, fmt.Sprintf("%s %s where the local meter has %s",
				format.Number(meter.Deployed), meter.Quantity, format.Number(meter.Local)))
		}
	}
	if len(apart) > 0 {
		return fmt.Sprintf("For each %s, Cloudflare counted %s.", beside.Each, strings.Join(apart, "; "))
	}
	subject := "Every meter"
	for _, meter := range beside.Meters {
		switch meter.Verdict {
		case "agrees":
		case "see --wake":
			subject = "Apart from the time awake, every meter"
		default:
			return "No meter is shown to be wrong, but these runs cannot tell for all of them: see the verdicts."
		}
	}
	return subject + " agrees with Cloudflare's count within 5%."
}

func describeWake(wake runs.Wake) string {
	if wake.Why != "" {
		return "These runs cannot tell what --wake should be: " + wake.Why + "."
	}
	flag := func(seconds float64) string {
		return "--wake " + strconv.FormatFloat(math.Round(seconds*1e4)/10, 'f', -1, 64) + "ms"
	}
	return fmt.Sprintf("On Cloudflare each event kept the room awake for %s. "+
		"To price the local run with estimate --run, give %s; to price the model of a game, give %s.",
		format.Seconds(wake.EventSeconds), flag(wake.AddedSeconds), flag(wake.EventSeconds))
}

func addBeside(p *Page, prefix string, beside runs.Beside) {
	meters := newTable(words("Meter"), figures("", "Local", "Cloudflare", "Difference"), words("Verdict"))
	for _, meter := range beside.Meters {
		difference := optional(meter.Percent, func(change float64) string { return signed(change, percent) })
		meters.add(cells(meter.Quantity, format.Number(meter.Local), format.Number(meter.Deployed)),
			cells(difference, meter.Verdict))
	}
	notes := []string{"Closes, which Cloudflare counts as messages, are taken off its messagesIn. " +
		"Objects that belong to no room, the Worker in front, storage, logs and other products are on neither side."}
	if added := beside.AddedSeconds; added != 0 {
		notes = append(notes, fmt.Sprintf("The deployed rooms played for %s %s, so the local figures are brought to "+
			"that length at their steady rate.",
			format.Seconds(math.Abs(added)), format.Either(added > 0, "more", "less")))
	}
	p.addTable(prefix+"For each "+beside.Each, meters, notes...)

	play := newTable(words("Run"), figures("", "Rooms"), figures("In each", "players", "seconds", "commands"))
	row := func(name string, played runs.RoomPlay) {
		commands := format.Either(played.Commands > 0, format.Number(played.Commands), missing)
		play.add(cells(name, format.Count(played.Rooms), format.Number(played.Players),
			format.Number(played.Seconds), commands))
	}
	row("Local", beside.Local)
	row("Cloudflare", beside.Deployed)
	p.addTable(prefix+"The play that is compared", play)
}
