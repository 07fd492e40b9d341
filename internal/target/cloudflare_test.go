package target

import (
	"strings"
	"testing"

	"github.com/roomscope/roomscope/estimator"
)

func TestCloudflareRefusesAPlanWithAnUnknownPart(t *testing.T) {
	known, unknown := Forecast{Rooms: 1}, Forecast{Unknown: true}
	cloudflare := Cloudflare{options: CloudflareOptions{MaxCostUSD: 1000}}
	for _, forecast := range []Forecast{unknown, unknown.Times(3), known.Plus(unknown), unknown.Plus(known)} {
		err := cloudflare.Approve(forecast, estimator.ListPrices())
		if err == nil || !strings.Contains(err.Error(), "not known beforehand") {
			t.Errorf("%+v: got %v", forecast, err)
		}
	}
}
