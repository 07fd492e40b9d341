package analytics

import (
	"cmp"
	"maps"
	"slices"

	"github.com/roomscope/roomscope/estimator"
)

// deployments divides the rooms between production and previews. It is nil if no room is known to be in a preview.
func (l *ledger) deployments() *Deployments {
	type preview struct{ worker, name string }
	prices := l.query.Prices
	all := &Deployments{}
	previews := map[preview]*DeploymentTotal{}
	for _, room := range l.rooms {
		namespace := l.namespaces[room.namespaceID]
		switch {
		case namespace.Preview == nil:
			all.Unknown.add(room.usage, prices)
		case *namespace.Preview == "":
			all.Production.add(room.usage, prices)
		default:
			key := preview{namespace.Worker, *namespace.Preview}
			if previews[key] == nil {
				previews[key] = &DeploymentTotal{Worker: key.worker, Preview: key.name}
			}
			previews[key].add(room.usage, prices)
			all.Previews.add(room.usage, prices)
		}
	}
	if len(previews) == 0 {
		return nil
	}
	for total := range maps.Values(previews) {
		all.ByPreview = append(all.ByPreview, *total)
	}
	slices.SortFunc(all.ByPreview, func(a, b DeploymentTotal) int {
		return cmp.Or(cmp.Compare(b.CostUSD, a.CostUSD),
			cmp.Compare(a.Worker, b.Worker), cmp.Compare(a.Preview, b.Preview))
	})
	all.PreviewsByMeter = slices.DeleteFunc(prices.Charges(all.Previews.Usage), func(charge estimator.Charge) bool {
		return charge.Quantity == 0
	})
	return all
}

func (t *DeploymentTotal) add(room estimator.Usage, prices estimator.Prices) {
	t.Rooms++
	t.Usage = t.Usage.Plus(room)
	t.CostUSD += prices.ListCost(room)
}

// notePreviews says which namespaces are previews', from today's listing, where the history's days do not.
// A namespace never moves between a preview and production.
func (l *ledger) notePreviews(source *live) {
	for id, namespace := range l.namespaces {
		namespace.Preview = cmp.Or(namespace.Preview, source.namespaces[id].Preview)
		l.namespaces[id] = namespace
	}
	for _, room := range l.rooms {
		if preview := l.namespaces[room.namespaceID].Preview; preview != nil {
			room.preview = *preview
		}
	}
}
