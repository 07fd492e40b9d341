package release

import (
	"cmp"
	"encoding"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/roomscope/roomscope/analytics"
	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/profiles"
	"github.com/roomscope/roomscope/runs"
	"github.com/roomscope/roomscope/scenarios"
)

func TestScenarioKeysAreKept(t *testing.T) {
	keep(t, "scenario.txt", slices.Concat(
		namesOf[scenarios.Scenario]("scenario"),
		namesOf[scenarios.Crowd]("crowd"),
		namesOf[[]scenarios.Row]("table"),
	))
}

// The types show every name, even one that a given run leaves out. What the commands put around these types
// is in TestPrintedJSONNamesAreKept.
func TestJSONNamesAreKept(t *testing.T) {
	keep(t, "json.txt", slices.Concat(
		namesOf[runs.Run]("run"),
		namesOf[runs.Comparison]("compare"),
		namesOf[estimator.Estimate]("estimate"),
		namesOf[estimator.Usage]("usage"),
		namesOf[estimator.Prices]("prices"),
		namesOf[analytics.Report]("rooms-report"),
		namesOf[analytics.Collected]("collect"),
		namesOf[profiles.Summary]("profile-top"),
		namesOf[profiles.Difference]("profile-diff"),
		namesOf[profiles.Growth]("profile-growth"),
		meterNames(),
	))
}

// meterNames lists the keys under "meters" in a price file, which no type shows.
func meterNames() (lines []string) {
	for meter := range estimator.ListPrices().Meters {
		lines = append(lines, "prices.meters."+string(meter)+" object")
	}
	return lines
}

// namesOf lists each place in the JSON of a T with the kind of its value, as in "run.results[].rooms number".
func namesOf[T any](root string) []string { return describeType(root, reflect.TypeFor[T](), nil) }

// describeType takes the structs that enclose the value, to stop at a type that holds itself.
func describeType(path string, t reflect.Type, enclosing []reflect.Type) []string {
	switch pointer := reflect.PointerTo(t); {
	case pointer.Implements(reflect.TypeFor[encoding.TextUnmarshaler]()):
		return []string{path + " string"}
	case pointer.Implements(reflect.TypeFor[json.Marshaler]()):
		return []string{path + " any"}
	}
	switch t.Kind() {
	case reflect.Pointer:
		return describeType(path, t.Elem(), enclosing)
	case reflect.Slice, reflect.Array:
		return describeType(path+"[]", t.Elem(), enclosing)
	case reflect.Map:
		return describeType(path+".*", t.Elem(), enclosing)
	case reflect.Struct:
		return describeStruct(path, t, enclosing)
	case reflect.Interface:
		return []string{path + " any"}
	case reflect.String, reflect.Bool:
		return []string{path + " " + t.Kind().String()}
	}
	return []string{path + " number"}
}

func describeStruct(path string, t reflect.Type, enclosing []reflect.Type) []string {
	lines := []string{path + " object"}
	if slices.Contains(enclosing, t) {
		return lines
	}
	enclosing = append(slices.Clone(enclosing), t)
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if field.Anonymous && name == "" {
			lines = append(lines, describeType(path, field.Type, enclosing)...)
			continue
		}
		if name == "-" || !field.IsExported() {
			continue
		}
		place := path + "." + cmp.Or(name, field.Name)
		lines = append(lines, describeType(place, field.Type, enclosing)...)
		for choice := range strings.SplitSeq(field.Tag.Get("enum"), ",") {
			if choice != "" {
				lines = append(lines, place+" may be "+choice)
			}
		}
	}
	return lines
}
