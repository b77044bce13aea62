package cli

import (
	"bufio"
	"io"
	"strings"

	"github.com/agentcast/agentcast/internal/jsontree"
)

// print writes one result.
func (a *app) print(result any) error {
	encoded, err := jsontree.Marshal(result)
	if err != nil {
		return err
	}
	return a.printJSON(encoded)
}

func (a *app) printJSON(compact []byte) error {
	_, err := a.output().Write(append(compact, '\n'))
	return err
}

// printVerdict prints a result, and ends the command as rejected unless it is a success.
func (a *app) printVerdict(result any, success bool) error {
	if err := a.print(result); err != nil || success {
		return err
	}
	return rejection{}
}

// output returns the writer for lines of compact JSON.
func (a *app) output() io.Writer {
	if a.pretty {
		return indenter{a.stdout}
	}
	return a.stdout
}

// An indenter indents whole lines of compact JSON. Unlike json.Indent it
// streams, since deep nesting makes the output hundreds of times the input.
type indenter struct{ out io.Writer }

func (in indenter) Write(lines []byte) (int, error) {
	out, text, depth := bufio.NewWriter(in.out), jsontree.View(lines), 0
	newLine := "\n" + strings.Repeat("  ", jsontree.MaxDepth+2)
	for i, end := 0, 0; i < len(text); i = end {
		before, after := "", ""
		switch end = i + 1; text[i] {
		case '"':
			end, _ = jsontree.ScanString(text, i)
		case '{', '[':
			if text[end] == text[i]+2 {
				end++
				break
			}
			depth++
			fallthrough
		case ',':
			after = newLine[:1+2*depth]
		case '}', ']':
			depth--
			before = newLine[:1+2*depth]
		case ':':
			after = " "
		}
		if _, err := out.WriteString(before + text[i:end] + after); err != nil {
			return i, err
		}
	}
	return len(lines), out.Flush()
}
