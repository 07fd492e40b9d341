package reports

import (
	"cmp"
	"encoding/csv"
	"io"
	"maps"
	"strconv"
	"strings"
	"time"

	"github.com/roomscope/roomscope/analytics"
)

// focusColumns are the 21 that FOCUS 1.2 makes mandatory, the others that apply, and our own.
var focusColumns = strings.Fields(`BilledCost BillingAccountId BillingAccountName BillingCurrency BillingPeriodEnd BillingPeriodStart
	ChargeCategory ChargeClass ChargeDescription ChargePeriodEnd ChargePeriodStart ContractedCost EffectiveCost InvoiceIssuerName ListCost
	PricingQuantity PricingUnit ProviderName PublisherName ServiceCategory ServiceName
	ChargeFrequency ConsumedQuantity ConsumedUnit ListUnitPrice SkuId SkuMeter SkuPriceId
	x_Estimate x_Gaps x_Scope x_WholeAccount x_NotPriced x_PreviewsListCost`)

var focusUnits = map[string]string{
	"requests": "Requests", "GB-s": "GB-Seconds", "rows": "Rows", "GB-months": "GB-Months", "units": "Units", "ms": "Seconds",
	"keys": "Keys", "operations": "Operations", "GB": "GB",
}

// focusCategories has the products whose category is not Compute.
var focusCategories = map[string]string{
	"D1": "Databases", "Workers KV": "Databases", "R2": "Storage", "Queues": "Integration",
	"Workers Logs": "Management and Governance",
}

// WriteRoomsFOCUS writes an account's estimated bill as FinOps FOCUS 1.2: a row for the plan and one for each meter used.
// Rooms have no rows, because allowances and rounding belong to the account.
func WriteRoomsFOCUS(w io.Writer, r *analytics.Report, accountID string) error {
	records := [][]string{focusColumns}
	for _, charge := range focusCharges(r) {
		row := focusCommon(r, accountID)
		maps.Copy(row, charge)
		qualifyFOCUS(row, r)
		record := make([]string, len(focusColumns))
		for i, column := range focusColumns {
			record[i] = row[column]
		}
		records = append(records, record)
	}
	return csv.NewWriter(w).WriteAll(records)
}

func focusCommon(r *analytics.Report, accountID string) map[string]string {
	moment := func(t time.Time) string { return t.UTC().Format(time.RFC3339) }
	return map[string]string{
		// FOCUS wants a name, and reading the account's own would take a further right.
		"BillingAccountId": inert(accountID), "BillingAccountName": inert(accountID), "BillingCurrency": "USD",
		"BillingPeriodStart": moment(monthOf(r.Since)), "BillingPeriodEnd": moment(monthOf(r.Until.Add(-1)).AddDate(0, 1, 0)),
		"ChargePeriodStart": moment(r.Since), "ChargePeriodEnd": moment(r.Until.Add(time.Second - 1)),
		"InvoiceIssuerName": "Cloudflare", "ProviderName": "Cloudflare", "PublisherName": "Cloudflare", "ServiceCategory": "Compute",
		"x_Estimate": "true", "x_Gaps": inert(strings.Join(r.Gaps, " ")), "x_Scope": inert(r.Scope), "x_WholeAccount": strconv.FormatBool(r.WholeAccount),
	}
}

func focusCharges(r *analytics.Report) []map[string]string {
	if nothingKnown(r) {
		return nil
	}
	plan := money(r.Bill.PlanUSD)
	charges := []map[string]string{{
		"ChargeCategory": "Purchase", "ChargeFrequency": "Recurring", "ChargeDescription": "Workers Paid plan", "ServiceName": "Workers",
		"BilledCost": plan, "EffectiveCost": plan, "ContractedCost": plan, "ListCost": plan, "ListUnitPrice": plan,
		"PricingQuantity": "1.0", "PricingUnit": "Months", "SkuId": "plan", "SkuMeter": "Subscription", "SkuPriceId": "plan",
	}}
	for _, line := range linesWithProducts(r) {
		if line.Quantity == 0 {
			continue
		}
		if line.Unit == "ms" {
			// FOCUS has no unit of time under a second.
			line.Quantity /= 1000
			line.Per /= 1000
		}
		service := line.Meter.Product()
		charges = append(charges, map[string]string{
			"ChargeCategory": "Usage", "ChargeFrequency": "Usage-Based", "ChargeDescription": line.Label, "ServiceName": service,
			"ServiceCategory": cmp.Or(focusCategories[service], "Compute"),
			"BilledCost":      money(line.USD), "EffectiveCost": money(line.USD), "ContractedCost": money(line.ListUSD), "ListCost": money(line.ListUSD),
			"ListUnitPrice": money(line.PriceUSD / line.Per), "SkuId": string(line.Meter), "SkuPriceId": string(line.Meter),
			"SkuMeter":        line.Label,
			"PricingQuantity": decimal(line.Quantity), "PricingUnit": focusUnits[line.Unit],
			"ConsumedQuantity": decimal(line.Quantity), "ConsumedUnit": focusUnits[line.Unit],
		})
	}
	return charges
}

// money always has a point, so that a tool that guesses a column's type takes it for a decimal.
func money(usd float64) string {
	text := decimal(usd)
	if !strings.Contains(text, ".") {
		text += ".0"
	}
	return text
}
