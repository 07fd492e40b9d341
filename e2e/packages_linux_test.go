package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestThePackagesInstallAndPlayWhereThereIsNoGo(t *testing.T) {
	t.Parallel()
	u := newUser(t, "npm_config_offline=true", "npm_config_audit=false")
	build, _ := filepath.Abs("../packaging/build")
	// With the settings that the other programs were built with, Go has all but the linking in its cache.
	u.mustShell(`VERSION=1.2.3 CGO_ENABLED=$(go env CGO_ENABLED) GOFLAGS="${GOFLAGS:-} -race=false" "` + build + `" dist
		cd dist && sha256sum --check checksums.txt && ls roomscope_1.2.3_linux_*.tar.gz`)

	u.mustShell(`mkdir tools game && for tool in node npm npx sh bash env; do ln -s "$(command -v $tool)" tools/; done
		ln -sf "$(node -p process.execPath)" tools/node`)
	u.env = append(u.env, "PATH="+filepath.Join(u.dir, "tools"))
	u.write("game/package.json", "{}")
	contains(t, u.mustShell("cd game && ! command -v go && npm install ../dist/*.tgz && npx roomscope --version"), "1.2.3")
	if strings.Contains(u.read("game/package-lock.json"), "hasInstallScript") {
		t.Error("a package has an install script")
	}
	contains(t, u.mustShell(`cd game && npx roomscope play nothing.yaml || echo "exit $?"`), "exit 2")

	// A terminal sends its Ctrl-C to the launcher and to the program at once.
	o := u.prepare("roomscope measure --out run")
	o.command.Path = filepath.Join(u.dir, "game/node_modules/.bin/roomscope")
	o.command.Err = nil
	o.command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := o.command.Start(); err != nil {
		t.Fatal(err)
	}
	eventually(t, "the run to be saved", func() bool {
		_, err := os.Stat(filepath.Join(u.dir, "run/run.json"))
		return err == nil
	})
	_ = syscall.Kill(-o.command.Process.Pid, syscall.SIGINT)
	o.wait().exits(130).says("INTERRUPTED", "The report is")
}
