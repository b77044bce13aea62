package jsontree

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/agentcast/agentcast/internal/chars"
)

// Compact returns a valid JSON text as [Value.Append] would write its tree.
// It builds the tree, and so can fail with [ErrValues], only if a key is repeated.
func Compact(text string) ([]byte, error) {
	if HasRepeatedKey(text) {
		tree, err := Parse(text)
		if err != nil {
			return nil, err
		}
		return tree.Append(nil), nil
	}
	out := make([]byte, 0, len(text))
	for i := SkipSpace(text, 0); i < len(text); i = SkipSpace(text, i) {
		if text[i] != '"' {
			out = append(out, text[i])
			i++
			continue
		}
		end, escaped := ScanString(text, i)
		if escaped {
			out = AppendQuoted(out, Unquote(text[i:end]))
		} else {
			out = append(out, chars.ValidUTF8(text[i:end])...)
		}
		i = end
	}
	return out, nil
}

// HasRepeatedKey reports whether any object of a valid JSON text has two equal keys.
func HasRepeatedKey(text string) bool {
	var keys []string
	var marks []int
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '{':
			marks = append(marks, len(keys))
		case '}':
			mark := marks[len(marks)-1]
			own := keys[mark:]
			slices.Sort(own)
			if len(slices.Compact(own)) < len(own) {
				return true
			}
			keys, marks = keys[:mark], marks[:len(marks)-1]
		case '"':
			end, _ := ScanString(text, i)
			if Colon(text, end) > 0 {
				keys = append(keys, Unquote(text[i:end]))
			}
			i = end - 1
		}
	}
	return false
}

// Marshal is json.Marshal without HTML escapes, which a model would read literally.
func Marshal(v any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(v)
	return bytes.TrimSuffix(out.Bytes(), []byte("\n")), err
}
