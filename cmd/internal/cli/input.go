package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/term"

	"github.com/agentcast/agentcast/cmd/internal/textfile"
	"github.com/agentcast/agentcast/internal/jsontree"
)

// An input is an open file, standard input or literal text.
type input struct {
	io.ReadCloser
	name string
	size int64 // negative if unknown
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// openInput opens the INPUT among a command's arguments.
func (a *app) openInput(args []string) (input, error) {
	if len(args) > 1 { // the original ignored these without a word
		a.warn(fmt.Sprintf("only the first INPUT is read; %.100q and any after it are ignored", args[1]))
	}
	switch {
	case len(args) == 0 && isTerminal(a.stdin):
		return input{}, errors.New("missing INPUT; give a file, literal text, or - for standard input")
	case len(args) == 0 || args[0] == "-":
		return input{io.NopCloser(a.stdin), "standard input", -1}, nil
	}
	return openFileOrText(args[0])
}

func openFileOrText(arg string) (input, error) {
	info, err := os.Stat(arg)
	switch {
	case err != nil && !looksLikePath(arg):
		return input{io.NopCloser(strings.NewReader(arg)), "the text", int64(len(arg))}, nil
	case errors.Is(err, os.ErrNotExist):
		return input{}, fmt.Errorf("%s: no such file", arg)
	case err != nil:
		return input{}, err
	case info.IsDir():
		return input{}, fmt.Errorf("%s is a directory, not a file", arg)
	}
	file, err := os.Open(arg)
	if !info.Mode().IsRegular() {
		return input{file, arg, -1}, err
	}
	return input{file, arg, info.Size()}, err
}

// looksLikePath tells the name of a missing file from literal text.
func looksLikePath(arg string) bool {
	if strings.ContainsAny(arg, "{\"`|<\n") || strings.HasPrefix(arg, "[") || jsontree.Check(arg) == nil || strings.Contains(arg, "://") {
		return false
	}
	extension := strings.ToLower(filepath.Ext(arg))
	isWord := !strings.ContainsFunc(arg, func(r rune) bool { return r == ' ' || r == '[' || r > unicode.MaxASCII })
	switch {
	case filepath.IsAbs(arg) && !strings.HasPrefix(arg, "//"), strings.HasPrefix(arg, "./"), strings.HasPrefix(arg, "../"), strings.HasPrefix(arg, "~/"):
		return true
	case slices.Contains([]string{".json", ".jsonl", ".ndjson", ".txt", ".md", ".log"}, extension):
		return strings.Count(arg, " ") < 3 // more make a sentence
	}
	return isWord && (len(extension) > 1 && unicode.IsLetter(rune(extension[1])) || strings.ContainsAny(arg, `/\`) && !strings.EqualFold(arg, "n/a"))
}

func (a *app) readInput(args []string) (text, name string, err error) {
	in, err := a.openInput(args)
	if err != nil {
		return "", "", err
	}
	defer in.Close()
	data, err := textfile.ReadAll(in)
	if err != nil {
		return "", "", fmt.Errorf("%s: %w", in.name, err)
	}
	// A line break inside a model's string is one newline, however the file was saved.
	return strings.ReplaceAll(jsontree.View(data), "\r\n", "\n"), in.name, nil
}
