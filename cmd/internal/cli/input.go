package cli

import (
	"cmp"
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
	"github.com/agentcast/agentcast/internal/chars"
	"github.com/agentcast/agentcast/internal/jsontree"
)

// An input is an open file, standard input or literal text.
type input struct {
	io.ReadCloser
	name    string
	size    int64 // negative if unknown
	isStdin bool
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// eachInput hands each INPUT to use, with the name for its results; that is empty if there is only one.
// Among several, one that fails does not stop the rest, and the worst outcome is returned.
func (a *app) eachInput(args []string, use func(in input, file string) error) error {
	useOne := func(args []string, file string) error {
		in, err := a.openInput(args)
		if err != nil {
			return err
		}
		defer in.Close()
		return use(in, file)
	}
	if len(args) < 2 {
		return useOne(args, "")
	}
	var worst error
	for _, arg := range args {
		err := useOne([]string{arg}, cmp.Or(arg, `""`))
		if a.stdout.hasFailed() {
			return err
		}
		switch a.report(err) {
		case exitTrouble:
			worst = errReported
		case exitRejected:
			worst = cmp.Or[error](worst, rejection{})
		}
	}
	return worst
}

// openInput opens the one INPUT among a command's arguments.
func (a *app) openInput(args []string) (input, error) {
	if len(args) > 1 {
		a.warn(fmt.Sprintf("only the first INPUT is read; %.100q and any after it are ignored", args[1]))
	}
	switch {
	case len(args) == 0 && isTerminal(a.stdin):
		return input{}, errors.New("missing INPUT; give a file, literal text, or - for standard input")
	case len(args) == 0 || args[0] == "-":
		return input{ReadCloser: io.NopCloser(a.stdin), name: "standard input", size: -1, isStdin: true}, nil
	}
	return openFileOrText(args[0])
}

func openFileOrText(arg string) (input, error) {
	info, err := os.Stat(arg)
	switch {
	case err != nil && !looksLikePath(arg):
		return input{ReadCloser: io.NopCloser(strings.NewReader(arg)), name: "the text", size: int64(len(arg))}, nil
	case errors.Is(err, os.ErrNotExist):
		return input{}, fmt.Errorf("%s: no such file", arg)
	case err != nil:
		return input{}, err
	case info.IsDir():
		return input{}, fmt.Errorf("%s is a directory; name its files, as in %s", arg, filepath.Join(arg, "*.json"))
	}
	in := input{name: arg, size: -1}
	if info.Mode().IsRegular() && !textfile.IsCompressed(arg) {
		in.size = info.Size()
	}
	in.ReadCloser, err = textfile.Open(arg)
	return in, err
}

// looksLikePath tells the name of a missing file from literal text.
func looksLikePath(arg string) bool {
	looksLikeReply := strings.ContainsAny(arg, "{\"`|<\n") || strings.HasPrefix(arg, "[") || strings.Contains(arg, "://")
	if looksLikeReply || jsontree.Check(arg) == nil {
		return false
	}
	isAbsolute := filepath.IsAbs(arg) && !strings.HasPrefix(arg, "//") // that is a comment
	if isAbsolute || strings.HasPrefix(arg, "./") || strings.HasPrefix(arg, "../") || strings.HasPrefix(arg, "~/") {
		return true
	}
	extension := strings.ToLower(filepath.Ext(arg))
	if slices.Contains([]string{".json", ".jsonl", ".ndjson", ".txt", ".md", ".log", ".gz"}, extension) {
		return strings.Count(arg, " ") < 3 // more make a sentence
	}
	isWord := !strings.ContainsFunc(arg, func(r rune) bool { return r == ' ' || r == '[' || r > unicode.MaxASCII })
	hasExtension := len(extension) > 1 && unicode.IsLetter(rune(extension[1]))
	hasFolder := strings.ContainsAny(arg, `/\`) && !strings.EqualFold(arg, "n/a")
	return isWord && (hasExtension || hasFolder)
}

// readInput returns all of the one INPUT among a command's arguments.
func (a *app) readInput(args []string) (text, name string, err error) {
	in, err := a.openInput(args)
	if err != nil {
		return "", "", err
	}
	defer in.Close()
	text, err = in.text()
	return text, in.name, err
}

func (in input) text() (string, error) {
	data, err := textfile.ReadAll(in)
	if err != nil {
		return "", fmt.Errorf("%s: %w", in.name, err)
	}
	// A line break inside a model's string is one newline, however the file was saved.
	return strings.ReplaceAll(chars.View(data), "\r\n", "\n"), nil
}
