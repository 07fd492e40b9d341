package estimator

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
)

// FieldError is an input that is negative, not finite, absurd or contradictory.
type FieldError struct {
	// Field is its JSON name, or its path in a price list.
	Field, Problem string
}

func (e *FieldError) Error() string { return e.Field + " " + e.Problem }

func within(field string, value, least, most float64) error {
	if value >= least && value <= most {
		return nil
	}
	plain := func(number float64) string { return strconv.FormatFloat(number, 'g', 10, 64) }
	return &FieldError{field, fmt.Sprintf("is %s; it must be from %s to %s", plain(value), plain(least), plain(most))}
}

// mostOfAnything is far beyond any account's month, and well within what a float counts exactly.
const mostOfAnything = 1e15

// Check says which quantity of a month's usage is impossible, if any.
func (u Usage) Check() error {
	for i, quantity := range u.quantities() {
		if err := within(quantityNames[i], *quantity, 0, mostOfAnything); err != nil {
			return err
		}
	}
	if u.Alarms > u.Requests {
		return &FieldError{"alarms", "is more than requests, which includes them"}
	}
	return nil
}

// Check says what is wrong with a price list, if anything.
func (p Prices) Check() error {
	errs := []error{within("planUsd", p.PlanUSD, 0, 1e6), within("messagesPerRequest", p.MessagesPerRequest, 1, 1e6), within("roomGb", p.RoomGB, 0, 1e3)}
	errs = append(errs, within("logBytes", p.LogBytes, 0, 1e6))
	known := builtIn.Meters
	for _, meter := range slices.Sorted(maps.Keys(p.Meters)) {
		at, price := "meters."+string(meter), p.Meters[meter]
		if _, exists := known[meter]; !exists {
			return &FieldError{at, fmt.Sprintf("is not a meter; choose from %v", slices.Sorted(maps.Keys(known)))}
		}
		errs = append(errs,
			within(at+".usd", price.USD, 0, 1e6), within(at+".per", price.Per, 1, mostOfAnything),
			within(at+".included", price.Included, 0, mostOfAnything), within(at+".roundUpTo", price.RoundUpTo, 0, mostOfAnything),
			within(at+".freePerDay", price.FreePerDay, 0, mostOfAnything), within(at+".freeTotal", price.FreeTotal, 0, mostOfAnything),
			within(at+".freePerMonth", price.FreePerMonth, 0, mostOfAnything))
	}
	return cmp.Or(errs...)
}
