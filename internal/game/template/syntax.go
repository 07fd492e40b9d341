package template

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/roomscope/roomscope/internal/input/quantity"
)

// deepestNesting bounds placeholders within placeholders, and so the time that a text takes to read.
const deepestNesting = 8

var (
	rootName  = regexp.MustCompile(`^[A-Za-z_][\w-]*`)
	plainName = regexp.MustCompile(`^[\w.#\[\]-]*`)
	// anyWord is an argument, or a path into a message, whose keys may be of any alphabet.
	anyWord = regexp.MustCompile(`^[^\s{}"]*`)
)

func (c *Compiler) isName(name string) bool { return Reserved(name) || c.knows(name) }

// scan reads the placeholder that text begins with. It returns its name and arguments, each of which
// may hold other placeholders, and its length. The length is 0 if the opening brace begins no placeholder.
func (c *Compiler) scan(text string, depth int) (words []string, length int) {
	root := rootName.FindString(text[1:])
	if root == "" || depth == deepestNesting {
		return nil, 0
	}
	letters := plainName
	if strings.HasPrefix(text[1+len(root):], ".") && c.isName(root) {
		letters = anyWord
	}
	rest := text[1:]
	for !strings.HasPrefix(rest, "}") {
		word := c.scanWord(rest, letters, depth)
		if word == "" || !strings.HasPrefix(rest[len(word):], " ") && !strings.HasPrefix(rest[len(word):], "}") {
			return nil, 0
		}
		words = append(words, word)
		rest = strings.TrimLeft(rest[len(word):], " ")
		letters = anyWord
	}
	return words, len(text) - len(rest) + 1
}

func (c *Compiler) scanWord(text string, letters *regexp.Regexp, depth int) string {
	end := 0
	for {
		end += len(letters.FindString(text[end:]))
		if !strings.HasPrefix(text[end:], "{") {
			return text[:end]
		}
		_, length := c.scan(text[end:], depth+1)
		if length == 0 {
			return ""
		}
		end += length
	}
}

var (
	// opening is a brace, perhaps doubled or followed by a space, then a name and what follows it.
	opening = regexp.MustCompile(`^\{(\{?)( *)([A-Za-z_][\w-]*)([^{}"\n]{0,100})(\}{0,2})`)
	keyEnd  = regexp.MustCompile(`^ *:`)
)

// refuseLookalike fails if text, whose opening brace begins no placeholder, was surely meant as one.
func (c *Compiler) refuseLookalike(text string) error {
	found := opening.FindStringSubmatch(text)
	if found == nil {
		return nil
	}
	doubled, spaced, name, after, closing := found[1] != "", found[2] != "", found[3], found[4], found[5]
	takesArguments := arguments[name] > 0
	meant := c.isName(name)
	switch {
	case doubled:
		meant = meant && closing == "}}" && !keyEnd.MatchString(after)
	case keyEnd.MatchString(after):
		// {id: 1} is some other notation's object, and {env:NAME} a slip.
		meant = takesArguments && !spaced
	case spaced:
		// { id name } is GraphQL.
		meant = meant && (takesArguments || strings.TrimSpace(after) == "" || strings.HasPrefix(after, "."))
	default:
		meant = meant || closing != "" && strings.HasPrefix(after, ".")
	}
	if !meant {
		return nil
	}
	return fmt.Errorf("%s is not a placeholder; write it like %s, or write {{ for a plain brace",
		quantity.Quote(found[0]), usageOf(name))
}

// RefusePlaceholders fails if a text that is taken as it is written holds a placeholder.
func (c *Compiler) RefusePlaceholders(text string) error {
	for at, letter := range text {
		if letter != '{' || !c.isName(rootName.FindString(text[at+1:])) {
			continue
		}
		if _, length := c.scan(text[at:], 0); length > 0 {
			written := quantity.Quote(text[at : at+length])
			return fmt.Errorf("%s would not be filled in here; write the value itself", written)
		}
	}
	return nil
}
