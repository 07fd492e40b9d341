package target

import (
	"context"
	"strings"
	"sync"

	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/redact"
	"github.com/roomscope/roomscope/internal/target/project"
	"github.com/roomscope/roomscope/internal/target/workerd"
	"github.com/roomscope/roomscope/runs"
)

// Project is a user's wrangler project on a local workerd.
type Project struct {
	free
	uncounted
	*project.Project
	Hidden *redact.List
	// Seeds holds the SQL of setup.run, by the index of its step.
	Seeds map[int][]workerd.SQL
	// Say is told of a download.
	Say func(message string)
}

// Describe implements Target.
func (p Project) Describe() runs.Target {
	return runs.Target{
		Kind: "project", Name: p.Name, StandIns: p.StandIns, Unavailable: p.Unavailable, Unmetered: p.Unmetered,
	}
}

// Open implements Target.
func (p Project) Open(ctx context.Context, needs Needs) (Site, error) {
	printed := &console{hidden: p.Hidden, mapStack: p.MapStack, lines: map[string]int64{}}
	config := p.Config()
	if needs.Attribute {
		config = p.AttributingConfig()
	}
	config.Output = printed.add
	config.Inspector = needs.Profile
	config.InMemory = needs.InMemory
	site, err := startLocal(ctx, config, p.Say)
	if err != nil {
		return nil, p.ExplainStart(err)
	}
	site.console = printed
	site.project = p.Project
	site.meter.SetSource(p.Project)
	site.platform = p.platformOn(site, config)
	return site, nil
}

// console counts the lines that a Worker prints, in bounded memory.
type console struct {
	hidden *redact.List
	// mapStack names the user's files in a line of a stack.
	mapStack func(line string) string
	mutex    sync.Mutex
	lines    map[string]int64
}

func (c *console) add(line string) {
	const mostLines, longestLine = 50, 300
	c.mutex.Lock()
	defer c.mutex.Unlock()
	line = strings.TrimSpace(format.WithoutColours(line))
	// workerd marks its own notes so.
	if line == "" || strings.Contains(line, "NOSENTRY") {
		return
	}
	// Hiding secrets is slow, and a chatty Worker would wait for it.
	if _, known := c.lines[line]; !known && len(c.lines) >= mostLines {
		line = "(other lines)"
	} else if !known {
		runes := []rune(c.hidden.Text(line))
		line = string(runes[:min(len(runes), longestLine)])
	}
	c.lines[line]++
}

// counts returns how often each line was printed, and nil for a nil console.
func (c *console) counts() map[string]int64 {
	if c == nil {
		return nil
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	// A Worker may print a token before the player to whom it is sent has made it known.
	hidden := map[string]int64{}
	for line, count := range c.lines {
		hidden[c.hidden.Text(line)] += count
	}
	c.lines = hidden
	mapped := map[string]int64{}
	for line, count := range hidden {
		mapped[c.mapStack(line)] += count
	}
	return mapped
}
