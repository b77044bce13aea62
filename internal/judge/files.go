package judge

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/limit"
)

// Files are the documents that references may lead to. They never change, and are safe to share.
// A reference only ever chooses among them: it opens nothing.
type Files struct {
	// byName parses a file when it is first needed, so that one that is no schema does no harm until then.
	byName map[string]func() (*Document, error)
	// byID holds the names of the files that have each id.
	byID map[string][]string
}

// NewFiles returns the files with the given texts, by their paths with slashes.
func NewFiles(texts map[string][]byte) *Files {
	f := &Files{byName: map[string]func() (*Document, error){}, byID: map[string][]string{}}
	for _, given := range slices.Sorted(maps.Keys(texts)) {
		name, text := path.Clean(given), strings.TrimPrefix(string(texts[given]), "\uFEFF")
		f.byName[name] = sync.OnceValues(func() (*Document, error) { return Parse(chars.Bytes(text)) })
		if id := idOf(name, text); id != "" {
			f.byID[id] = append(f.byID[id], name)
		}
	}
	return f
}

// idOf returns the URL that a file's $id, or draft 4's id, gives it; or "".
func idOf(name, text string) string {
	id := cmp.Or(jsontree.Lookup(text, "$id"), jsontree.Lookup(text, "id"))
	if chars.At(id, 0) != '"' {
		return ""
	}
	resolved, err := fileURL(name).Parse(jsontree.Unquote(id))
	if err != nil {
		return ""
	}
	resolved.Fragment = ""
	return resolved.String()
}

// Document returns a file as a schema.
func (f *Files) Document(name string) (*Document, error) {
	if f == nil || f.byName[name] == nil {
		return nil, fmt.Errorf("there is no file %.200q", name)
	}
	return f.byName[name]()
}

// unnamed is the name of a schema that is not one of the files.
const unnamed = "schema.json"

// freeName returns a name for such a schema that hides none of the files.
func (f *Files) freeName() string {
	name := unnamed
	for f != nil && f.byName[name] != nil {
		name = "-" + name
	}
	return name
}

func fileURL(name string) *url.URL {
	base, _ := url.Parse(baseURL) // it is a constant
	base.Path += name
	return base
}

// A loaded document is one that a compilation has used.
type loaded struct {
	*Document
	// name is its file's, or empty. Home is the URL that its references start from.
	name, home string
}

// Load gives the library the document at a URL, if it is one of the files.
func (r *reader) Load(address string) (any, error) {
	name, err := r.findFile(address)
	if err != nil {
		return nil, err
	}
	document, err := r.files.Document(name)
	if err == nil {
		err = r.admit(address, name, document)
	}
	if err != nil {
		limit.Abort(fmt.Errorf("%s: %w", name, err))
	}
	return document.tree.Decoded(), nil
}

// admit holds a document, together with those before it, to the limits of one schema.
func (r *reader) admit(address, name string, document *Document) error {
	r.nodeCount += document.nodes
	if r.nodeCount > limit.MaxSpecNodes {
		return limit.ErrSpecNodes
	}
	r.textBytes += len(document.Text)
	if r.textBytes > maxTextBytes {
		return fmt.Errorf("%w: a schema and the files that it refers to may be at most 4 MiB together", limit.Err)
	}
	if err := r.cost.add(document.tree); err != nil {
		return err
	}
	home := address
	if id := idOf(name, document.Text); id != "" {
		home = id
	}
	r.documents[address] = loaded{document, name, home}
	r.addresses = append(r.addresses, address)
	return nil
}

const maxTextBytes = 4 * limit.MaxSpecBytes

var errNotAmongFiles = errors.New("not among the files")

// findFile returns the name of the file that a URL means: by its id, or by its path from a document in use.
func (r *reader) findFile(address string) (string, error) {
	if r.files == nil {
		return "", errNotAmongFiles
	}
	switch names := r.files.byID[address]; len(names) {
	case 0:
	case 1:
		return names[0], nil
	default:
		limit.Abort(fmt.Errorf("both %s and %s have the id %.200q; change one", names[0], names[1], r.shorten(address)))
	}
	if name := pathFrom(baseURL, "", address); r.files.byName[name] != nil {
		return name, nil
	}
	// Under an id such as https://example.com/a.json, "b.json" means the file beside that document.
	for _, from := range slices.Backward(r.addresses) {
		document := r.documents[from]
		if name := pathFrom(document.home, document.name, address); r.files.byName[name] != nil {
			return name, nil
		}
	}
	return "", errNotAmongFiles
}

// pathFrom returns the name of the file that lies to the file name as the URL target lies to home; or "".
func pathFrom(home, name, target string) string {
	from, fromErr := url.Parse(home)
	to, toErr := url.Parse(target)
	if fromErr != nil || toErr != nil || from.Scheme != to.Scheme || from.Host != to.Host {
		return ""
	}
	shared, _ := path.Split(from.Path)
	folder := path.Dir(name)
	for !strings.HasPrefix(to.Path, shared) && shared != "/" {
		shared, _ = path.Split(strings.TrimSuffix(shared, "/"))
		folder = path.Join(folder, "..")
	}
	return path.Join(folder, strings.TrimPrefix(to.Path, shared))
}
