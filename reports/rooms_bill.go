package reports

import (
	"fmt"
	"slices"
	"strings"

	"github.com/roomscope/roomscope/analytics"
	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/format"
)

const otherProducts = "D1, Workers KV, R2 and Queues"

// previewsListed keeps an account with a preview for each branch from filling the page. The JSON has them all.
const previewsListed = 10

func addRoomsBill(p *Page, r *analytics.Report) {
	title := "The bill, an estimate"
	notes := []string{
		"This usage alone, after a whole month's allowances, at the prices of " + r.PricesAsOf +
			". It is not an invoice.",
	}
	if !r.WholeAccount {
		title += " for part of the account"
		notes = append(notes, "The rest of the account shares the same allowances, so the real bill may be higher.")
	}
	p.addTable(title, billTable(r.Bill), slices.Concat(notes, notPricedNotes(r.NotPriced), describeLogsGuess(r.Logs))...)
}

func describeLogsGuess(logs *analytics.LogsGuess) []string {
	if logs == nil {
		return nil
	}
	effect := "would fit in the month's allowance"
	if logs.AddedUSD > 0 {
		effect = "would add " + format.USD(logs.AddedUSD)
	}
	return []string{fmt.Sprintf(
		"Logs are not read, and can cost more than the rooms. If observability is on and unsampled, "+
			"each request, alarm and message on a hibernatable socket writes one: "+
			"%s here, which at an assumed %s bytes each %s.",
		format.Count(logs.Events), format.Count(logs.Bytes), effect)}
}

// productsApart returns the account's other products, if they were used and the report's bill leaves them out.
func productsApart(r *analytics.Report) *analytics.OtherProducts {
	if other := r.OtherProducts; other != nil && !other.InBill && other.CostUSD > 0 {
		return other
	}
	return nil
}

// describeOtherProducts says whose usage it is, and whether the bill has it.
func describeOtherProducts(r *analytics.Report) []string {
	other := r.OtherProducts
	switch {
	case other == nil || other.CostUSD == 0:
		return nil
	case other.InBill:
		return []string{fmt.Sprintf("%s cost %s at list price, and are %s of the bill.",
			otherProducts, format.USD(other.CostUSD), format.USD(other.AddedUSD))}
	}
	return []string{fmt.Sprintf(
		"The whole account's %s cost %s at list price. If all of that is this game's, its bill is %s.",
		otherProducts, format.USD(other.CostUSD), format.USD(other.TotalUSD))}
}

func addProductsApart(p *Page, r *analytics.Report) {
	other := productsApart(r)
	if other == nil {
		return
	}
	t := newTable(words("Meter"), figures("", "Quantity"), words("Unit"), figures("", "Included", "List cost", "Billed"))
	for _, line := range other.Lines {
		if line.Quantity > 0 {
			t.add(cells(line.Label, format.Number(line.Quantity), line.Unit, format.Count(line.Included),
				format.USD(line.ListUSD), format.USD(line.USD)))
		}
	}
	t.add(cells("Total", "", "", "", format.USD(other.CostUSD), format.USD(other.AddedUSD)))
	p.addTable("Other products, for the whole account", t,
		"Cloudflare does not say which Worker used these, so they are not in the bill above. "+
			"With all of them it would be "+format.USD(other.TotalUSD)+".")
}

func describePreviews(d *analytics.Deployments) []string {
	if d == nil {
		return nil
	}
	return []string{fmt.Sprintf("Rooms in %s cost %s of that, and those in production %s.",
		format.Plural(len(d.ByPreview), "preview"), format.USD(d.Previews.CostUSD), format.USD(d.Production.CostUSD))}
}

func addDeployments(p *Page, d *analytics.Deployments) {
	if d == nil {
		return
	}
	t := newTable(words("Where"), figures("", "Rooms"), totalColumns())
	add := func(name string, total analytics.DeploymentTotal) {
		t.add(cells(name, format.Count(total.Rooms)), totalCells(total.Usage, total.CostUSD))
	}
	notes := []string{"This divides only the rooms. Storage, the Worker in front and other products are not divided."}
	add("Production", d.Production)
	if len(d.ByPreview) > 1 {
		add("All previews", d.Previews)
	}
	for _, preview := range d.ByPreview[:min(previewsListed, len(d.ByPreview))] {
		add(fmt.Sprintf("Preview %.60s (%s)", preview.Preview, preview.Worker), preview)
	}
	if len(d.ByPreview) > previewsListed {
		notes = append(notes, fmt.Sprintf("These are the %d dearest of %s.",
			previewsListed, format.Plural(len(d.ByPreview), "preview")))
	}
	if d.Unknown.Rooms > 0 {
		add("Not known", d.Unknown)
		notes = append(notes, "Where a room ran is not known if the account no longer lists its namespace.")
	}
	p.addTable("Production and previews", t, notes...)
}

// linesWithProducts has the bill's lines, and then those of the account's other products if the bill leaves them out.
func linesWithProducts(r *analytics.Report) []estimator.Line {
	if other := productsApart(r); other != nil {
		return slices.Concat(r.Bill.Lines, other.Lines)
	}
	return r.Bill.Lines
}

// qualifyFOCUS says in a row what has no row, how much of it came from previews, and whose usage it is.
func qualifyFOCUS(row map[string]string, r *analytics.Report) {
	meter := estimator.Meter(row["SkuId"])
	row["x_NotPriced"] = inert(strings.Join(r.NotPriced, "; "))
	var previewsUSD float64
	if r.Deployments != nil {
		for _, charge := range r.Deployments.PreviewsByMeter {
			if charge.Meter == meter {
				previewsUSD = charge.ListUSD
			}
		}
	}
	row["x_PreviewsListCost"] = money(previewsUSD)
	isOfMeter := func(line estimator.Line) bool { return line.Meter == meter }
	if other := productsApart(r); other != nil && slices.ContainsFunc(other.Lines, isOfMeter) {
		row["x_Scope"] = "the whole account"
		row["x_WholeAccount"] = "true"
	}
}
