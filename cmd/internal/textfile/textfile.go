// Package textfile reads text as people save it: UTF-8, or UTF-8 or UTF-16 with a BOM.
package textfile

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/agentcast/agentcast/internal/limit"
)

// MaxBytes is the largest document, or line of a longer file, that is read into memory.
const MaxBytes = 64 << 20

// ErrTooLarge is the error for more than [MaxBytes].
var ErrTooLarge = fmt.Errorf("%w: a document or a line may be at most 64 MiB", limit.Err)

// Decoder turns a file's bytes into UTF-8, without its BOM.
func Decoder() transform.Transformer { return unicode.BOMOverride(transform.Nop) }

// ReadAll returns all of r's text.
func ReadAll(r io.Reader) ([]byte, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(r, Decoder()), MaxBytes+1))
	if len(text) > MaxBytes {
		return nil, ErrTooLarge
	}
	return text, err
}

// Read returns a file's text.
func Read(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return ReadAll(file)
}
