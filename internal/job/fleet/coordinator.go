package fleet

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/roomscope/roomscope/internal/input/quantity"
	"github.com/roomscope/roomscope/internal/job"
	"github.com/roomscope/roomscope/internal/record"
	"github.com/roomscope/roomscope/internal/swarm/clock"
	"github.com/roomscope/roomscope/runs"
)

// Coordinator hands a job's shards to agents, starts them together and gathers their runs.
type Coordinator struct {
	Server Server
	Agents int
	// Wait is how long the agents have to turn up.
	Wait time.Duration
}

// headStart is time for every agent to hear of the start.
const headStart = 2 * beat

// Run is job.Run with the rooms shared among agents. The hooks' Trace and LookupEnv are not used: nothing plays here.
func (c Coordinator) Run(ctx context.Context, spec job.Spec, hooks job.Hooks) (*job.Saved, error) {
	hooks = hooks.OrDefaults()
	merger := job.NewMerger(spec.Out, spec.Prices, hooks)
	spec.Out = ""
	if err := quantity.Between("agents", c.Agents, 1, job.MostShards); err != nil {
		return nil, err
	}
	if err := checkForAgents(spec); err != nil {
		return nil, err
	}
	if err := spec.BundleBots(); err != nil {
		return nil, err
	}
	// Claimed first: the agents keep no copy of what they play.
	release, err := merger.Claim()
	if err != nil {
		return nil, err
	}
	defer release()
	if file := spec.ScenarioFile; file != nil {
		spec.ScenarioFile = &job.File{Path: filepath.Base(file.Path), Text: file.Text}
	}
	ended := hooks.Playing()
	shards, problems, err := c.play(ctx, spec, hooks.Watcher, merger.Clear)
	ended()
	if err != nil {
		return nil, err
	}
	return merger.Merge(ctx, shards, problems)
}

// play returns what the agents reported, with the problem of any that could not play.
// It calls starting once they have all come. When ctx ends, it stops them first.
func (c Coordinator) play(
	ctx context.Context, spec job.Spec, watcher record.Watcher, starting func() error,
) ([]*runs.Run, []string, error) {
	conn, address, closeAll, err := c.Server.open()
	if err != nil {
		return nil, nil, err
	}
	defer closeAll()
	// The agents must still be told, and heard, after an interruption.
	patient := context.WithoutCancel(ctx)
	b, err := openBoard(patient, conn)
	if err != nil {
		return nil, nil, err
	}
	watch := &watch{
		Coordinator: c,
		board:       b,
		watcher:     watcher,
		run:         rand.Text(),
		last:        make([]*standing, c.Agents),
		heard:       make([]time.Time, c.Agents),
	}
	defer func() { _ = b.put(patient, orderKey(watch.run), order{Stop: true}) }()
	view := &liveView{watcher: watcher, latest: make([]*record.Status, c.Agents)}
	hear := func(message *nats.Msg) { view.hear(message.Data) }
	if _, err := conn.Subscribe(newsSubject(watch.run), hear); err != nil {
		return nil, nil, err
	}
	if err := watch.offer(patient, spec); err != nil {
		return nil, nil, err
	}
	watcher.Say(fmt.Sprintf("Waiting for %d agents: roomscope agent --nats %s", c.Agents, address))
	if err := watch.muster(ctx); err != nil {
		return nil, nil, err
	}
	if err := starting(); err != nil {
		return nil, nil, err
	}
	watcher.Say("Every shard has an agent; starting")
	current := order{StartAt: time.Now().Add(headStart)}
	for turn := 0; watch.playing() > 0; turn++ {
		current.Stop = ctx.Err() != nil
		watch.look(patient, current)
		if turn%2 == 0 {
			view.show(func(index int) bool { return !watch.last[index].Done })
		}
		time.Sleep(beat / 2)
	}
	return watch.gather(patient)
}

// watch is what the coordinator knows of each shard.
type watch struct {
	Coordinator
	*board
	watcher record.Watcher
	run     string
	last    []*standing
	heard   []time.Time
}

// offer queues a task for each agent.
func (w *watch) offer(ctx context.Context, spec job.Spec) error {
	encoded, err := json.Marshal(spec)
	if err != nil {
		return err
	}
	if err := w.put(ctx, orderKey(w.run), order{}); err != nil {
		return err
	}
	for index := 1; index <= w.Agents; index++ {
		data, err := json.Marshal(task{Run: w.run, Shard: runs.Shard{Index: index, Of: w.Agents}, Spec: encoded})
		if err != nil {
			return err
		}
		if _, err := w.js.Publish(ctx, workSubject, data, jetstream.WithMsgID(shardKey(w.run, index))); err != nil {
			return err
		}
	}
	return nil
}

// look renews the order and reads each agent's key. One whose key has expired is lost for good.
func (w *watch) look(ctx context.Context, current order) {
	_ = w.put(ctx, orderKey(w.run), current)
	for i, last := range w.last {
		if last != nil && last.Done {
			continue
		}
		var now standing
		switch err := w.get(ctx, shardKey(w.run, i+1), &now); {
		case err == nil:
			w.last[i] = &now
			w.heard[i] = time.Now()
		case last != nil && (errors.Is(err, jetstream.ErrKeyNotFound) || time.Since(w.heard[i]) > silence):
			w.last[i] = &standing{Done: true, Problem: "its agent was lost"}
			w.watcher.Say(fmt.Sprintf("The agent of shard %d/%d was lost", i+1, w.Agents))
		}
	}
}

func (w *watch) playing() (count int) {
	for _, last := range w.last {
		if last != nil && !last.Done {
			count++
		}
	}
	return count
}

func (w *watch) muster(ctx context.Context) error {
	for deadline := time.Now().Add(w.Wait); ctx.Err() == nil; clock.Sleep(ctx, beat/4) {
		w.look(ctx, order{})
		for i, last := range w.last {
			if last != nil && last.Done {
				return fmt.Errorf("shard %d/%d cannot be played: %s", i+1, w.Agents, last.Problem)
			}
		}
		if w.playing() == w.Agents {
			return nil
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("only %d of %d agents came within %s; start more, or wait longer with --agent-wait",
				w.playing(), w.Agents, w.Wait)
		}
	}
	return ctx.Err()
}

func (w *watch) gather(ctx context.Context) (shards []*runs.Run, problems []string, err error) {
	for i, last := range w.last {
		if last.Problem != "" {
			problems = append(problems, fmt.Sprintf("Shard %d/%d: %s.", i+1, w.Agents, last.Problem))
		}
		var run runs.Run
		data, err := w.results.GetBytes(ctx, shardKey(w.run, i+1))
		if err == nil && json.Unmarshal(data, &run) == nil && run.Shard != nil {
			shards = append(shards, &run)
			_ = w.results.Delete(ctx, shardKey(w.run, i+1))
		}
	}
	if len(shards) == 0 {
		return nil, nil, fmt.Errorf("no agent reported anything. %s", strings.Join(problems, " "))
	}
	return shards, problems, nil
}
