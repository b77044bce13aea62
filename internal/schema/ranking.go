package schema

// A Ranking is all the nodes that may describe a value, as [Set.Possible] lists
// them. It gives the order in which the value's issues are told.
type Ranking []*Node

// Member returns a key's place among the fields of all the nodes, or -1, and the set that orders what it holds.
func (r Ranking) Member(key string) (rank int, member Set) {
	for _, n := range r {
		if at := n.FieldIndex(key); at >= 0 {
			return rank + at, n.Fields[at].Node.Set()
		}
		rank += len(n.Fields)
		if member == nil {
			member = n.Extra.Set()
		}
	}
	return -1, member
}

// Item returns the set that orders what a list's i-th item holds.
func (r Ranking) Item(i int) Set {
	for _, n := range r {
		if item := n.Item(i); item != nil {
			return item.set
		}
	}
	return nil
}
