package project

import (
	"fmt"
	"slices"
	"strings"

	"github.com/roomscope/roomscope/internal/input/suggest"
	"github.com/roomscope/roomscope/internal/target/meter"
	"github.com/roomscope/roomscope/internal/target/workerd"
)

// AddMock has a mock answer in every Worker, after those added before it. It fails if the mock's binding is not
// one of those that have no stand-in.
func (p *Project) AddMock(mock meter.Mock) error {
	if mock.Binding != "" {
		if err := p.checkMockable(mock.Binding); err != nil {
			return err
		}
		isMocked := func(label string) bool { return strings.HasSuffix(label, " "+mock.Binding) }
		for _, label := range p.Unavailable {
			if isMocked(label) {
				p.noteStandIn("%s (mocked)", label)
			}
		}
		p.Unavailable = slices.DeleteFunc(p.Unavailable, isMocked)
	}
	for i := range p.metering {
		p.metering[i].Mocks = append(p.metering[i].Mocks, mock)
	}
	return nil
}

func (p *Project) checkMockable(name string) error {
	var mockable []string
	var runsHere bool
	for _, worker := range p.config.Workers {
		for _, binding := range worker.Bindings {
			if binding.Kind == workerd.Made {
				mockable = append(mockable, binding.Name)
			}
			runsHere = runsHere || binding.Name == name
		}
		for _, namespace := range worker.Namespaces {
			runsHere = runsHere || namespace.Binding == name
		}
	}
	switch {
	case slices.Contains(mockable, name):
		return nil
	case runsHere:
		return fmt.Errorf("the binding %q runs locally, so it takes no mock; remove this one", name)
	case len(mockable) == 0:
		return fmt.Errorf("the project has no binding %q, nor any other that needs a mock", name)
	}
	return fmt.Errorf("the project has no binding %q to mock; %s", name, suggest.Hint(name, mockable))
}
