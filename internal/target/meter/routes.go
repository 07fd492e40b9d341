package meter

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// plainSegment is words, or a version such as v2. Ids and codes have digits or begin with a capital.
	plainSegment = regexp.MustCompile(`^(v\d|[._]?[a-z][A-Za-z._-]{0,31})$`)
	segmentWord  = regexp.MustCompile(`[a-z]+`)
)

// foldPath puts :id for each segment of a path that is a value, such as a room's name. The path has no leading slash.
//
// A word that the game's code does not have cannot be one that it routes by. The first of several segments is kept
// even so, unless it names an object, since many games never look at it.
func foldPath(path string, source Source, known objects) string {
	const mostSegments = 8
	segments := strings.SplitN(path, "/", mostSegments)
	for i, segment := range segments {
		words := segmentWord.FindAllString(strings.ToLower(segment), -1)
		inCode := !slices.ContainsFunc(words, func(word string) bool { return !source.Mentions(word) })
		isPrefix := i == 0 && len(segments) > 1 && segments[1] != "" && known.byWord[segment] == nil
		isFixed := plainSegment.MatchString(segment) && (inCode || isPrefix)
		if segment != "" && !isFixed {
			segments[i] = ":id"
		}
	}
	return strings.Join(segments, "/")
}
