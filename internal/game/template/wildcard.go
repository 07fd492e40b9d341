package template

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// piece is what a text pattern has between two stars.
type piece struct {
	Text
	isHex bool
}

// textPattern takes * as anything only where the user wrote it, never in a placeholder's value.
func (c *Compiler) textPattern(source string, on reach) (*Pattern, error) {
	var prefix string
	if on == wholeMessage && strings.HasPrefix(source, HexPrefix) {
		prefix = HexPrefix
	}
	pieces, err := c.pieces(source[len(prefix):], prefix != "")
	return &Pattern{func(value gjson.Result, scope *Scope) bool {
		text, found := strings.CutPrefix(ValueOf(value).Text, prefix)
		return found && value.Type != gjson.Null && matchPieces(pieces, text, scope)
	}}, err
}

func (c *Compiler) pieces(source string, isHex bool) ([]*piece, error) {
	text, err := c.Text(source)
	if err != nil {
		return nil, err
	}
	last := &piece{isHex: isHex}
	pieces := []*piece{last}
	for _, p := range text.parts {
		if p.fill != nil {
			last.parts = append(last.parts, p)
			continue
		}
		for i, literal := range strings.Split(p.text, "*") {
			if i > 0 {
				last = &piece{isHex: isHex}
				pieces = append(pieces, last)
			}
			last.addLiteral(literal)
		}
	}
	for i := 0; isHex && err == nil && i < len(pieces); i++ {
		err = pieces[i].checkHex("a hex: pattern takes hexadecimal digits, spaces, * and placeholders")
	}
	return pieces, err
}

func matchPieces(pieces []*piece, text string, scope *Scope) bool {
	from := 0
	for i, p := range pieces {
		want, err := p.filled(scope)
		if err != nil {
			return false
		}
		// The first piece must begin the text, and the last must end it.
		first, last := from, len(text)-len(want)
		if i == len(pieces)-1 {
			first = max(first, last)
		}
		if i == 0 {
			last = min(last, 0)
		}
		at := p.index(text, want, first, last)
		if at < 0 {
			return false
		}
		from = at + len(want)
	}
	return true
}

func (p *piece) filled(scope *Scope) (string, error) {
	if p.isHex && !p.Fixed() {
		return p.hexDigits(scope)
	}
	value, err := p.Value(scope)
	return value.Text, err
}

// index returns the earliest place from first to last at which the piece fits, or -1.
func (p *piece) index(text, want string, first, last int) int {
	for first <= last {
		skipped := strings.Index(text[first:last+len(want)], want)
		if skipped < 0 {
			break
		}
		at := first + skipped
		if !p.splitsID(text, at, at+len(want)) {
			return at
		}
		first = at + 1
	}
	return -1
}

// splitsID reports whether a match would take part of something for {id}: the 1 of 10, or halves of two bytes.
func (p *piece) splitsID(text string, start, end int) bool {
	if len(p.parts) == 0 {
		return false
	}
	if p.isHex {
		return start%2 == 1 && end%2 == 1 && slices.ContainsFunc(p.parts, part.isID)
	}
	isDigit := func(at int) bool { return at >= 0 && at < len(text) && text[at] >= '0' && text[at] <= '9' }
	return p.parts[0].isID() && isDigit(start-1) || p.parts[len(p.parts)-1].isID() && isDigit(end)
}
