package jsontree

// reusedValues is the size of tree that a [Reuser] makes without allocating.
const reusedValues = 512

// A Reuser parses one text after another into the same memory, checking each as it goes. The zero value is ready.
type Reuser struct {
	values [reusedValues]Value
	kids   [reusedValues]*Value
	tree   Builder
	text   string
}

// Parse is [Parse], but its tree lasts only until the next call.
func (r *Reuser) Parse(text string) (*Value, error) {
	clear(r.values[:min(r.tree.made, reusedValues)])
	pending := r.tree.pending[:0]
	// What a large text has left there would keep its tree in memory.
	if r.tree.made > reusedValues {
		pending = nil
	}
	r.text, r.tree = text, NewBuilder(len(text))
	r.tree.slab, r.tree.kidSlab, r.tree.pending = r.values[:], r.kids[:], pending
	v, end := r.value(SkipSpace(text, 0), 0)
	if r.tree.Full() {
		return nil, ErrValues
	}
	if err := Finish(text, end); err != nil {
		return nil, err
	}
	return v, nil
}

// value reads the value at i, which lies inside depth containers. A negative end marks a fault, as in [Skip].
func (r *Reuser) value(i, depth int) (v *Value, end int) {
	kind := KindAt(r.text, i)
	if kind&Container == 0 {
		return r.scalar(kind, i)
	}
	closer := byte(']')
	if kind == Object {
		closer = '}'
	}
	mark := r.tree.Open()
	i, more := Enter(r.text, i, depth+1)
	for more && !r.tree.Full() {
		key := ""
		if kind == Object {
			key, i = Key(r.text, i)
		}
		if i < 0 {
			return nil, i
		}
		kid, end := r.value(i, depth+1)
		if end < 0 {
			return nil, end
		}
		kid.Key = key
		r.tree.Push(kid)
		i, more = Next(r.text, end, closer)
	}
	v = r.tree.Close(kind, mark)
	if kind == Object {
		v.Kids = MergeKeys(v.Kids, nil)
	}
	return v, i
}

func (r *Reuser) scalar(kind Kind, i int) (v *Value, end int) {
	if kind == String {
		if end = ScanPlain(r.text, i); end > 0 {
			return r.tree.New(kind, r.text[i+1:end-1]), end
		}
	}
	end = Skip(r.text, i, 0)
	if end < 0 {
		return nil, end
	}
	return r.tree.New(kind, Scalar(r.text[i:end]).Text), end
}
