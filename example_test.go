package roomscope_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/roomscope/roomscope"
	"github.com/roomscope/roomscope/scenarios"
)

func ExamplePlay() {
	scenario, err := scenarios.Read("examples/relay/roomscope.yaml")
	if err != nil {
		log.Fatal(err)
	}
	scenario.Duration = scenarios.Duration(time.Second)

	dir, err := os.MkdirTemp("", "run")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)

	target := roomscope.Project("examples/relay")
	quickly := roomscope.MatchTime(2 * time.Second)
	run, err := roomscope.Play(context.Background(), scenario, target, roomscope.SaveIn(dir), quickly)
	if err != nil {
		log.Fatal(err)
	}
	result := run.Results[0]
	fmt.Printf("%s: %d players joined %d rooms\n", result.Name, result.Joins.OK, result.Rooms)
	// Output: relay: 12 players joined 3 rooms
}
