// Package budget holds the figures of a result to bounds.
package budget

import (
	"fmt"
	"math"
	"reflect"
	"regexp"
	"strings"

	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/input/quantity"
	"github.com/roomscope/roomscope/internal/input/suggest"
	"github.com/roomscope/roomscope/runs"
)

// Budget is a bound on one figure.
type Budget struct {
	// Figure is a JSON path in a result.
	Figure, operator string
	limit            float64
}

var form = regexp.MustCompile(`^\s*([^<>=≤≥]*?)\s*(<=|>=|==|<|>|=|≤|≥)\s*\$?(.*?)\s*$`)

// Parse reads a budget such as "commandMs.p99 < 150", and refuses a figure that no result has.
func Parse(text string) (Budget, error) {
	parts := form.FindStringSubmatch(text)
	if parts == nil {
		return Budget{}, fmt.Errorf("the budget %s has no bound; write it like commandMs.p99 < 150", quantity.Quote(strings.TrimSpace(text)))
	}
	b := Budget{Figure: parts[1], operator: strings.NewReplacer("≤", "<=", "≥", ">=", "==", "=").Replace(parts[2])}
	if err := checkPath(reflect.TypeFor[runs.Result](), strings.Split(b.Figure, ".")); err != nil {
		return b, fmt.Errorf("the budget on %s: %w", quantity.Quote(b.Figure), err)
	}
	var err error
	if strings.Contains(b.Figure, "Ms") {
		parts[3] = strings.TrimSuffix(parts[3], "ms")
	}
	if b.limit, err = quantity.Number(parts[3]); err != nil {
		return b, fmt.Errorf("the budget on %s: %w", b.Figure, err)
	}
	return b, nil
}

// Judge holds one result to the budget. A round trip that never ended has an outcome and no value.
func (b Budget) Judge(result runs.Result) runs.Budget {
	judged := runs.Budget{Result: result.Name, Figure: b.Figure, Bound: b.bound(), Outcome: runs.BudgetNotMeasured}
	if value, measured := b.valueIn(result); measured {
		judged.Outcome = runs.BudgetBroken
		if !math.IsInf(value, 1) {
			judged.Value = &value
		}
		if b.allows(value) {
			judged.Outcome = runs.BudgetMet
		}
	}
	return judged
}

// SetAside records that the budget does not apply to a run, and why.
func (b Budget) SetAside(reason string) runs.Budget {
	return runs.Budget{Figure: b.Figure, Bound: b.bound(), Outcome: runs.BudgetNotApplied, Reason: reason}
}

func (b Budget) bound() string { return fmt.Sprintf("%s %g", b.operator, b.limit) }

func (b Budget) allows(value float64) bool {
	switch {
	case value < b.limit:
		return strings.Contains(b.operator, "<")
	case value > b.limit:
		return strings.Contains(b.operator, ">")
	}
	return strings.Contains(b.operator, "=")
}

func (b Budget) valueIn(result runs.Result) (value float64, measured bool) {
	if play, percent := b.roundTripIn(result); play.Commands.Ignored > 0 {
		return roundTripWithIgnored(play, percent), true
	}
	// A total that lacks some rooms cannot be shown to keep within a bound.
	if result.Counted.Lacks() && (strings.HasPrefix(b.Figure, "usage") || b.Figure == "listCostUsd") {
		return 0, false
	}
	return lookUp(reflect.ValueOf(result), strings.Split(b.Figure, "."))
}

func isNumber(t reflect.Type) bool { return reflect.Zero(t).CanInt() || reflect.Zero(t).CanFloat() }

// fieldNamed also returns the names of the fields that lead to a figure.
func fieldNamed(t reflect.Type, name string) (found reflect.StructField, names []string) {
	for _, field := range reflect.VisibleFields(t) {
		jsonName, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if kind := field.Type.Kind(); jsonName == "" || jsonName == "histogram" || kind == reflect.String || kind == reflect.Bool || kind == reflect.Slice {
			continue
		}
		names = append(names, jsonName)
		if jsonName == name {
			found = field
		}
	}
	return found, names
}

func checkPath(t reflect.Type, path []string) error {
	switch {
	case t.Kind() == reflect.Pointer:
		return checkPath(t.Elem(), path)
	case len(path) == 0 && isNumber(t):
		return nil
	case t.Kind() == reflect.Map && len(path) > 0:
		return checkPath(t.Elem(), path[1:])
	case t.Kind() != reflect.Struct:
		return fmt.Errorf("that is not a number in a result")
	}
	field, names := fieldNamed(t, append(path, "")[0])
	switch {
	case len(path) == 0:
		return fmt.Errorf("that is several figures; add one of .%s", strings.Join(names, ", ."))
	case field.Type == nil:
		return fmt.Errorf("there is no %s; %s", quantity.Quote(path[0]), suggest.Hint(path[0], names))
	}
	return checkPath(field.Type, path[1:])
}

// zeroWhenAbsent are the quantities that are left out when none was used. Any other that is left out was not measured.
var zeroWhenAbsent = regexp.MustCompile(`^(alarms|wakes|kv(Read|Write)Units|kvDeletes|d1Rows(Read|Written)|` +
	`workersKv(Reads|Writes|Deletes|Lists)|r2Class[AB]|queueOperations|logEvents)$`)

func lookUp(value reflect.Value, path []string) (number float64, measured bool) {
	switch {
	case !value.IsValid():
		return 0, false
	case value.Kind() == reflect.Pointer:
		return lookUp(value.Elem(), path)
	case value.CanInt():
		return float64(value.Int()), true
	case value.CanFloat():
		return value.Float(), true
	case value.Kind() == reflect.Map:
		entry := value.MapIndex(reflect.ValueOf(path[0]))
		if !entry.IsValid() && value.Type().Elem().Kind() == reflect.Int64 {
			return 0, true
		}
		return lookUp(entry, path[1:])
	}
	field, _ := fieldNamed(value.Type(), path[0])
	member := value.FieldByIndex(field.Index)
	omitted := strings.Contains(field.Tag.Get("json"), ",omit") && member.IsZero()
	// The size of logs is 0 where there were none, and is worked out only for a whole result and its bill.
	if omitted && path[0] == "logGb" {
		return 0, value.FieldByName("LogEvents").IsZero()
	}
	if omitted && (member.Kind() == reflect.Struct || member.CanFloat() && !zeroWhenAbsent.MatchString(path[0])) {
		return 0, false
	}
	return lookUp(member, path[1:])
}

// DescribeBreach says by how much a result broke the budget.
func (b Budget) DescribeBreach(result runs.Result, judged runs.Budget) string {
	value := "past any bound"
	if judged.Value != nil {
		value = format.Precise(*judged.Value)
	}
	if play, _ := b.roundTripIn(result); play.Commands.Ignored > 0 {
		value += ", counting " + format.Plural(play.Commands.Ignored, "ignored command")
	}
	return fmt.Sprintf("%s is %s, and its budget is %s.", judged.Figure, value, judged.Bound)
}
