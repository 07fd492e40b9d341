package scenarios

import (
	"fmt"

	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/input/quantity"
	"github.com/roomscope/roomscope/internal/input/suggest"
)

// checkAccept refuses a code that no finding has, since it would accept nothing.
func checkAccept(codes []string) error {
	for i, code := range codes {
		if _, known := finding.Of(code); known {
			continue
		}
		var all []string
		for _, kind := range finding.All() {
			all = append(all, kind.Code)
		}
		problem := fmt.Sprintf("%s is not the code of a finding; %s", quantity.Quote(code), suggest.Hint(code, all))
		return &keyError{fmt.Sprint("accept.", i), problem}
	}
	return nil
}
