package runs

// Profile is a profile of a result's steady window. Taking it slowed the room.
type Profile struct {
	// Kind is "cpu" or "heap".
	Kind string `json:"kind"`
	// File is gzipped pprof, and its path is from the run's folder.
	File    string  `json:"file"`
	Seconds float64 `json:"seconds"`
	// Samples is how many a CPU profile has, without those of idle time.
	Samples int64 `json:"samples,omitempty"`
	// Players is the number in each room, and Ticks the number run meanwhile.
	Players int     `json:"players"`
	Ticks   float64 `json:"ticks,omitempty"`
	// CPUMsPerTick is the whole runtime's, by the operating system.
	CPUMsPerTick *float64 `json:"cpuMsPerTick,omitempty"`
	TickBudgetMs *float64 `json:"tickBudgetMs,omitempty"`
	// OutsideJSPercent is the part of that CPU which the samples miss: compression, I/O and the runtime's own threads.
	OutsideJSPercent *float64 `json:"outsideJsPercent,omitempty"`
	// Hottest lists the functions, and Kinds the kinds of work, with the largest own shares.
	Hottest []Share `json:"hottest"`
	Kinds   []Share `json:"kinds"`
}

// Share is a part of a profile.
type Share struct {
	Name    string  `json:"name"`
	Percent float64 `json:"percent"`
}
