package infer

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// guess returns a random value like the samples.
func (f *filling) guess(samples []sample) node {
	const mostWords = 12
	first := samples[0]
	var texts []string
	least, most := math.Inf(1), math.Inf(-1)
	isWhole := true
	for _, s := range samples {
		texts = append(texts, s.text())
		least, most = min(least, s.value.Num), max(most, s.value.Num)
		isWhole = isWhole && s.value.Num == math.Trunc(s.value.Num)
	}
	slices.Sort(texts)
	texts = slices.Compact(texts)
	isWord := func(value string) bool { return pickable.MatchString(value) }
	areNewIDs := every(texts, looksLikeID) && len(texts) == len(samples)
	if areNewIDs && first.isText() && !f.wasHeard(first.message, first.text()) {
		// It is new each time, so any other will do.
		return text(generatorOf(first.leaf, first.text()))
	}
	f.guessed = true
	if side := f.sideOf(most); f.retried != nil && side > 0 && least >= 0 {
		least, most = 0, side-1
	}
	switch {
	case every(samples, sample.isNumber) && isWhole:
		return text(fmt.Sprintf("{int %.0f %.0f}", least, most))
	case every(samples, sample.isNumber):
		return text(fmt.Sprintf("{float %s %s}", shortNumber(least, math.Floor), shortNumber(most, math.Ceil)))
	case every(texts, isWord) && len(texts) > 1 && !slices.ContainsFunc(texts, looksLikeID):
		return text("{pick " + strings.Join(texts[:min(len(texts), mostWords)], " ") + "}")
	case every(texts, isWord) || len(first.text()) > 200:
		return f.fillLeaf(first.message, first.leaf)
	}
	return text(fmt.Sprintf("{letters %d}", max(1, len([]rune(first.text())))))
}

var pickable = regexp.MustCompile(`^[^\s{}"\d-][^\s{}"]{0,23}$|^\d+[A-Za-z]\w*$`)

func shortNumber(value float64, round func(float64) float64) string {
	const hundredths = 100
	return strconv.FormatFloat(round(value*hundredths)/hundredths, 'f', -1, 64)
}
