package profiles

import (
	"cmp"
	"slices"

	"github.com/google/pprof/profile"
)

// Call is a function's caller or callee, with the share of the whole profile that went through that call.
type Call struct {
	Name    string  `json:"name"`
	Percent float64 `json:"percent"`
}

// Calls lists what calls the named function and what it calls, the largest first.
// As in Top, a call that recurs in a stack counts once. A function's calls to itself are left out.
func Calls(p *profile.Profile, name string) (callers, callees []Call) {
	index, total := valueIndex(p), int64(0)
	from, to := map[string]int64{}, map[string]int64{}
	for _, sample := range p.Sample {
		value, stack := sample.Value[index], stackOf(sample)
		total += value
		counted := map[[2]string]bool{}
		for depth := 1; depth < len(stack); depth++ {
			caller, callee := stack[depth].Name, stack[depth-1].Name
			if (caller == name) == (callee == name) || counted[[2]string{caller, callee}] {
				continue
			}
			counted[[2]string{caller, callee}] = true
			if callee == name {
				from[caller] += value
			} else {
				to[callee] += value
			}
		}
	}
	return rankCalls(from, total), rankCalls(to, total)
}

func rankCalls(values map[string]int64, total int64) (calls []Call) {
	for name, value := range values {
		if value != 0 {
			calls = append(calls, Call{name, 100 * float64(value) / float64(max(1, total))})
		}
	}
	slices.SortFunc(calls, func(a, b Call) int { return cmp.Or(cmp.Compare(b.Percent, a.Percent), cmp.Compare(a.Name, b.Name)) })
	return calls
}
