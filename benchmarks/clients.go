package main

import (
	"embed"
	"encoding/pem"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

//go:embed clients
var clientFiles embed.FS

// client is a program under test. prepare runs in the work folder before its first case.
type client struct {
	name    string
	prepare []string
	command func(c benchCase, f *feed) *exec.Cmd
}

func unpackClients(dir string) error {
	files, _ := fs.Sub(clientFiles, "clients")
	return os.CopyFS(dir, files)
}

func socketURL(f *feed) string { return strings.Replace(f.URL, "http", "ws", 1) + "/rooms/feed" }

func withEnv(command *exec.Cmd, env ...string) *exec.Cmd {
	command.Env = append(os.Environ(), env...)
	return command
}

var floor = &client{
	name: "floor", prepare: []string{"cc", "-O2", "-o", "floor", "floor.c"},
	command: func(c benchCase, f *feed) *exec.Cmd {
		address, _ := url.Parse(f.URL)
		return exec.Command("./floor", address.Port(), strconv.Itoa(c.players))
	},
}

var nodeWS = &client{
	name: "Node ws", prepare: []string{"npm", "install", "--silent", "--no-audit", "--prefix", ".", "ws@8"},
	command: func(c benchCase, f *feed) *exec.Cmd {
		return exec.Command("node", "node-ws.mjs", socketURL(f), strconv.Itoa(c.players), c.encoding)
	},
}

var k6 = &client{
	name: "k6", prepare: []string{"k6", "version"},
	command: func(c benchCase, f *feed) *exec.Cmd {
		return withEnv(exec.Command("k6", "run", "--quiet", "--no-usage-report", "--address", "127.0.0.1:0", "k6.js"),
			"K6_NO_USAGE_REPORT=true", "K6_AUTO_EXTENSION_RESOLUTION=false", "URL="+socketURL(f), "PLAYERS="+strconv.Itoa(c.players))
	},
}

// roomscope is the real program, with every player measured, its witnesses on, and one core for Go.
func roomscope(dir string) *client {
	return &client{name: "Roomscope", command: func(c benchCase, f *feed) *exec.Cmd {
		env := []string{"BENCH_KEY=feed", "GOMAXPROCS=1"}
		if f.TLS != nil {
			trusted := filepath.Join(dir, "feed.pem")
			_ = os.WriteFile(trusted, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: f.Certificate().Raw}), 0o600)
			env = append(env, "SSL_CERT_FILE="+trusted)
		}
		row := fmt.Sprintf(`[{"units":50,"players":%d,"rate":%d,"deflate":%t,"joinRate":"2000/s"}]`, c.players, c.rate, c.encoding == deflated)
		if f.TLS != nil {
			row = strings.Replace(row, "2000/s", "500/s", 1)
		}
		return withEnv(exec.Command("./roomscope", "rates", "--url", f.URL, "--table", row, "--duration", "5m", "--out", "run"), env...)
	}}
}
