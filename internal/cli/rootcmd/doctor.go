package rootcmd

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/roomscope/roomscope/internal/cli"
	"github.com/roomscope/roomscope/internal/doctor"
	"github.com/roomscope/roomscope/internal/format"
)

func newDoctor() *cobra.Command {
	command := &cobra.Command{
		Use:   "doctor",
		Short: "Check this machine and, given credentials, each read-only call to Cloudflare",
		Args:  cobra.NoArgs,
	}
	asJSON := command.Flags().Bool("json", false, "print the checks as JSON")
	command.RunE = func(*cobra.Command, []string) (err error) {
		checks := doctor.Examine(command.Context())
		if err := command.Context().Err(); err != nil {
			return err
		}
		problems := 0
		for _, check := range checks {
			if check.Outcome == doctor.Problem {
				problems++
			}
		}
		if *asJSON {
			err = cli.WriteJSON(command.OutOrStdout(), map[string]any{"checks": checks, "problems": problems})
		} else {
			err = writeChecks(command.OutOrStdout(), checks, problems)
		}
		if err == nil && problems > 0 {
			return cli.ExitFail
		}
		return err
	}
	return command
}

func writeChecks(w io.Writer, checks []doctor.Check, problems int) error {
	var out strings.Builder
	for _, check := range checks {
		outcome := format.Either(check.Outcome == doctor.Problem, "PROBLEM", string(check.Outcome))
		detail := format.Either(check.Detail == "", "", ": "+check.Detail)
		fmt.Fprintf(&out, "%-10s %s%s\n", outcome, check.Name, format.Text(detail))
	}
	summary := format.Either(problems > 0, format.Plural(problems, "problem"), "All that was tried is well")
	fmt.Fprintf(&out, "\n%s.\n", summary)
	_, err := io.WriteString(w, out.String())
	return err
}
