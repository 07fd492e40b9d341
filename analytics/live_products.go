package analytics

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/roomscope/roomscope/internal/cloudflare"
	"github.com/roomscope/roomscope/internal/history"
)

// productReader gives days their D1, Workers KV, R2 and Queues. It reads each dataset once, from the first day
// that needs it to the end of the period, so days from the history are filled in at no cost in queries.
type productReader struct {
	source   *live
	readings map[cloudflare.Dataset]*productReading
	// lacks has what could not be filled in, in the order in which it was met.
	lacks []*productLack
}

// productReading is one dataset by date. It was asked for from asked on, and is whole from since on.
type productReading struct {
	asked, since time.Time
	days         map[string]cloudflare.Figures
	refusal      error
}

// productLack is the dates on which one dataset is not known, for one reason.
type productLack struct {
	product cloudflare.ProductDataset
	why     string
	dates   []time.Time
}

// fill adds to a day what Cloudflare has of each product, and says whether it had any.
// Counts and peaks only grow, so where the day has a figure already, the larger one is the truer.
func (r *productReader) fill(ctx context.Context, day *history.Day, covered period) (filled bool, err error) {
	if day.Products == nil {
		day.Products = history.Products{}
	}
	for _, product := range cloudflare.ProductDatasets {
		figures, held := day.Products[product.Dataset]
		if held && day.Final {
			continue
		}
		fresh, refusal := r.figuresOf(ctx, product, covered)
		if ctx.Err() != nil {
			return false, ctx.Err()
		}
		if refusal != nil {
			if !held {
				r.noteLack(product, explainRefusal(refusal, covered), day.Date)
			}
			continue
		}
		if figures == nil {
			figures = cloudflare.Figures{}
		}
		for name, quantity := range fresh {
			figures[name] = max(figures[name], quantity)
		}
		day.Products[product.Dataset] = figures
		filled = true
	}
	return filled, nil
}

func (r *productReader) figuresOf(
	ctx context.Context, product cloudflare.ProductDataset, covered period,
) (cloudflare.Figures, error) {
	kept, err := r.source.keptOf(ctx, product.Dataset)
	if err != nil {
		return nil, err
	}
	if covered.since.Before(kept.since) {
		return nil, cloudflare.ErrTooOld
	}
	reading := r.readings[product.Dataset]
	if reading == nil || covered.since.Before(reading.asked) {
		reading = r.read(ctx, product, covered.since, kept)
		r.readings[product.Dataset] = reading
	}
	if covered.since.Before(reading.since) {
		return nil, cloudflare.ErrTooOld
	}
	return reading.days[covered.since.Format(time.DateOnly)], reading.refusal
}

func (r *productReader) read(
	ctx context.Context, product cloudflare.ProductDataset, since time.Time, kept period,
) *productReading {
	query := r.source.query
	query.Progress("Reading " + product.Name)
	reading := &productReading{asked: since, since: since}
	// The settings may promise more than there is. Steps that double find out in a few queries.
	for skip := 1; reading.since.Before(query.Until); skip *= 2 {
		window := period{reading.since, query.Until}
		if product.IsStorage {
			// Storage is sampled seldom, so a period of minutes takes the peak of its day.
			window = period{midnight(reading.since), query.Until}.within(kept)
		}
		reading.days, reading.refusal = r.source.client.ReadProduct(ctx, product, window.since, window.until)
		if !errors.Is(reading.refusal, cloudflare.ErrTooOld) {
			break
		}
		reading.since = midnight(since).AddDate(0, 0, skip)
	}
	return reading
}

func explainRefusal(refusal error, covered period) string {
	switch {
	case errors.Is(refusal, cloudflare.ErrTooOld) && covered.isWholeDay():
		return "that was not collected, and is past Cloudflare's retention"
	case errors.Is(refusal, cloudflare.ErrTooOld):
		return "that is past Cloudflare's retention"
	case errors.Is(refusal, cloudflare.ErrDenied):
		return "Cloudflare refuses that to this account or token"
	case errors.Is(refusal, cloudflare.ErrUnknownField):
		return "Cloudflare's schema lacks a dataset or a field for that"
	}
	return refusal.Error()
}

func (r *productReader) noteLack(product cloudflare.ProductDataset, why string, date time.Time) {
	i := slices.IndexFunc(r.lacks, func(lack *productLack) bool {
		return lack.product.Dataset == product.Dataset && lack.why == why
	})
	if i < 0 {
		i = len(r.lacks)
		r.lacks = append(r.lacks, &productLack{product: product, why: why})
	}
	r.lacks[i].dates = append(r.lacks[i].dates, date)
}
