package meter

import "maps"

// Outside counts the calls to what does not run here, whether or not the game caught their errors.
type Outside struct {
	// Blocked counts requests by origin, such as https://api.example, or wss://api.example for sockets.
	// All origins past the first 20 share the key "other hosts".
	Blocked map[string]int
	// Unavailable counts, by name, the uses of bindings that threw for want of a stand-in or a mock.
	Unavailable map[string]int
	// Mocked counts the calls that each mock took, by its address or binding. One that took none has a 0.
	Mocked map[string]int
	// MissingTables counts the statements that D1 refused for want of each table, unless the game then made it.
	MissingTables map[string]int
}

func (o *Outside) add(more Outside) {
	addCounts(&o.Blocked, more.Blocked)
	addCounts(&o.Unavailable, more.Unavailable)
	addCounts(&o.Mocked, more.Mocked)
	addCounts(&o.MissingTables, more.MissingTables)
	maps.DeleteFunc(o.MissingTables, func(_ string, count int) bool { return count <= 0 })
}

func (o Outside) clone() Outside {
	return Outside{maps.Clone(o.Blocked), maps.Clone(o.Unavailable), maps.Clone(o.Mocked), maps.Clone(o.MissingTables)}
}

func addCounts(total *map[string]int, more map[string]int) {
	for key, count := range more {
		if *total == nil {
			*total = map[string]int{}
		}
		(*total)[key] += count
	}
}
