package main

import (
	"embed"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"strconv"
	"strings"
)

//go:embed clients
var clientFiles embed.FS

// client is a program under test. It runs in the work folder, as does prepare before the first case.
type client struct {
	name      string
	prepare   []string
	arguments func(c benchCase, f *feed) []string
	// savesRun is set for a client that keeps a run in runDir.
	savesRun bool
}

const runDir = "run"

var clientEnv = []string{"BENCH_KEY=feed", "K6_NO_USAGE_REPORT=true", "K6_AUTO_EXTENSION_RESOLUTION=false"}

func unpackClients(dir string) error {
	files, _ := fs.Sub(clientFiles, "clients")
	return os.CopyFS(dir, files)
}

func socketURL(f *feed) string { return strings.Replace(f.URL, "http", "ws", 1) + "/rooms/feed" }

var floor = &client{
	name: "floor", prepare: []string{"cc", "-O2", "-o", "floor", "floor.c"},
	arguments: func(c benchCase, f *feed) []string {
		address, _ := url.Parse(f.URL)
		return []string{"./floor", address.Port(), strconv.Itoa(c.players)}
	},
}

var nodeWS = &client{
	name: "Node ws", prepare: []string{"npm", "install", "--silent", "--no-audit", "--prefix", ".", "ws@8"},
	arguments: func(c benchCase, f *feed) []string {
		return []string{"node", "node-ws.mjs", socketURL(f), strconv.Itoa(c.players), c.encoding}
	},
}

var k6 = &client{
	name: "k6", prepare: []string{"k6", "version"},
	arguments: func(c benchCase, f *feed) []string {
		return []string{
			"k6", "run", "--quiet", "--no-usage-report", "--address", "127.0.0.1:0",
			"-e", "URL=" + socketURL(f), "-e", "PLAYERS=" + strconv.Itoa(c.players), "-e", "ENCODING=" + c.encoding, "k6.js",
		}
	},
}

// rates is the real program, with every player measured and its witnesses on.
var rates = &client{
	name: "Roomscope", savesRun: true,
	arguments: func(c benchCase, f *feed) []string {
		joinsPerSecond := 2000
		if c.encoding == secure {
			joinsPerSecond = 500
		}
		row := fmt.Sprintf(`[{"units":50,"players":%d,"rate":%d,"deflate":%t,"joinRate":"%d/s"}]`, c.players, c.rate, c.encoding == deflated, joinsPerSecond)
		return []string{"./roomscope", "rates", "--url", f.URL, "--table", row, "--duration", "5m", "--out", runDir}
	},
}

// play reads the same frames as a game's own protocol. Its file sets the number of players.
var play = &client{
	name: "Roomscope scenario", savesRun: true,
	arguments: func(_ benchCase, f *feed) []string {
		return []string{"./roomscope", "play", "scenario.yaml", "--url", f.URL, "--out", runDir}
	},
}

// bots runs a bot for each player, which parses every frame as nodeWS does. There is a file for each number of players.
var bots = &client{
	name: "Roomscope bots", savesRun: true,
	arguments: func(c benchCase, f *feed) []string {
		return []string{"./roomscope", "play", fmt.Sprintf("bots-%d.yaml", c.players), "--url", f.URL, "--out", runDir}
	},
}
