package cloudflaretest

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/vektah/gqlparser/v2/ast"
)

const maxFields = 30

// group is one row of an answer.
type group struct {
	dimensions []value
	metrics    []float64
}

// columns are what a query selects. A metric is named as in an ordering: sum_requests.
type columns struct{ dimensions, metrics []string }

// selectRows filters, groups and orders a dataset, and cuts it at the limit without a word.
func (s *Server) selectRows(dataset *ast.Field, arguments object) ([]object, error) {
	filter, _ := arguments["filter"].(object)
	limit, err := strconv.Atoi(fmt.Sprint(arguments["limit"]))
	if err != nil {
		return nil, fmt.Errorf("limit: %w", err)
	}
	selected := columnsOf(dataset)
	now, settings := s.now(), s.settings[dataset.Name]
	switch since, until := windowOf(filter, now); {
	case settings.Disabled:
		return nil, errors.New(NoAccess)
	case limit < 1 || limit > settings.MaxPageSize:
		return nil, fmt.Errorf("limit must be positive number and not greater than %d", settings.MaxPageSize)
	case len(selected.dimensions)+len(selected.metrics) > maxFields:
		return nil, fmt.Errorf("number of fields can't be more than %d", maxFields)
	case now.Sub(since) > settings.NotOlderThan:
		return nil, fmt.Errorf("cannot request data older than %.0fs", settings.NotOlderThan.Seconds())
	case until.Sub(since) > settings.MaxDuration:
		return nil, errors.New(RangeTooLarge)
	}
	matches, err := compile(filter)
	if err != nil {
		return nil, err
	}
	order, err := selected.ordering(listOf(arguments["orderBy"]))
	if err != nil {
		return nil, err
	}
	groups := selected.group(s.rows[dataset.Name], func(row *Row) bool { return !row.Time.After(now) && matches(row) })
	slices.SortFunc(groups, order)
	answer := make([]object, min(limit, len(groups)))
	for i := range answer {
		answer[i] = selected.write(dataset, groups[i])
	}
	return answer, nil
}

func columnsOf(dataset *ast.Field) columns {
	var selected columns
	for _, part := range fieldsOf(dataset.SelectionSet) {
		for _, field := range fieldsOf(part.SelectionSet) {
			if part.Name == "dimensions" {
				selected.dimensions = append(selected.dimensions, field.Name)
			} else {
				selected.metrics = append(selected.metrics, part.Name+"_"+field.Name)
			}
		}
	}
	return selected
}

// group returns its groups in no order, so that a client that relies on one is caught.
func (c columns) group(rows []Row, matches predicate) []*group {
	readers := make([]func(*Row) value, len(c.dimensions))
	for i, dimension := range c.dimensions {
		readers[i] = readerOf(dimension)
	}
	groups := map[string]*group{}
	var key []byte
	values := make([]value, len(readers))
	for i := range rows {
		row := &rows[i]
		if !matches(row) {
			continue
		}
		key = key[:0]
		for j, read := range readers {
			values[j] = read(row)
			key = append(append(binary.AppendVarint(key, values[j].unix), values[j].text...), 0)
		}
		into := groups[string(key)]
		if into == nil {
			into = &group{slices.Clone(values), make([]float64, len(c.metrics))}
			groups[string(key)] = into
		}
		for j, metric := range c.metrics {
			if aggregate, name, _ := strings.Cut(metric, "_"); aggregate == "sum" {
				into.metrics[j] += row.Values[name]
			} else {
				into.metrics[j] = max(into.metrics[j], row.Values[name])
			}
		}
	}
	return slices.Collect(maps.Values(groups))
}

func (c columns) ordering(orderBy []any) (func(a, b *group) int, error) {
	type term struct{ dimension, metric, sign int }
	var terms []term
	for _, by := range orderBy {
		name, descending := strings.CutSuffix(strings.TrimSuffix(fmt.Sprint(by), "_ASC"), "_DESC")
		next := term{slices.Index(c.dimensions, name), slices.Index(c.metrics, name), 1}
		if next.dimension < 0 && next.metric < 0 {
			return nil, fmt.Errorf("cannot order by %s: it is not selected", name)
		}
		if descending {
			next.sign = -1
		}
		terms = append(terms, next)
	}
	return func(a, b *group) int {
		for _, by := range terms {
			var order int
			if by.dimension >= 0 {
				order = a.dimensions[by.dimension].compare(b.dimensions[by.dimension])
			} else {
				order = cmp.Compare(a.metrics[by.metric], b.metrics[by.metric])
			}
			if order != 0 {
				return order * by.sign
			}
		}
		return 0
	}, nil
}

func (c columns) write(dataset *ast.Field, g *group) object {
	row := object{}
	for _, part := range fieldsOf(dataset.SelectionSet) {
		written := object{}
		for _, field := range fieldsOf(part.SelectionSet) {
			if part.Name != "dimensions" {
				figure := g.metrics[slices.Index(c.metrics, part.Name+"_"+field.Name)]
				if strings.HasPrefix(field.Definition.Type.Name(), "uint") {
					figure = math.Round(figure)
				}
				written[field.Alias] = figure
			} else if v := g.dimensions[slices.Index(c.dimensions, field.Name)]; secondsIn[field.Name] > 0 {
				written[field.Alias] = time.Unix(v.unix, 0).UTC().Format(layoutOf(field.Name))
			} else if strings.HasPrefix(field.Definition.Type.Name(), "uint") {
				written[field.Alias], _ = strconv.Atoi(v.text)
			} else {
				written[field.Alias] = v.text
			}
		}
		row[part.Alias] = written
	}
	return row
}
