package runs

// keptUp needs both rates, and the asked ticks. A late room runs several ticks at once and sends one frame for them,
// which only the asked frames, or an idle runtime, can tell from a room that sends fewer frames by design.
func (r *Result) keptUp() *bool {
	const share, busyPercent = 0.95, 50
	ticks, frames := r.TicksPerSecond, r.FramesPerSecond
	if ticks.Median < share*ticks.Asked || frames.Median < share*frames.Asked {
		return new(false)
	}
	busy := r.Runtime != nil && r.Runtime.CPUPercent >= busyPercent
	if busy && frames.Asked == 0 && frames.Median < share*ticks.Asked {
		return nil
	}
	return new(true)
}
