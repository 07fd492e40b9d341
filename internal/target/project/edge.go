package project

import (
	_ "embed"

	"github.com/roomscope/roomscope/internal/target/meter"
	"github.com/roomscope/roomscope/internal/target/workerd"
)

var (
	//go:embed edge/index.js
	edgeSource []byte
	//go:embed edge/factories.js
	factoriesSource []byte
)

func edge() *workerd.Edge {
	return &workerd.Edge{
		Modules:           []workerd.Module{{Name: meter.ModulePrefix + "-edge/index.js", Source: edgeSource}},
		CompatibilityDate: "2025-09-01",
		Blocked:           "blocked",
		Factories:         workerd.Module{Name: meter.ModulePrefix + ":factories", Source: factoriesSource},
	}
}
