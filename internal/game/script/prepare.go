package script

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"reflect"

	"github.com/roomscope/roomscope/internal/game"
	"github.com/roomscope/roomscope/internal/redact"
	"github.com/roomscope/roomscope/internal/target"
	"github.com/roomscope/roomscope/scenarios"
)

// prepared is what the steps of setup.run have left.
type prepared struct {
	names values
	// secrets keeps their tokens hidden for the whole run.
	secrets *redact.Keeper
}

// runSteps compiles setup.run. A step of SQL is nil, since the site has its statements.
func (c *compiler) runSteps(sources []scenarios.RunStep) []*step {
	return each("setup.run", sources, func(at string, source scenarios.RunStep) *step {
		switch {
		case source.SQL == "" && source.Binding != "":
			c.Fail(at+".binding", errors.New("binding needs sql, the file to run on that database"))
		case source.SQL == "":
			return c.setupStep(at, source.Step)
		case !reflect.ValueOf(source.Step).IsZero():
			c.Fail(at, errors.New("a step with sql does nothing else; make the rest another step"))
		}
		return nil
	})
}

// Prepare implements game.Preparer. Every local site is a fresh one, and any other is prepared only once.
func (g *Game) Prepare(ctx context.Context, order game.Order) error {
	if g.preparedOn(order.Site) != nil && !order.Site.Local() {
		return nil
	}
	g.prepared.Delete(hostOf(order.Site))
	visitor := g.newRoom(order).newActor(0, g.parts[0])
	names := values{}
	visitor.roomNames = names
	visitor.names = values{}
	for i, runStep := range g.runSetup {
		var err error
		if runStep != nil {
			err = visitor.setUp(ctx, []*step{runStep}, names)
		} else if platform := order.Site.Platform(); platform != nil {
			err = platform.Seed(ctx, i)
		}
		if err != nil {
			return g.ErrorAt(fmt.Sprint("setup.run.", i), fmt.Errorf("this step of setup.run failed: %w", err))
		}
	}
	g.prepared.Store(hostOf(order.Site), &prepared{names, visitor.secrets})
	return nil
}

// preparedOn is nil unless Prepare has succeeded on a site.
func (g *Game) preparedOn(site target.Site) *prepared {
	if !g.NeedsPreparing() {
		return nil
	}
	found, _ := g.prepared.Load(hostOf(site))
	ready, _ := found.(*prepared)
	return ready
}

func hostOf(site target.Site) string { return site.At(&url.URL{}).Host }

// NeedsPreparing implements game.Preparer.
func (g *Game) NeedsPreparing() bool { return len(g.runSetup) > 0 }
