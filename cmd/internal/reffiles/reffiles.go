// Package reffiles reads the folder of files that a schema's references may lead to.
package reffiles

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/agentcast/agentcast/cmd/internal/textfile"
	"github.com/agentcast/agentcast/internal/limit"
)

// The files are all held in memory, and a folder that is given by mistake may be huge.
const (
	maxFiles = 10_000
	maxBytes = 64 << 20
)

// ErrTooLarge is the error for a folder past those limits.
var ErrTooLarge = fmt.Errorf("%w: a folder of references may hold at most 10,000 JSON files, and 64 MiB of them", limit.Err)

// Read returns the text of each .json file in dir and its subfolders, by its path from dir with slashes.
// It skips names that start with a dot, and does not follow a link to a folder.
// With an error it also returns what it has read.
func Read(dir string) (map[string][]byte, error) {
	files, size := map[string][]byte{}, 0
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		isHidden := name != "." && strings.HasPrefix(path.Base(name), ".")
		switch {
		case err != nil:
			return err
		case isHidden && entry.IsDir():
			return fs.SkipDir
		case isHidden || entry.IsDir() || !strings.EqualFold(path.Ext(name), ".json"):
			return nil
		}
		text, err := textfile.Read(filepath.Join(dir, name))
		if err != nil {
			return err
		}
		files[name] = text
		size += len(text)
		if len(files) > maxFiles || size > maxBytes {
			return ErrTooLarge
		}
		return nil
	})
	return files, err
}
