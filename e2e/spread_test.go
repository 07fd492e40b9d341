package e2e

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/goccy/go-yaml"
	"github.com/nats-io/nats-server/v2/server"

	"github.com/roomscope/roomscope/runs"
)

// sixRooms has a random rate, so that its counts depend on each player's seed.
const sixRooms = "protocol: tickflare\npath: /rooms/{room}?player={player}&key={env BENCH_KEY}\nrooms: 6\nplayers: 3\nduration: 2s\n" +
	"actions: {send: {type: move}, rate: 5/s, random: true}\nbudgets: {joins.ok: = 18}\n"

func sameCounts(t *testing.T, spread, single runs.Result) {
	t.Helper()
	counts := func(r runs.Result) [4]int64 {
		return [4]int64{int64(r.Rooms), r.Joins.OK, r.Commands.Sent, r.CommandMs.Count}
	}
	equal(t, "rooms, joins, commands and round trips", counts(spread), counts(single))
}

func TestShardsMergeIntoTheRunOfOneMachine(t *testing.T) {
	t.Parallel()
	u, url := (&knownRoom{}).serve(t)
	u.write("s.yaml", sixRooms)
	start := time.Now().Add(3 * time.Second).Format(time.RFC3339)
	var shards []*outcome
	for i := 1; i <= 3; i++ {
		shards = append(shards, u.start(fmt.Sprintf("roomscope play s.yaml --json --shard %d/3 --out s%[1]d --start-at %s --url", i, start), url))
	}
	for _, shard := range shards {
		equal(t, "budgets judged by a shard", len(shard.wait().saved().BudgetOutcomes), 0)
	}
	single := u.run("roomscope play s.yaml --json --local-addr 127.0.0.1 --url", url).healthy()
	merged := u.run("roomscope merge s3 s1 s2 --json --out all").saved()
	sameCounts(t, merged.Results[0], single.Results[0])
	equal(t, "the budget", merged.BudgetOutcomes[0].Outcome, runs.BudgetMet)

	equal(t, "crosstalk among six rooms", merged.Results[0].Checks["crosstalk"], runs.Clear)
	u.write("one.yaml", strings.Replace(sixRooms, "rooms: 6", "rooms: 1", 1))
	alone := u.run("roomscope play one.yaml --json --duration 200ms --url", url).saved()
	equal(t, "crosstalk in one", alone.Results[0].Checks["crosstalk"], runs.NotChecked)

	u.run("roomscope play s.yaml --shard 3/3 --seed 2 --duration 2s --out other --url", url)
	u.run("roomscope merge s1 s1 s2 other").exits(3).says("Shard 1/3 was given more than once", "Shard 3/3 has another seed", "Shard 3/3 is missing")
	u.write("empty.json", "")
	u.run("roomscope merge s1 s2 empty.json").exits(3).says("empty.json is empty", "Shard 3/3 is missing")
	u.run("roomscope play s.yaml --start-at= --url", url).exits(2).says("--start-at is empty")
	u.run("roomscope play s.yaml --nats nats://127.0.0.1:1 --url", url).exits(2).says("--nats needs --agents")
	u.run("roomscope play s.yaml --agents 2 --out s.yaml/x --url", url).exits(2).says("cannot save the run")
	u.run("roomscope merge s1 all").exits(2).says("a whole run already")
	u.run("roomscope play s.yaml --shard 0/3 --url", url).exits(2).says("I from 1")
	u.run("roomscope play s.yaml --shard 1/7 --url", url).exits(2).says("at least as many rooms")
}

// startNATS runs a real NATS server.
func startNATS(t *testing.T) (address string) {
	nats, err := server.NewServer(&server.Options{Host: "127.0.0.1", Port: server.RANDOM_PORT, JetStream: true, StoreDir: t.TempDir(), NoSigs: true})
	if err != nil {
		t.Fatal(err)
	}
	nats.Start()
	t.Cleanup(nats.Shutdown)
	eventually(t, "NATS", func() bool { return nats.ReadyForConnections(time.Second) })
	return nats.ClientURL()
}

func startAgent(u *user, nats, flags string) *outcome {
	agent := u.start("roomscope agent --allow-host 127.0.0.1 "+flags+" --nats", nats)
	u.t.Cleanup(func() { _ = agent.command.Process.Kill(); agent.wait() })
	return agent
}

// startFleet runs NATS, and three agents in two regions.
func startFleet(t *testing.T, u *user) (address string, agents []*outcome) {
	address = startNATS(t)
	for _, region := range []string{"weur", "weur", "enam"} {
		agents = append(agents, startAgent(u, address, "--label "+region))
	}
	return address, agents
}

func TestThreeAgentsPlayWhatOneProcessDoesAndOneMayBeKilled(t *testing.T) {
	t.Parallel()
	room := &knownRoom{}
	u, url := room.serve(t)
	u.write("s.yaml", sixRooms)
	nats, agents := startFleet(t, u)
	line := "roomscope play s.yaml --json --url " + url + " --agents 3 --nats " + nats

	withoutKey := newUser(t)
	withoutKey.write("s.yaml", sixRooms)
	spread := withoutKey.run(line).saved().Results[0]
	equal(t, "the name, which is the file's", spread.Name, "s")
	sameCounts(t, spread, u.run("roomscope play s.yaml --json --url", url).saved().Results[0])
	equal(t, "joins by region", [2]int64{spread.Regions["weur"].Joins.OK, spread.Regions["enam"].Joins.OK}, [2]int64{12, 6})

	joined, commands := room.joined.Load(), room.commands.Load()
	playing := u.start(line + " --duration 9s")
	eventually(t, "five seconds of play", func() bool { return room.commands.Load() > commands+5*90 })
	_ = agents[0].command.Process.Kill()
	run := playing.wait().exits(3).saved()
	equal(t, "the loss is named", strings.Contains(findingOf(t, run, "agent-failed").Message, "its agent was lost"), true)
	equal(t, "joins that were reported", run.Results[0].Joins.OK, 18)
	equal(t, "joins at the room, so no shard was played again", room.joined.Load()-joined, 18)
	eventually(t, "the lost agent's players to leave", func() bool { return room.ends.Load() == room.joined.Load() })
}

func TestAgentsStopWhenTheyLoseTheCoordinator(t *testing.T) {
	t.Parallel()
	room := &knownRoom{}
	u, url := room.serve(t)
	u.write("s.yaml", sixRooms)
	nats, _ := startFleet(t, u)
	playing := u.start("roomscope play s.yaml --duration 3m --agents 3 --url " + url + " --nats " + nats)
	eventually(t, "play", func() bool { return room.joined.Load() == 18 })
	_ = playing.command.Process.Kill()
	playing.wait()
	eventually(t, "every player to leave", func() bool { return room.cleanEnds.Load() == 18 })
}

func TestACoordinatorEmbedsAServerAndSaysWhenNoAgentComes(t *testing.T) {
	t.Parallel()
	newUser(t).run("rates --agents 2 --agent-wait 1s --nats-listen 127.0.0.1:0").exits(2).says("roomscope agent --nats nats://127.0.0.1:", "only 0 of 2 agents")
}

func TestTheKubernetesJobsCommandPlaysItsShard(t *testing.T) {
	t.Parallel()
	u, url := (&knownRoom{}).serve(t)
	manifest, _ := os.ReadFile("../deploy/kubernetes-job.yaml")
	path, _ := yaml.PathString("$.spec.template.spec.containers[0].args[0]")
	var line string
	if err := path.Read(bytes.NewReader(manifest), &line); err != nil {
		t.Fatal(err)
	}
	line = strings.NewReplacer("/plan/roomscope.yaml", u.write("s.yaml", sixRooms), "/dev/termination-log", "/dev/null").Replace(line)
	pods := exec.Command("sh", "-c", "for i in 0 1 2 3; do (JOB_COMPLETION_INDEX=$i; "+line+" > pod$i.json) & done; wait")
	pods.Dir = u.dir
	startAt := fmt.Sprint("START_AT=", time.Now().Unix()+2)
	pods.Env = slices.Concat(u.env, []string{"URL=" + url, startAt, "PATH=" + u.bin + ":" + os.Getenv("PATH")})
	if err := pods.Run(); err != nil {
		t.Fatal(err)
	}
	equal(t, "joins", u.run("roomscope merge pod0.json pod1.json pod2.json pod3.json --json --out run").saved().Results[0].Joins.OK, 18)
}
