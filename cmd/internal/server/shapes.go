package server

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	mcpserver "github.com/mark3labs/mcp-go/server"

	"github.com/agentcast/agentcast/cmd/internal/textfile"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/validator"
)

// loadShapes compiles each NAME.json and NAME.schema.json in dir, and lists it as a resource.
func (s *Server) loadShapes(dir string) error {
	if dir == "" {
		return nil
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return fmt.Errorf("named shapes: %w", err)
	}
	mcpserver.WithResourceCapabilities(false, false)(s.protocol)
	s.named = map[string]*validator.Validator{}
	for _, entry := range entries {
		name, isJSON := cutSuffixFold(entry.Name(), ".json")
		if !isJSON || entry.IsDir() || strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		if err := s.loadShape(name, path); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	return nil
}

func cutSuffixFold(text, suffix string) (string, bool) {
	if at := len(text) - len(suffix); at >= 0 && strings.EqualFold(text[at:], suffix) {
		return text[:at], true
	}
	return text, false
}

func (s *Server) loadShape(name, path string) error {
	compile, language := validator.Compile, "A shape"
	if stem, isSchema := cutSuffixFold(name, ".schema"); isSchema {
		name, compile, language = stem, validator.CompileSchema, "A JSON Schema"
	}
	if s.named[name] != nil {
		return fmt.Errorf("another file already gives the name %q; keep one of the two", name)
	}
	spec, err := textfile.Read(path)
	if err != nil {
		return err
	}
	v, err := compile(spec)
	if err != nil {
		return err
	}
	s.named[name] = v
	uri := "agentcast://shapes/" + url.PathEscape(name)
	contents := []mcp.ResourceContents{mcp.TextResourceContents{URI: uri, MIMEType: "application/json", Text: asJSON(v.String())}}
	s.protocol.AddResource(
		mcp.NewResource(uri, name, mcp.WithMIMEType("application/json"), mcp.WithResourceDescription(language+"; pass its name as shape_name.")),
		func(context.Context, mcp.ReadResourceRequest) ([]mcp.ResourceContents, error) { return contents, nil })
	return nil
}

// asJSON quotes a bare type string.
func asJSON(spec string) string {
	if jsontree.Check(spec) != nil {
		return jsontree.Quote(spec)
	}
	return spec
}
