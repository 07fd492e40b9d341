package project

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"

	"github.com/roomscope/roomscope/internal/input/textfile"
)

const (
	maxFileBytes = 1 << 20
	maxNesting   = 64
)

// decodeFile fills each target from a TOML file or a JSON one, which may have
// comments, and returns the file's text. No error repeats a value.
func decodeFile(path string, targets ...any) ([]byte, error) {
	text, err := textfile.Read(path, maxFileBytes)
	if err != nil {
		return nil, err
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, fmt.Errorf("%s is empty", path)
	}
	if offset, found := tooDeep(text); found {
		return nil, errorAtOffset(path, text, offset, fmt.Sprintf("nested deeper than the limit of %d levels", maxNesting))
	}
	if strings.EqualFold(filepath.Ext(path), ".toml") {
		return text, decodeTOML(path, text, targets)
	}
	// A comment on the last line needs its line end.
	if text, err = hujson.Standardize(append(text, '\n')); err != nil {
		return nil, jsonSyntaxError(path, err)
	}
	return text, decodeJSON(path, text, targets)
}

var stringOrComment = regexp.MustCompile(`"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|(?:#|//).*`)

// tooDeep runs before the parsers, which recurse. A dot nests a TOML key.
func tooDeep(text []byte) (offset int, found bool) {
	blank := func(match []byte) []byte { return make([]byte, len(match)) }
	brackets, dots := 0, 0
	for i, char := range stringOrComment.ReplaceAllFunc(text, blank) {
		switch char {
		case '{', '[':
			brackets++
		case '}', ']':
			brackets = max(0, brackets-1)
		case '.':
			dots++
		case '\n', ',':
			dots = 0
		}
		if brackets > maxNesting || dots > maxNesting {
			return i, true
		}
	}
	return 0, false
}

func errorAtOffset(path string, text []byte, offset int, cause string) error {
	line, column := textfile.Position(text, offset)
	return fmt.Errorf("%s:%d:%d: %s", path, line, column, cause)
}

var hujsonError = regexp.MustCompile(`(?s)line (\d+), column (\d+): (.*)`)

func jsonSyntaxError(path string, err error) error {
	parts := hujsonError.FindStringSubmatch(err.Error())
	if parts == nil {
		return fmt.Errorf("%s is not JSON", path)
	}
	cause := parts[3]
	if strings.HasPrefix(cause, "invalid literal") {
		cause = "this is not a JSON value; put text in double quotes, on one line, and double any backslash"
	}
	return fmt.Errorf("%s:%s:%s: %s", path, parts[1], parts[2], cause)
}

func decodeJSON(path string, text []byte, targets []any) error {
	for _, target := range targets {
		err := json.Unmarshal(text, target)
		if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			key := mismatch.Field[strings.LastIndex(mismatch.Field, ".")+1:]
			return errorAtOffset(path, text, max(0, int(mismatch.Offset)-1), mustBe(key, mismatch.Type.String()))
		}
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	return nil
}

var (
	tomlMismatch = regexp.MustCompile(`cannot decode .* of type (.*)`)
	// The parser quotes or parses what it could not read, and that may be a secret.
	tomlValue = regexp.MustCompile(`:? ?(?:strconv\..*|".*)`)
)

func decodeTOML(path string, text []byte, targets []any) error {
	for _, target := range targets {
		err := toml.Unmarshal(text, target)
		if err == nil {
			continue
		}
		cause := tomlValue.ReplaceAllString(strings.TrimPrefix(err.Error(), "toml: "), "")
		located, ok := errors.AsType[*toml.DecodeError](err)
		if !ok {
			return fmt.Errorf("%s: %s", path, cause)
		}
		if parts := tomlMismatch.FindStringSubmatch(err.Error()); parts != nil {
			cause = mustBe(strings.Join(located.Key(), "."), parts[1])
		}
		if strings.Contains(cause, "U+00C2") || strings.Contains(cause, "U+00E2") {
			// The parser names the first byte of what was pasted from a web page.
			cause = "a no-break space, a curly quote or the like; type a plain one"
		}
		line, column := located.Position()
		return fmt.Errorf("%s:%d:%d: %s", path, line, column, cause)
	}
	return nil
}

func mustBe(key, goType string) string {
	if key == "" {
		key = "this"
	}
	goType = strings.TrimPrefix(goType, "*")
	switch {
	case goType == "string":
		return key + " must be text in quotes"
	case goType == "bool":
		return key + " must be true or false, without quotes"
	case goType == "int":
		return key + " must be a whole number, without quotes"
	case strings.HasPrefix(goType, "[]"):
		return key + " must be a list, in [ ]"
	}
	return key + " must hold keys and values, in { }"
}
