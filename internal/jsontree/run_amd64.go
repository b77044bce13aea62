package jsontree

// blockStops is [stopsFrom] for the whole blocks from i on. If none has a stop, it returns their end and no bit.
//
//go:noescape
func blockStops(text string, i int) (from int, found uint64)
