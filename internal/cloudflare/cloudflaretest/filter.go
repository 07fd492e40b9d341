package cloudflaretest

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"
)

type predicate func(*Row) bool

// compile turns a filter into a test of a row. As on Cloudflare, a null removes its condition.
func compile(filter object) (predicate, error) {
	var conditions []predicate
	for key, operand := range filter {
		if operand == nil {
			continue
		}
		build := compileComparison
		if key == "AND" || key == "OR" {
			build = compileJunction
		}
		condition, err := build(key, listOf(operand))
		if err != nil {
			return nil, err
		}
		conditions = append(conditions, condition)
	}
	return allOf(conditions), nil
}

func allOf(conditions []predicate) predicate {
	return func(row *Row) bool {
		return !slices.ContainsFunc(conditions, func(holds predicate) bool { return !holds(row) })
	}
}

func compileJunction(key string, operands []any) (predicate, error) {
	var conditions []predicate
	for _, operand := range operands {
		filter, _ := operand.(object)
		condition, err := compile(filter)
		if err != nil {
			return nil, err
		}
		conditions = append(conditions, condition)
	}
	if key == "AND" {
		return allOf(conditions), nil
	}
	return func(row *Row) bool {
		return slices.ContainsFunc(conditions, func(holds predicate) bool { return holds(row) })
	}, nil
}

func compileComparison(key string, operands []any) (predicate, error) {
	dimension, operator, _ := strings.Cut(key, "_")
	read, set := readerOf(dimension), map[value]bool{}
	var bound value
	for _, operand := range operands {
		var err error
		if bound, err = parseValue(dimension, operand); err != nil {
			return nil, err
		}
		set[bound] = true
	}
	switch operator {
	case "neq", "notin":
		return func(row *Row) bool { return !set[read(row)] }, nil
	case "gt":
		return func(row *Row) bool { return read(row).compare(bound) > 0 }, nil
	case "geq":
		return func(row *Row) bool { return read(row).compare(bound) >= 0 }, nil
	case "lt":
		return func(row *Row) bool { return read(row).compare(bound) < 0 }, nil
	case "leq":
		return func(row *Row) bool { return read(row).compare(bound) <= 0 }, nil
	}
	return func(row *Row) bool { return set[read(row)] }, nil
}

func parseValue(dimension string, operand any) (value, error) {
	text, ok := operand.(string)
	if !ok {
		return value{}, fmt.Errorf("filter: %s takes a string, not %v", dimension, operand)
	}
	if secondsIn[dimension] == 0 {
		return value{text: text}, nil
	}
	at, err := time.Parse(layoutOf(dimension), text)
	return value{unix: at.Unix()}, err
}

// listOf reads a list, for which GraphQL lets one value stand.
func listOf(operand any) []any {
	if operand == nil {
		return nil
	}
	list := reflect.ValueOf(operand)
	if list.Kind() != reflect.Slice {
		return []any{operand}
	}
	items := make([]any, list.Len())
	for i := range items {
		items[i] = list.Index(i).Interface()
	}
	return items
}

// windowOf returns the times that a filter asks for. Without a start, it asks for all time.
func windowOf(filter object, now time.Time) (since, until time.Time) {
	until = now
	for key, operand := range filter {
		dimension, operator, _ := strings.Cut(key, "_")
		bound, err := parseValue(dimension, operand)
		if secondsIn[dimension] == 0 || err != nil {
			continue
		}
		switch at := time.Unix(bound.unix, 0); operator {
		case "gt", "geq":
			since = at
		case "lt", "leq":
			until = at
		case "":
			since, until = at, at
		}
	}
	return since, until
}
