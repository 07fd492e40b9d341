package record

import (
	"slices"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/runs"
)

// NoMatchEnded is the code of a finding that a match completed on another shard answers.
const NoMatchEnded = "no-match-ended"

// Merge is runs.Merge, with what each shard concluded from its own share judged again on the whole.
func Merge(shards []*runs.Run, prices *estimator.Prices) (*runs.Run, error) {
	whole, err := runs.Merge(shards, prices)
	if err != nil {
		return nil, err
	}
	var findings []runs.Finding
	refused, completed := map[string]bool{}, map[string]bool{}
	for _, result := range whole.Results {
		var found []runs.Finding
		found, refused[result.Name] = judgeRefusals(result)
		findings = append(findings, found...)
		completed[result.Name] = result.Matches != nil && result.Matches.Completed > 0
	}
	// Merged anew, since what is refused decides what is priced.
	judged := make([]*runs.Run, len(shards))
	for i, shard := range shards {
		judged[i] = new(*shard)
		judged[i].Results = slices.Clone(shard.Results)
		for j, result := range shard.Results {
			judged[i].Results[j].Refused = refused[result.Name]
		}
		judged[i].Findings = slices.DeleteFunc(slices.Clone(shard.Findings), func(f runs.Finding) bool {
			return f.Code == mostlyRefused || f.Code == joinsRefused || f.Code == generatorLimit || f.Code == NoMatchEnded && completed[f.Result]
		})
	}
	if whole, err = runs.Merge(judged, prices); err == nil {
		whole.Findings = append(whole.Findings, findings...)
	}
	return whole, err
}
