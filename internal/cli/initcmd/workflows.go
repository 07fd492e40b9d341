package initcmd

import (
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

//go:embed workflows
var workflows embed.FS

// noAction is a folder that no repository has, so that a workflow fails before it has handed anyone a secret.
const noAction = "./put-your-roomscope-action-here"

var (
	actionName = regexp.MustCompile(`^\w[\w.-]*/[\w./-]+@\w[\w./-]*$`)
	// GitHub takes a commit only by its whole hash.
	shortHash  = regexp.MustCompile(`@[0-9a-f]{7,39}$`)
	noActionAt = regexp.MustCompile(`(?m)^# Put where Roomscope comes from.*\n`)
)

func checkAction(action string) error {
	if !actionName.MatchString(action) {
		return errors.New("--from names the GitHub repository that holds your copy of Roomscope, as OWNER/REPOSITORY@COMMIT")
	}
	return nil
}

// warnOfShortHash does not refuse one, since a tag or a branch may have such a name.
func warnOfShortHash(out io.Writer, action string) {
	if shortHash.MatchString(action) {
		fmt.Fprintf(out, "If %s ends in a commit, give all 40 characters: GitHub refuses a short one.\n", action)
	}
}

// createWorkflows writes them at the root of the game's repository. action may be empty.
func createWorkflows(out io.Writer, dir, action string) error {
	root, game, err := placeInRepository(dir)
	if err != nil {
		return err
	}
	if strings.Contains(game, "${{") {
		return fmt.Errorf("GitHub would take the name of the folder %s for an expression", game)
	}
	names, err := fs.Glob(workflows, "workflows/*")
	for _, name := range names {
		content, _ := workflows.ReadFile(name) // It has just been listed.
		text := string(content)
		if action != "" {
			text = strings.ReplaceAll(noActionAt.ReplaceAllString(text, ""), noAction, action)
		}
		text = strings.Replace(text, `GAME: "."`, "GAME: "+strconv.Quote(game), 1)
		err = errors.Join(err, create(out, filepath.Join(root, ".github", name), []byte(text)))
	}
	if err != nil {
		return err
	}
	warnOfShortHash(out, action)
	fmt.Fprintln(out, "Two of the workflows run on a schedule, and fail until their secrets are set.")
	if action == "" {
		_, err = fmt.Fprintf(out, "They cannot run yet. In place of %s, put the GitHub repository that holds your "+
			"copy of Roomscope, as OWNER/REPOSITORY@COMMIT. Or delete them, and run this again with --from.\n", noAction)
	}
	return err
}

// placeInRepository returns the root of the repository that a folder is in, or else the folder, and its path from there.
func placeInRepository(dir string) (root, within string, err error) {
	folder, err := filepath.Abs(dir)
	if err != nil {
		return "", "", err
	}
	for above := folder; above != filepath.Dir(above); above = filepath.Dir(above) {
		if _, err := os.Stat(filepath.Join(above, ".git")); err == nil && above != folder {
			within, err = filepath.Rel(above, folder)
			return above, filepath.ToSlash(within), err
		} else if err == nil {
			break
		}
	}
	return dir, ".", nil
}
