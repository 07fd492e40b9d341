package live

// inBackground is never true on Windows, which has no job control.
func inBackground() bool { return false }
