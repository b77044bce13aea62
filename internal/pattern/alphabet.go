package pattern

import (
	"slices"
	"unicode/utf8"
)

// edgeColumn is the column of a table for the edge of the text, where there is no character.
const edgeColumn = 0

// The characters below indexedRunes are indexed in blocks, if an alphabet has over fewRuns runs of them.
const indexedRunes, blockSize, fewRuns = 1 << 16, 64, 16

// An alphabet gives one column of a table to all the characters that no class of an automaton tells apart.
type alphabet struct {
	// ofByte gives a byte that is not ASCII the edgeColumn, whose cells never lead to a row.
	ofByte [256]uint8
	// The characters from starts[i] up to the next start have columns[i].
	starts  []rune
	columns []int32
	// blocks[r/blockSize] is the index in starts at which to look for r. It is nil if there are few.
	blocks []int32
	width  int
}

func (a *alphabet) column(r rune) uint32 {
	if r < utf8.RuneSelf {
		return uint32(a.ofByte[r])
	}
	low, high := 0, len(a.starts)
	if block := int(r / blockSize); block+1 < len(a.blocks) {
		low, high = int(a.blocks[block]), int(a.blocks[block+1])+1
	}
	for high-low > 1 {
		if middle := (low + high) / 2; a.starts[middle] <= r {
			low = middle
		} else {
			high = middle
		}
	}
	return uint32(a.columns[low])
}

// overhead is the memory of the alphabet, in cells.
func (a *alphabet) overhead() int { return len(a.starts) + len(a.columns) + len(a.blocks) }

// newAlphabet also returns the columns of each class. That map is nil if the allowance runs out.
func newAlphabet(instructions []instruction, room *allowance) (alphabet, map[*class][]int32) {
	var classes []*class
	columnsOf := map[*class][]int32{}
	a := alphabet{starts: []rune{0, utf8.RuneSelf}}
	for _, in := range instructions {
		if _, seen := columnsOf[in.class]; seen || in.class == nil {
			continue
		}
		columnsOf[in.class] = nil
		classes = append(classes, in.class)
		for _, s := range in.class.runes {
			a.starts = append(a.starts, s.low, s.high+1)
		}
		room.work -= lookupWork * len(in.class.runes)
		if room.isSpent() {
			return alphabet{}, nil
		}
	}
	slices.Sort(a.starts)
	a.starts = slices.Compact(a.starts)
	room.work -= len(classes) * len(a.starts)
	if room.isSpent() {
		return alphabet{}, nil
	}

	a.separate(classes)
	for _, c := range classes {
		var columns []int32
		a.eachRun(c, func(i int) { columns = append(columns, a.columns[i]) })
		slices.Sort(columns)
		columnsOf[c] = slices.Compact(columns)
	}
	a.moveOutASCII()
	if len(a.starts) > fewRuns {
		a.indexBlocks()
	}
	return a, columnsOf
}

// separate gives the runs their columns. All begin in one group, and each class splits the groups that it cuts.
func (a *alphabet) separate(classes []*class) {
	groups := make([]int, len(a.starts))
	count := 0
	inside := map[int]int{}
	for _, c := range classes {
		clear(inside)
		a.eachRun(c, func(i int) {
			if inside[groups[i]] == 0 {
				count++
				inside[groups[i]] = count
			}
			groups[i] = inside[groups[i]]
		})
	}
	columnOf := map[int]int32{}
	a.width = edgeColumn + 1
	for _, group := range groups {
		if _, found := columnOf[group]; !found {
			columnOf[group] = int32(a.width)
			a.width++
		}
		a.columns = append(a.columns, columnOf[group])
	}
}

// eachRun visits the index in starts of each run of characters in c.
func (a *alphabet) eachRun(c *class, visit func(i int)) {
	for _, s := range c.runes {
		first, _ := slices.BinarySearch(a.starts, s.low)
		for i := first; a.starts[i] <= s.high; i++ {
			visit(i)
		}
	}
}

// moveOutASCII fills ofByte, and leaves only the other characters to be searched for.
func (a *alphabet) moveOutASCII() {
	i := 0
	for ; a.starts[i] < utf8.RuneSelf; i++ {
		for r := a.starts[i]; r < a.starts[i+1]; r++ {
			a.ofByte[r] = uint8(a.columns[i]) // columns are numbered in the order of their characters
		}
	}
	a.starts, a.columns = slices.Clone(a.starts[i:]), a.columns[i:]
}

func (a *alphabet) indexBlocks() {
	a.blocks = make([]int32, indexedRunes/blockSize+1)
	i := 0
	for block := range a.blocks {
		for i+1 < len(a.starts) && a.starts[i+1] <= rune(block*blockSize) {
			i++
		}
		a.blocks[block] = int32(i)
	}
}
