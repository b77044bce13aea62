package jsontree

// skipRun returns an offset from i on before which there is no quote, backslash or
// control character. It is that of the first of them, or near the end of the text.
//
//go:noescape
func skipRun(text string, i int) int
