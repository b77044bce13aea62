package server

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agentcast/agentcast/compiler"
	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/export"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/limit"
	"github.com/agentcast/agentcast/validator"
)

// arguments are a call's arguments as JSON text. Unknown ones only get a warning, since the Node server took them.
type arguments []jsontree.Element

// maxArguments is far more than any tool takes.
const maxArguments = 1000

func splitArguments(text string) (arguments, error) {
	if text != "" && text != "null" && text[0] != '{' {
		return nil, fmt.Errorf("arguments must be an object, got %s", jsontree.KindAt(text, 0))
	}
	args := make(arguments, 0, 4)
	for member := range jsontree.Elements(text) {
		args = append(args, member)
		if len(args) > maxArguments {
			return nil, fmt.Errorf("%w: a call may have at most 1,000 arguments", limit.Err)
		}
	}
	return args, nil
}

// raw returns an argument's JSON, or "" if it is absent.
func (args arguments) raw(name string) string {
	for _, arg := range slices.Backward(args) {
		if arg.Key == name {
			return arg.Text
		}
	}
	return ""
}

// given is raw, and takes null for absent, since some clients send it for each unused argument.
func (args arguments) given(name string) string {
	if text := args.raw(name); text != "null" {
		return text
	}
	return ""
}

// filled is given, and also takes the empty string for absent.
func (args arguments) filled(name string) string {
	if text := args.given(name); text != `""` {
		return text
	}
	return ""
}

// isBlank reports whether an argument is {} or [], which some clients send for one that they do not use.
func (args arguments) isBlank(name string) bool {
	text := args.raw(name)
	// In these, a string is the JSON to check; in the others it only wraps the argument.
	holdsText := name == "text" || name == "jsonl" || name == "value_json"
	if !holdsText && (text == `"{}"` || text == `"[]"`) {
		return true
	}
	isContainer := jsontree.KindAt(text, 0)&jsontree.Container != 0
	return isContainer && jsontree.SkipSpace(text, 1) == len(text)-1
}

// isMeant reports whether an argument holds something, and is not just how a client leaves it out.
func (args arguments) isMeant(name string) bool {
	return args.filled(name) != "" && !args.isBlank(name)
}

func wrongKind(name, want, text string) error {
	return fmt.Errorf("argument '%s' must be %s, got %s", name, want, jsontree.KindAt(text, 0))
}

func (args arguments) text(name string) (string, error) {
	switch text := args.given(name); {
	case text == "":
		return "", nil
	case text[0] != '"':
		return "", wrongKind(name, "a string", text)
	default:
		return jsontree.Unquote(text), nil
	}
}

// flag also takes "true" and "false" as strings, which some clients send.
func (args arguments) flag(name string) (bool, error) {
	switch strings.ToLower(args.unwrapped(name)) {
	case "true":
		return true, nil
	case "false", "", "null":
		return false, nil
	}
	return false, wrongKind(name, "true or false", args.given(name))
}

// unwrapped returns an argument's JSON, which some clients send inside a string.
func (args arguments) unwrapped(name string) string {
	text := args.given(name)
	if chars.At(text, 0) == '"' {
		return strings.TrimSpace(strings.TrimPrefix(jsontree.Unquote(text), "\uFEFF"))
	}
	return text
}

// list returns the text of an array argument.
func (args arguments) list(name string) (string, error) {
	text := args.unwrapped(name)
	if text == "" {
		return "", fmt.Errorf("argument '%s' is missing; pass an array", name)
	}
	if text[0] != '[' {
		return "", wrongKind(name, "an array", args.given(name))
	}
	// An item past a limit fails on its own, as long as the items can be told apart.
	err := jsontree.Check(text)
	isPastLimit := errors.Is(err, limit.Err)
	switch {
	case isPastLimit && !jsontree.Splits(text):
		return "", fmt.Errorf("argument '%s' is not valid JSON", name)
	case err != nil && !isPastLimit:
		return "", fmt.Errorf("argument '%s': %w", name, err)
	}
	return text, nil
}

func (args arguments) dialect() (compiler.Dialect, error) {
	name, err := args.text("dialect")
	if err != nil {
		return "", err
	}
	if _, err := export.Find(name); err != nil {
		return "", fmt.Errorf("argument 'dialect': %w", err)
	}
	return compiler.Dialect(name), nil
}

// oneOf returns the name of the one of several arguments that is meant. An empty object or list is meant only if nothing else is.
func (args arguments) oneOf(names ...string) (string, error) {
	var meant, blank []string
	for _, name := range names {
		switch {
		case args.isMeant(name):
			meant = append(meant, name)
		case args.isBlank(name):
			blank = append(blank, name)
		}
	}
	if meant == nil {
		meant = blank
	}
	switch len(meant) {
	case 0:
		return "", fmt.Errorf("pass one of the arguments '%s'", strings.Join(names, "', '"))
	case 1:
		return meant[0], nil
	}
	return "", fmt.Errorf("pass only one of '%s' and '%s'", meant[0], meant[1])
}

// validator is [Server.compiled], with the way to check formats that the call asks for.
func (s *Server) validator(args arguments) (*validator.Validator, error) {
	v, shapeErr := s.compiled(args)
	formats, formatsErr := args.text("formats")
	if err := cmp.Or(shapeErr, formatsErr); err != nil || formats == "" {
		return v, err
	}
	v, err := v.WithFormats(validator.Formats(formats))
	if err != nil {
		return nil, fmt.Errorf("argument 'formats': %w", err)
	}
	return v, nil
}

// tools returns the list that the argument of that name gives, with the way to check formats that the call asks for.
func (s *Server) tools(args arguments) (*validator.Tools, error) {
	list := args.unwrapped("tools")
	formats, err := args.text("formats")
	switch {
	case err != nil:
		return nil, err
	case list == "":
		return nil, errors.New(`argument 'tools' is missing; pass a list such as [{"name": "f", "parameters": {"type": "object"}}]`)
	case jsontree.KindAt(list, 0)&jsontree.Container == 0:
		return nil, wrongKind("tools", "an array or an object", args.given("tools"))
	}
	tools, err := yielding(s.held, list, s.cache.CompileTools)
	if err != nil {
		return nil, fmt.Errorf("argument 'tools': %w", err)
	}
	if formats == "" {
		return tools, nil
	}
	tools, err = tools.WithFormats(validator.Formats(formats))
	if err != nil {
		return nil, fmt.Errorf("argument 'formats': %w", err)
	}
	return tools, nil
}

// compiled returns the validator that shape, schema or shape_name gives.
func (s *Server) compiled(args arguments) (v *validator.Validator, err error) {
	name, err := args.oneOf("shape", "schema", "shape_name")
	if err != nil {
		return nil, fmt.Errorf(`%w; a shape looks like {"name": "string", "age": "number?"}`, err)
	}
	switch text := args.given(name); {
	case name == "shape_name":
		return s.namedValidator(args)
	case name == "schema":
		compile := func(schema []byte) (*validator.Validator, error) { return s.cache.CompileSchemaWith(s.refs, schema) }
		v, err = yielding(s.held, args.unwrapped(name), compile)
	case jsontree.KindAt(text, 0)&(jsontree.Container|jsontree.String) == 0:
		return nil, wrongKind(name, "an object, an array or a type string", text)
	default:
		v, err = yielding(s.held, text, s.cache.Compile)
	}
	if err != nil {
		return nil, fmt.Errorf("argument '%s': %w", name, err)
	}
	return v, nil
}

func (s *Server) namedValidator(args arguments) (*validator.Validator, error) {
	name, err := args.text("shape_name")
	switch v := s.named[name]; {
	case err != nil || v != nil:
		return v, err
	case len(s.named) == 0:
		return nil, fmt.Errorf("argument 'shape_name': there is no shape %.100q, as the server was started without any; pass 'shape', or start it with --shapes DIR", name)
	}
	return nil, fmt.Errorf("argument 'shape_name': there is no shape %.100q; use one of %s", name, strings.Join(slices.Sorted(maps.Keys(s.named)), ", "))
}
