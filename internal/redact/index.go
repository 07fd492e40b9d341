package redact

import (
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
)

// A secret that was cut short is hidden from these lengths on. Where a text ends, a cut is likely and chance is not.
const (
	shortestCutAtEnd = 6
	shortestCut      = 12
)

// spelling is one way in which a secret is written.
type spelling struct {
	text, shownAs string
	// owners counts those who have added it and not yet removed it.
	owners int
	// seen is set whenever it is hidden.
	seen atomic.Bool
}

// index finds spellings in a text, in a time that hardly depends on how many there are.
// It files them by their first bytes, in order, since the tokens of one game often all begin alike.
type index map[string][]*spelling

func search(sorted []*spelling, text string) (at int, found bool) {
	return slices.BinarySearchFunc(sorted, text, func(s *spelling, text string) int {
		return strings.Compare(s.text, text)
	})
}

// add files a text of at least shortestSecret bytes. One that is known already is shown as before.
func (x *index) add(text, shownAs string) *spelling {
	if *x == nil {
		*x = index{}
	}
	start := text[:shortestSecret]
	sorted := (*x)[start]
	at, found := search(sorted, text)
	if !found {
		// Cloned, since a part of a message would keep all of it in memory.
		sorted = slices.Insert(sorted, at, &spelling{text: strings.Clone(text), shownAs: shownAs})
		(*x)[strings.Clone(start)] = sorted
	}
	sorted[at].owners++
	return sorted[at]
}

func (x *index) remove(s *spelling) {
	s.owners--
	if s.owners > 0 {
		return
	}
	start := s.text[:shortestSecret]
	sorted := (*x)[start]
	if len(sorted) == 1 {
		delete(*x, start)
		return
	}
	at, _ := search(sorted, s.text)
	(*x)[start] = slices.Delete(sorted, at, at+1)
}

func (x *index) hide(text string) string {
	var out strings.Builder
	copied := 0
	for at := 0; at+shortestSecret <= len(text); at++ {
		found, length := match((*x)[text[at:at+shortestSecret]], text[:at], text[at:])
		if found == nil || isWithin(found.shownAs, text, at, length) {
			continue
		}
		found.seen.Store(true)
		out.WriteString(text[copied:at])
		out.WriteString(found.shownAs)
		copied = at + length
		at = copied - 1
	}
	if copied == 0 {
		return text
	}
	return out.String() + text[copied:]
}

// isWithin reports whether a part of a text lies in what stands for a secret, as when the secret is "secret".
// Text is often hidden twice, and must not grow each time.
func isWithin(shownAs, text string, at, length int) bool {
	offset := strings.Index(shownAs, text[at:at+length])
	return offset >= 0 && offset <= at && strings.HasPrefix(text[at-offset:], shownAs)
}

// match finds the longest spelling that rest begins with, whole or cut short, and how much of rest that is.
func match(sorted []*spelling, before, rest string) (*spelling, int) {
	for wanted := rest; len(sorted) > 0 && len(wanted) >= shortestSecret; {
		nearest, length := nearestTo(sorted, wanted)
		if length == len(nearest.text) && !isOtherWord(before, rest[:length], rest[length:]) {
			return nearest, length
		}
		if length < len(nearest.text) && isCut(nearest.text, rest[:length], rest[length:]) {
			return nearest, length
		}
		// A shorter secret may still be there whole.
		wanted = wanted[:min(length, len(wanted)-1)]
	}
	return nil, 0
}

// nearestTo returns the spelling that shares the longest start with a text, and the length of that start.
func nearestTo(sorted []*spelling, text string) (nearest *spelling, length int) {
	at, _ := search(sorted, text)
	for _, neighbour := range sorted[max(0, at-1):min(len(sorted), at+1)] {
		shared := 0
		for shared < min(len(text), len(neighbour.text)) && text[shared] == neighbour.text[shared] {
			shared++
		}
		if shared > length {
			nearest, length = neighbour, shared
		}
	}
	return nearest, length
}

var (
	shortWord = regexp.MustCompile(`^([a-z]{1,8}|\d{1,7})$`)
	// A character that is cut in two is left as U+FFFD.
	endOfText = regexp.MustCompile(`^(\x{FFFD}?["')\s]*$|…|\.\.\.)`)
	// anyWord may begin a secret by chance.
	anyWord = regexp.MustCompile(`^[A-Z]?[a-z]{1,12}[ _-]?$`)
)

// isOtherWord reports whether a secret that is a short word or number is here only a JSON key, or part of a longer one.
func isOtherWord(before, word, after string) bool {
	if !shortWord.MatchString(word) {
		return false
	}
	continues := isLower
	if isDigit(word[0]) {
		continues = isDigit
	}
	// The n of \n and the 0 of %20 are no part of a word.
	escaped := strings.ContainsAny(before[max(0, len(before)-3):], `\%`)
	return strings.HasPrefix(after, `":`) ||
		after != "" && continues(after[0]) ||
		before != "" && continues(before[len(before)-1]) && !escaped
}

// isCut reports whether start, which a secret begins with, is that secret cut short.
func isCut(secret, start, after string) bool {
	if len(start) < shortestCutAtEnd {
		return false
	}
	endsWord := !isLower(start[len(start)-1]) || !isLower(secret[len(start)])
	if endsWord && anyWord.MatchString(start) {
		return false
	}
	return len(start) >= shortestCut || endOfText.MatchString(after)
}

func isLower(b byte) bool { return 'a' <= b && b <= 'z' }
func isDigit(b byte) bool { return '0' <= b && b <= '9' }
