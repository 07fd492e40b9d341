package fleet

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/roomscope/roomscope/runs"
)

// Job is a command to play a shard of. It holds no secret: each agent has its own environment.
type Job struct {
	Run     string
	Shard   runs.Shard
	Command string
	Flags   map[string][]string
	// Files holds the content of the files that flags name, by flag. That of play's argument is under "scenario".
	Files map[string][]byte
	// ScenarioFile is that file's name, which is also the name of a scenario that gives none.
	ScenarioFile string
}

// An agent takes nothing else, so that no coordinator can make it read or write its files.
var (
	commands = []string{"rates", "soak", "play"}
	// PassedFlags go to agents as they are, and FileFlags as the content of their files.
	PassedFlags = strings.Fields("url duration seed fault budget full repeat players units sight rate cps binary deflate lanes slack")
	FileFlags   = []string{"scenario", "table", "crowd", "prices"}
)

// arguments checks the job, writes its files into dir, and returns its command line.
func (j Job) arguments(dir string, hosts []string) ([]string, error) {
	if !slices.Contains(commands, j.Command) {
		return nil, fmt.Errorf("an agent does not run %q", j.Command)
	}
	args := []string{j.Command}
	for _, flag := range slices.Sorted(maps.Keys(j.Flags)) {
		if !slices.Contains(PassedFlags, flag) {
			return nil, fmt.Errorf("an agent does not take --%s", flag)
		}
		for _, value := range j.Flags[flag] {
			if address, err := url.Parse(strings.TrimSpace(value)); flag == "url" && (err != nil || !allows(hosts, address.Hostname())) {
				return nil, fmt.Errorf("this agent plays only on %s", strings.Join(hosts, ", "))
			}
			args = append(args, "--"+flag+"="+value)
		}
	}
	for _, flag := range FileFlags {
		if j.Files[flag] == nil {
			continue
		}
		name := flag + ".yaml"
		if flag == "scenario" {
			name = cmp.Or(j.ScenarioFile, name)
		}
		if name != filepath.Base(name) || !filepath.IsLocal(name) {
			return nil, fmt.Errorf("%q is not a plain file name", name)
		}
		path := filepath.Join(dir, flag, name)
		if err := errors.Join(os.Mkdir(filepath.Dir(path), 0o700), os.WriteFile(path, j.Files[flag], 0o600)); err != nil {
			return nil, err
		}
		if flag != "scenario" || j.Command != "play" {
			path = "--" + flag + "=" + path
		}
		args = append(args, path)
	}
	return args, nil
}

func allows(hosts []string, host string) bool {
	return len(hosts) == 0 || slices.ContainsFunc(hosts, func(allowed string) bool { return strings.EqualFold(allowed, host) })
}
