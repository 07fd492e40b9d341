package yamlfile

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

func placeOf(t *token.Token) *node {
	if t == nil {
		return &node{line: 1, column: 1}
	}
	return &node{line: t.Position.Line, column: t.Position.Column}
}

func (d *Document) parseYAML(text []byte) error {
	tokens := lexer.Tokenize(string(text) + "\n")
	if err := d.checkTokens(tokens); err != nil {
		return err
	}
	file, err := parser.Parse(tokens, 0, parser.AllowDuplicateMapKey())
	if syntax, ok := errors.AsType[yaml.Error](err); ok {
		at := placeOf(syntax.GetToken())
		return d.errorf(at, "%s", cmp.Or(invisibleCause(text, at.line), syntax.GetMessage()))
	} else if err != nil {
		return fmt.Errorf("%s: %w", d.name, err)
	}
	for _, document := range file.Docs {
		if _, directive := document.Body.(*ast.DirectiveNode); directive || document.Body == nil {
			continue
		}
		if d.root != nil {
			return d.errorf(placeOf(document.Body.GetToken()), "a second document; keep one to a file")
		}
		converter := yamlConverter{d, map[string]ast.Node{}}
		if d.root, err = converter.convert(document.Body, 0); err != nil {
			return err
		}
	}
	return nil
}

// checkTokens applies the limits before the parser, whose time grows faster than its input.
func (d *Document) checkTokens(tokens token.Tokens) error {
	const maxKeys = 5000
	var open, dashes, keys int
	for _, t := range tokens {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			open++
		case token.SequenceEndType, token.MappingEndType:
			open--
		case token.MappingValueType:
			keys++
		}
		nests := t.Type == token.SequenceEntryType || t.Type == token.MappingKeyType
		if nests && t.Prev != nil && t.Prev.Position.Line == t.Position.Line {
			dashes++
		} else {
			dashes = 0
		}
		if open > MaxDepth || dashes > MaxDepth {
			return d.tooDeep(placeOf(t))
		}
		if keys > maxKeys {
			return d.errorf(placeOf(t), "more than the limit of %d keys", maxKeys)
		}
	}
	return nil
}

type yamlConverter struct {
	*Document
	anchors map[string]ast.Node
}

func (c yamlConverter) convert(source ast.Node, depth int) (*node, error) {
	n := placeOf(source.GetToken())
	if err := c.admit(n, depth); err != nil {
		return nil, err
	}
	switch source := source.(type) {
	case *ast.AnchorNode:
		c.anchors[source.Name.GetToken().Value] = source.Value
		return c.convert(source.Value, depth)
	case *ast.AliasNode:
		target := c.anchors[source.Value.GetToken().Value]
		if target == nil {
			return nil, c.errorf(n, "*%s has no anchor before it", source.Value.GetToken().Value)
		}
		return c.convert(target, depth+1)
	case *ast.TagNode:
		if source.Start.Value != "!!str" {
			return nil, c.errorf(n, "the tag %s is not supported", source.Start.Value)
		}
		if _, single := source.Value.(ast.ScalarNode); !single {
			return nil, c.errorf(n, "the tag !!str needs a single value")
		}
		n.kind, n.text = textKind, source.Value.GetToken().Value
		if block, isBlock := source.Value.(*ast.LiteralNode); isBlock {
			n.text = block.Value.Value
		}
	case *ast.MappingNode:
		return c.convertMapping(source, depth)
	case *ast.SequenceNode:
		n.kind = listKind
		for _, item := range source.Values {
			value, err := c.convert(item, depth+1)
			if err != nil {
				return nil, err
			}
			n.values = append(n.values, value)
		}
	case *ast.LiteralNode:
		n.kind, n.text = textKind, source.Value.Value
	case *ast.NullNode:
		n.text = source.Token.Value
	case *ast.BoolNode:
		n.kind, n.text, n.json = boolKind, source.Token.Value, fmt.Sprint(source.Value)
	case ast.ScalarNode:
		n.setScalar(source.GetToken())
	default:
		return nil, c.errorf(n, "this form of YAML (%s) is not supported", source.Type())
	}
	return n, c.admitText(n)
}

// setScalar takes as a number only what JSON does, so that a code such as 007 stays as it was written.
func (n *node) setScalar(t *token.Token) {
	n.kind, n.text = textKind, t.Value
	quoted := t.Type == token.SingleQuoteType || t.Type == token.DoubleQuoteType
	var number json.Number
	if !quoted && json.Unmarshal([]byte(t.Value), &number) == nil {
		n.kind, n.json = numberKind, t.Value
	}
}

func (c yamlConverter) convertMapping(source *ast.MappingNode, depth int) (*node, error) {
	n := placeOf(source.GetToken())
	n.kind = mapKind
	var merged []*node
	for i, pair := range source.Values {
		key, err := c.convertKey(pair.Key)
		if err != nil {
			return nil, err
		}
		key.bare = source.IsFlowStyle && pair.Start.Type != token.MappingValueType
		if i == 0 && !source.IsFlowStyle {
			n.line, n.column = key.line, key.column
		}
		value, err := c.convert(pair.Value, depth+1)
		switch {
		case err != nil:
			return nil, err
		case !pair.Key.IsMergeKey():
			n.keys, n.values = append(n.keys, key), append(n.values, value)
		case value.kind == listKind:
			merged = append(merged, value.values...)
		default:
			merged = append(merged, value)
		}
	}
	if err := c.checkKeys(n); err != nil {
		return nil, err
	}
	return n, c.merge(n, merged)
}

func (c yamlConverter) convertKey(source ast.Node) (*node, error) {
	if explicit, isExplicit := source.(*ast.MappingKeyNode); isExplicit {
		source = explicit.Value
	}
	key := placeOf(source.GetToken())
	key.text = source.GetToken().Value
	switch source.(type) {
	case *ast.AliasNode, *ast.AnchorNode, *ast.TagNode, *ast.LiteralNode, *ast.MappingNode, *ast.SequenceNode:
		return nil, c.errorf(key, "this form of key (%s) is not supported; write a plain one", source.Type())
	}
	return key, c.admitText(key)
}

// merge adds the keys that follow << and that the mapping lacks.
func (c yamlConverter) merge(into *node, others []*node) error {
	taken := map[string]bool{}
	for _, key := range into.keys {
		taken[key.text] = true
	}
	for _, other := range others {
		if other.kind != mapKind {
			return c.errorf(other, "<< takes a set of keys and values, or an alias of one such as *name")
		}
		for i, key := range other.keys {
			if !taken[key.text] {
				taken[key.text] = true
				into.keys = append(into.keys, key)
				into.values = append(into.values, other.values[i])
			}
		}
	}
	return nil
}

// invisibleCause explains a syntax error that the user cannot see on the line, or returns "".
func invisibleCause(text []byte, number int) string {
	lines := strings.Split(string(text), "\n")
	switch line := lines[min(max(number, 1), len(lines))-1]; {
	case strings.HasPrefix(strings.TrimLeft(line, " "), "\t"):
		return "this line is indented with a tab; YAML needs spaces"
	case strings.ContainsRune(line, '\u00a0'):
		return "this line has a no-break space, as copied from a web page; type a plain one"
	case strings.HasPrefix(line, "```"):
		return "this is a Markdown code fence; remove it"
	}
	return ""
}
