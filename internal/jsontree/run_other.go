//go:build !amd64

package jsontree

// blockStops leaves all to the loop of [stopsFrom].
func blockStops(_ string, i int) (from int, found uint64) { return i, 0 }
