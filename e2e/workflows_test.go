package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"

	"github.com/roomscope/roomscope/internal/cloudflare/cloudflaretest"
)

type workflow struct {
	Env  map[string]string
	Jobs map[string]struct {
		Env   map[string]string
		Steps []struct {
			Name, If, Run string
			Env           map[string]string
		}
	}
}

// runner takes the shell steps of the workflows that init wrote, as GitHub would. Its gh only logs, and gives an answer.
type runner struct {
	*user
	workflows string
	// values has what the expressions stand for. A secret is left as the user's own environment has it.
	values map[string]string
}

func (u *user) asRunner(workflows string) runner {
	u.script("tools/gh", `echo "$@" >> "$RUNNER_TEMP/gh.log"; if [ "$1 $2" = "run list" ]; then echo "$EARLIER_RUNS"; fi`)
	path := strings.Join([]string{filepath.Join(u.dir, "tools"), u.bin, os.Getenv("PATH")}, string(os.PathListSeparator))
	u.env = append(u.env, "PATH="+path, "RUNNER_TEMP="+u.dir, "GITHUB_STEP_SUMMARY="+filepath.Join(u.dir, "summary.md"),
		"GITHUB_REPOSITORY=a/game", "GITHUB_WORKFLOW=Roomscope", "npm_config_offline=true", "npm_config_audit=false")
	return runner{u, workflows, map[string]string{}}
}

func (u *user) script(name, body string) {
	if err := os.Chmod(u.write(name, "#!/bin/sh\n"+body+"\n"), 0o755); err != nil {
		u.t.Fatal(err)
	}
}

func (u *user) shell(script string, env ...string) (output string, err error) {
	shell := exec.CommandContext(u.t.Context(), "bash", "-eo", "pipefail", "-c", script)
	shell.Dir = u.dir
	shell.Env = append(u.env[:len(u.env):len(u.env)], env...)
	said, err := shell.CombinedOutput()
	return string(said), err
}

func (u *user) mustShell(script string) string {
	u.t.Helper()
	output, err := u.shell(script)
	if err != nil {
		u.t.Fatalf("%s: %v\n%s", script, err, output)
	}
	return output
}

var expression = regexp.MustCompile(`\$\{\{ (.*?) \}\}`)

// job returns the names of the steps that failed, and all that was printed. With only, it takes just that step.
func (r runner) job(file, name string, only ...string) (failed, output string) {
	var read workflow
	if err := yaml.Unmarshal([]byte(r.read(filepath.Join(r.workflows, file))), &read); err != nil {
		r.t.Fatal(err)
	}
	for _, step := range read.Jobs[name].Steps {
		if step.Run == "" || failed != "" && step.If == "" || len(only) > 0 && step.Name != only[0] {
			continue
		}
		var env []string
		for _, level := range []map[string]string{read.Env, read.Jobs[name].Env, step.Env} {
			for key, value := range level {
				if !strings.Contains(value, "secrets.") {
					env = append(env, key+"="+expression.ReplaceAllStringFunc(value, func(whole string) string {
						return r.values[expression.FindStringSubmatch(whole)[1]]
					}))
				}
			}
		}
		said, err := r.shell(step.Run, env...)
		if output += said; err != nil {
			failed += step.Name + ". "
		}
	}
	return failed, output
}

const builtWorker = `import { DurableObject } from "cloudflare:workers";
export class Room extends DurableObject {
  fetch() {
    const [client, server] = Object.values(new WebSocketPair());
    this.ctx.acceptWebSocket(server);
    return new Response(null, { status: 101, webSocket: client });
  }
  webSocketMessage(socket) {
    for (let key = 0; key < 1; key++) this.ctx.storage.kv.put("k" + key, Math.random());
    socket.send("ok");
  }
}
export default { fetch: (request, env) => env.ROOM.getByName(new URL(request.url).pathname).fetch(request) };
`

func TestThePullRequestWorkflowFindsADearerCommitInASubfolderThatIsBuilt(t *testing.T) {
	t.Parallel()
	u := newUser(t).timed()
	const game = "repository/apps/my game/"
	u.write("repository/package.json", `{"name": "root"}`)
	u.write("repository/package-lock.json", `{"name": "root", "lockfileVersion": 3, "packages": {"": {"name": "root"}}}`)
	u.write(game+"package.json", `{"scripts": {"build": "cp source.js built.js"}}`)
	u.write(game+"source.js", builtWorker)
	u.write(game+"wrangler.json", `{"name": "g", "main": "built.js", "compatibility_date": "2026-06-01",
		"durable_objects": {"bindings": [{"name": "ROOM", "class_name": "Room"}]},
		"migrations": [{"tag": "v1", "new_sqlite_classes": ["Room"]}]}`)
	u.write(game+"roomscope.yaml", "path: /{room}\nduration: 1s\nlinger: 100ms\nreply: {when: ok}\n"+
		"actions: {send: go, rate: 5/s}\nmatch: {length: 10s, perDay: 50000}\n"+
		"accept: [generator-lag, runtime-starved]\n")
	r := u.asRunner("repository/.github/workflows")
	contains(t, u.mustShell(`cd repository && git init -q
		(cd "apps/my game" && roomscope init --ci --from someone/tools@0123abc)
		commit() { git add -A && git -c user.name=test -c user.email=test@example.com commit -qm "$1"; }
		commit base && git clone -q . ../base
		sed 's/key < 1;/key < 9;/' "../base/apps/my game/source.js" > "apps/my game/source.js"
		commit head && git clone -q . ../head
		cat .github/workflows/*`), "uses: someone/tools@0123abc", "give all 40 characters")

	const file = "roomscope-pull-request.yml"
	if failed, output := r.job(file, "measure"); failed != "Compare them. " {
		t.Fatalf("failed: %s\n%s", failed, output)
	}
	contains(t, u.read("summary.md"), "g: PASS", "built.js:9")
	u.mustShell("cp runs/comment.md .")
	r.values["github.event.pull_request.number"] = "7"
	r.job(file, "comment")
	contains(t, u.read("gh.log"), "repos/a/game/issues/7/comments --field body=@body.md")

	u.mustShell("rm -r runs/base runs/change.md")
	_, output := r.job(file, "measure", "Compare them")
	contains(t, output+u.read("runs/comment.md"), "::warning::The base did not play", "\nThe base did not play")

	for lock, manager := range map[string]string{"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun"} {
		u.script("tools/"+manager, `echo "`+manager+` $* in $(basename "$PWD")"`)
		u.write("head/apps/"+lock, "")
		u.write("head/apps/package.json", "{}")
		_, output := r.job(file, "measure", "Install and build each side")
		contains(t, output, manager+" install in apps", manager+" run build in my game")
		u.mustShell("rm head/apps/" + lock)
	}
}

func TestTheReportWorkflowMailsAndIsLoudWhenItsHistoryIsGone(t *testing.T) {
	t.Parallel()
	office := newPostOffice(t, "starttls")
	u := office.sender(t, "smtp", mailPassword).trusting(office)
	r := u.asRunner(".github/workflows")
	contains(t, u.mustShell("roomscope init --ci"), "They cannot run yet")
	others := u.mustShell(`grep -h uses: .github/workflows/* | grep -Ev 'uses: (actions|\.)/' || true`)
	equal(t, "the repositories that were not given", others, "")
	u.script("tools/date", "echo 3")
	r.values["vars.MAIL_TO"] = "a@example.com"
	r.values["vars.MAIL_FROM"] = "b@example.com"
	u.env = append(u.env, "EARLIER_RUNS=1")
	failed, output := r.job("roomscope-rooms-report.yml", "report")
	equal(t, "failed, in: "+output, failed, "Fail if the history was lost. ")
	contains(t, output, "::error::The history has expired", "Sent to a@example.com")
}

func TestTheCloudflareWorkflowMeasuresAndTearsDown(t *testing.T) {
	t.Parallel()
	c := newCustomer(t, cloudflaretest.PlatformOptions{}, hurried)
	r := c.asRunner(".github/workflows")
	c.mustShell("roomscope init --ci")
	// The workflow's own table would take a minute.
	c.script("tools/roomscope", `if [ "$1" = rates ]; then set -- "$@" --units 5 --players 2 --duration 1s; fi
		exec "`+c.program("roomscope")+`" "$@"`)
	r.values["github.run_id"] = "5"
	r.values["github.run_attempt"] = "1"
	failed, output := r.job("roomscope-cloudflare.yml", "measure")
	if strings.Contains(failed, "Tear down") {
		t.Error(output)
	}
	contains(t, c.read("summary.md"), "The bench on Cloudflare")
	c.hasWorkers()
}
