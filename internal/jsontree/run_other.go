//go:build !amd64

package jsontree

// skipRun returns an offset from i on before which there is no quote, backslash or
// control character. It is within a word of the first of them, or near the end of the text.
func skipRun(text string, i int) int {
	for i <= len(text)-8 && stops(word(text, i)) == 0 {
		i += 8
	}
	return i
}
