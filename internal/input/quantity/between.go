package quantity

import (
	"fmt"
	"time"
)

// Between fails unless a flag's value is within bounds.
func Between[T int | float64 | time.Duration](flag string, value, least, most T) error {
	if value >= least && value <= most {
		return nil
	}
	return fmt.Errorf("--%s is %v; it must be from %v to %v", flag, value, least, most)
}
