package doctor

import (
	"context"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/game/bot"
	"github.com/roomscope/roomscope/internal/record/machine"
	"github.com/roomscope/roomscope/internal/target/workerd"
)

// patience bounds each check.
const patience = 30 * time.Second

func examineMachine(ctx context.Context) []Check {
	return []Check{checkNode(ctx), checkNpm(ctx), checkWorkerd(ctx), checkOpenFiles()}
}

// versionOf returns the first line of a program's answer to --version.
func versionOf(ctx context.Context, program string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	ask := exec.CommandContext(ctx, program, "--version")
	ask.WaitDelay = time.Second
	var complaint strings.Builder
	ask.Stderr = &complaint
	output, err := ask.Output()
	if err != nil && complaint.Len() > 0 {
		return "", fmt.Errorf("%w: %s", err, firstLine(complaint.String()))
	}
	return firstLine(string(output)), err
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return fmt.Sprintf("%.200s", strings.TrimSpace(line))
}

func checkNode(ctx context.Context) Check {
	version, err := versionOf(ctx, "node")
	if err != nil {
		return Check{"Node", Problem, fmt.Sprintf("it does not run (%v); install Node.js, which npm and bots need", err)}
	}
	return checked("Node", version, bot.CheckNode())
}

func checkNpm(ctx context.Context) Check {
	version, err := versionOf(ctx, "npm")
	if err != nil {
		err = fmt.Errorf("it does not run (%w); install Node.js, since npm fetches workerd and the simulators", err)
	}
	return checked("npm", version, err)
}

func checkWorkerd(ctx context.Context) Check {
	if workerd.NeedsFetching() {
		return Check{"workerd", NotTried, "the first local run will fetch " + workerd.Version + " with npm"}
	}
	path, err := workerd.Binary(ctx)
	if err != nil {
		return checked("workerd", "", err)
	}
	version, err := versionOf(ctx, path)
	if err != nil {
		err = fmt.Errorf("%s does not run on this machine (%w); set ROOMSCOPE_WORKERD to one that does", path, err)
	}
	return checked("workerd", version, err)
}

func checkOpenFiles() Check {
	// The usual limit of 1,024 is just too low for this many.
	const players = 1000
	found := "no limit"
	if most, limited := machine.MostPlayers(); limited {
		found = "the limit allows " + format.Plural(most, "player")
	}
	return checked("Open files", found, machine.CheckRoomFor(players, 1))
}
