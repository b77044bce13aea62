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

	"github.com/agentcast/agentcast/cmd/internal/reffiles"
	"github.com/agentcast/agentcast/cmd/internal/textfile"
	"github.com/agentcast/agentcast/compiler"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/validator"
)

// loadShapes compiles each NAME.json and NAME.schema.json in dir, and lists it as a resource.
// Those files, and the schemas in its subfolders, are also what references may lead to.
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
	// Subfolders may hold anything, so trouble there shows only as a reference that leads nowhere.
	files, _ := reffiles.Read(dir)
	var schemas []string
	for _, entry := range entries {
		file := entry.Name()
		_, isJSON := cutSuffixFold(file, ".json")
		isHidden := strings.HasPrefix(file, ".")
		if !isJSON || isHidden || entry.IsDir() {
			continue
		}
		files[file], err = textfile.Read(filepath.Join(dir, file))
		if err != nil {
			return err
		}
		// A schema may refer to any of the files, so it waits until all are read.
		if _, isSchema := cutSuffixFold(file, ".schema.json"); isSchema {
			schemas = append(schemas, file)
			continue
		}
		files[file], err = s.loadShape(file, files[file])
		if err != nil {
			return fmt.Errorf("%s: %w", filepath.Join(dir, file), err)
		}
	}
	s.refs = validator.NewRefs(files)
	for _, file := range schemas {
		if err := s.loadSchema(file); err != nil {
			return fmt.Errorf("%s: %w", filepath.Join(dir, file), err)
		}
	}
	return nil
}

// loadShape names a shape, and returns it as JSON Schema, which is what a reference to its file means.
func (s *Server) loadShape(file string, spec []byte) ([]byte, error) {
	v, err := validator.Compile(spec)
	if err != nil {
		return nil, err
	}
	name, _ := cutSuffixFold(file, ".json")
	if err := s.addNamed(name, "A shape", v); err != nil {
		return nil, err
	}
	schema, _, err := v.Schema(compiler.Draft2020)
	return schema, err
}

func (s *Server) loadSchema(file string) error {
	v, err := s.refs.CompileFile(file)
	if err != nil {
		return err
	}
	name, _ := cutSuffixFold(file, ".schema.json")
	return s.addNamed(name, "A JSON Schema", v)
}

func cutSuffixFold(text, suffix string) (string, bool) {
	if at := len(text) - len(suffix); at >= 0 && strings.EqualFold(text[at:], suffix) {
		return text[:at], true
	}
	return text, false
}

func (s *Server) addNamed(name, language string, v *validator.Validator) error {
	if s.named[name] != nil {
		return fmt.Errorf("another file already gives the name %q; keep one of the two", name)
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
