package job

import (
	"fmt"

	"github.com/roomscope/roomscope/internal/target/meter"
	"github.com/roomscope/roomscope/internal/target/project"
	"github.com/roomscope/roomscope/scenarios"
)

// addMocks gives a project the scenario's mocks.
func addMocks(loaded *project.Project, scenario *scenarios.Scenario) error {
	for i, mock := range scenario.Mocks {
		err := loaded.AddMock(meter.Mock{
			Fetch: mock.Fetch, Binding: mock.Binding, DelayMs: 1000 * scenarios.Duration(mock.Delay).Seconds(),
			Status: mock.Status, JSON: string(mock.JSON), Body: mock.Body,
		})
		if err != nil {
			return scenario.ErrorAt(fmt.Sprint("mocks.", i, ".binding"), err)
		}
	}
	return nil
}
