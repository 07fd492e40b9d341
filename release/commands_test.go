package release

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/roomscope/roomscope/internal/cli/rootcmd"
)

// The programs other than roomscope are each one of its commands. A test in e2e, where they are built,
// holds their flags to that command's.
func TestCommandsAndFlagsAreKept(t *testing.T) {
	root := rootcmd.New()
	root.InitDefaultCompletionCmd()
	lines := describeCommand(root)
	mains, err := filepath.Glob(filepath.Join(checkout, "cmd", "*", "*.go"))
	check(t, err)
	for _, main := range mains {
		lines = append(lines, "program "+filepath.Base(filepath.Dir(main)))
	}
	keep(t, "commands.txt", lines)
}

// describeCommand gives each fact a line of its own, so that a new shorthand or alias is only an addition.
func describeCommand(command *cobra.Command) []string {
	path := command.CommandPath()
	lines := []string{path}
	for _, alias := range command.Aliases {
		lines = append(lines, path+" is also "+alias)
	}
	describeFlag := func(flag *pflag.Flag) {
		lines = append(lines, fmt.Sprintf("%s --%s %s", path, flag.Name, flag.Value.Type()))
		if flag.Shorthand != "" {
			lines = append(lines, fmt.Sprintf("%s --%s is also -%s", path, flag.Name, flag.Shorthand))
		}
		if flag.NoOptDefVal != "" {
			lines = append(lines, fmt.Sprintf("%s --%s alone means %s", path, flag.Name, flag.NoOptDefVal))
		}
	}
	command.LocalFlags().VisitAll(describeFlag)
	command.InheritedFlags().VisitAll(describeFlag)
	for _, child := range command.Commands() {
		lines = append(lines, describeCommand(child)...)
	}
	return lines
}
