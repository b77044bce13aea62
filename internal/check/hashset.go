package check

// A hashSet finds the first of a run of values that equals an earlier one. It holds a number for each value.
type hashSet struct {
	// slots is an open-addressed table, at most half full, whose length is a power of two.
	slots  []hashSlot
	count  int
	moving []hashSlot // holds the entries while the table grows
}

type hashSlot struct {
	// hash is never 0 in a slot that is taken.
	hash uint64
	id   int
}

func (s *hashSet) reset() {
	const firstSize = 16
	s.slots = append(s.slots[:0], make([]hashSlot, firstSize)...)
	s.count = 0
}

// add returns the earlier value that isSame confirms, or else adds this one.
func (s *hashSet) add(hash uint64, id int, isSame func(earlier int) bool) (earlier int, found bool) {
	if 2*s.count == len(s.slots) {
		s.grow()
	}
	hash |= 1 << 63
	last := uint64(len(s.slots) - 1)
	at := hash & last
	for ; s.slots[at].hash != 0; at = (at + 1) & last {
		if s.slots[at].hash == hash && isSame(s.slots[at].id) {
			return s.slots[at].id, true
		}
	}
	s.slots[at] = hashSlot{hash, id}
	s.count++
	return 0, false
}

func (s *hashSet) grow() {
	taken := s.moving[:0]
	for _, slot := range s.slots {
		if slot.hash != 0 {
			taken = append(taken, slot)
		}
	}
	s.slots = append(s.slots[:0], make([]hashSlot, 2*len(s.slots))...)
	s.count, s.moving = 0, taken
	for _, slot := range taken {
		s.add(slot.hash, slot.id, func(int) bool { return false })
	}
}
