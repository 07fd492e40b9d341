package quantity

import (
	"strings"
	"testing"
	"time"
)

func TestWaysToWriteOneNumber(t *testing.T) {
	for _, text := range []string{"1500000", "1,500,000", "1_500_000", "1.5e6", "1.5M", "1500k", " 1.5 M ", "0.0015B"} {
		if got, err := Number(text); got != 1.5e6 || err != nil {
			t.Errorf("%q: %v, %v", text, got, err)
		}
	}
}

func TestWaysToWriteOneDuration(t *testing.T) {
	for _, text := range []string{"90", "1m30s", "90 s", "1.5m", "1 min 30 secs", "90000ms", "90 Seconds", "9e1"} {
		if got, err := Duration(text); got != 90*time.Second || err != nil {
			t.Errorf("%q: %v, %v", text, got, err)
		}
	}
}

func TestWaysToWriteOneRate(t *testing.T) {
	for _, text := range []string{"2/s", "120/m", "120 / min", "1/500ms", "7,200/h"} {
		if got, err := PerSecond(text); got != 2 || err != nil {
			t.Errorf("%q: %v, %v", text, got, err)
		}
	}
}

func errorOf[T any](_ T, err error) error { return err }

func TestRefusalsNameTheCause(t *testing.T) {
	for _, c := range []struct {
		err  error
		want string
	}{
		{errorOf(Number("1,5")), "ambiguous"},
		{errorOf(Number("0,500")), "ambiguous"},
		{errorOf(Number("NaN")), "not a number"},
		{errorOf(Number("0x10")), "not a number"},
		{errorOf(Number("")), "not a number"},
		{errorOf(Number("1e999")), "not a finite"},
		{errorOf(Whole("1.5")), "not a whole"},
		{errorOf(Whole("1e30")), "too large"},
		{errorOf(Duration("-1s")), "negative"},
		{errorOf(Duration("")), "not a length of time"},
		{errorOf(Duration("5 fortnights")), "not a length of time"},
		{errorOf(Duration("99999999h")), "ten years"},
		{errorOf(PerSecond("2")), `"2" has no unit; write 2/s or 2/m`},
		{errorOf(PerSecond("2/0s")), "not a rate"},
	} {
		if c.err == nil || !strings.Contains(c.err.Error(), c.want) {
			t.Errorf("want %q, got %v", c.want, c.err)
		}
	}
}
