package machine

import "math"

func openFilesLimit() int { return math.MaxInt32 }
