package batch

import (
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/agentcast/agentcast/internal/jsontree"
)

// FuzzItems holds the lines to the array's items: all are sound exactly if the array is, however the reads fall.
func FuzzItems(f *testing.F) {
	for _, text := range []string{"[]", "[\n {\"a\": \"],\\\"\\\\\"},\n [1, 2], 3]", "[1,]", "[1 2]", "[\"a\nb\"]", "[1] 2", "{}", "[{]}]"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		// The decoder takes a BOM off, and an item may nest as deep as a whole value.
		if text != "" && text[0] >= 0xEF || len(text) > jsontree.MaxDepth {
			t.Skip()
		}
		out, err := io.ReadAll(iotest.OneByteReader(Items(strings.NewReader(text))))
		lines := slices.DeleteFunc(strings.Split(string(out), "\n"), func(line string) bool { return strings.Trim(line, " ") == "" })
		isSound := err == nil && !slices.ContainsFunc(lines, func(line string) bool { return jsontree.Check(line) != nil })
		array, parseErr := jsontree.Parse(text)
		isArray := parseErr == nil && array.Kind == jsontree.Array
		if isSound != isArray {
			t.Fatalf("%q gives %q, %v", text, out, err)
		}
		if !isSound {
			return
		}
		if joined, _ := jsontree.Parse("[" + strings.Join(lines, ",") + "]"); !jsontree.Equal(joined, array) {
			t.Errorf("%q gives %q", text, out)
		}
	})
}
