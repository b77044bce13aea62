package jsontree

// A tree takes about 80 bytes for each value, so dense input is capped.
const (
	maxValues     = 2_000_000
	bytesPerValue = 8
)

// A Builder allocates the values of trees in slabs.
type Builder struct {
	left    int // values that may still be made
	slab    []Value
	kidSlab []*Value
	made    int
	pending []*Value
}

// NewBuilder returns a Builder for the trees of a text of the given size.
func NewBuilder(textSize int) Builder { return Builder{left: max(maxValues, textSize/bytesPerValue)} }

// Full reports whether the limit that [ErrValues] names has been passed.
func (b *Builder) Full() bool { return b.left < 0 }

func (b *Builder) slabSize() int { return min(max(b.made/4, 8), 512) }

// New returns a value without kids.
func (b *Builder) New(kind Kind, text string) *Value {
	if len(b.slab) == 0 {
		b.slab = make([]Value, b.slabSize())
	}
	v := &b.slab[0]
	b.slab = b.slab[1:]
	b.made++
	b.left--
	v.Kind, v.Text = kind, text
	return v
}

// Open starts a container, and returns the mark that [Builder.Close] takes.
func (b *Builder) Open() (mark int) {
	if b.pending == nil {
		b.pending = make([]*Value, 0, 16)
	}
	return len(b.pending)
}

// Push adds a kid to the innermost open container.
func (b *Builder) Push(kid *Value) { b.pending = append(b.pending, kid) }

// Close returns the container of the kids pushed since mark.
func (b *Builder) Close(kind Kind, mark int) *Value {
	v, count := b.New(kind, ""), len(b.pending)-mark
	if count > len(b.kidSlab) {
		b.kidSlab = make([]*Value, max(count, b.slabSize()))
	}
	v.Kids, b.kidSlab = b.kidSlab[:count:count], b.kidSlab[count:]
	copy(v.Kids, b.pending[mark:])
	b.pending = b.pending[:mark]
	return v
}

// Parse returns the tree of a JSON text, whose strings may share the text's
// memory. Of two equal keys the last wins.
func Parse(text string) (*Value, error) { return ParseReporting(text, nil) }

// ParseReporting is [Parse], and calls repeated with the path of each repeated key.
func ParseReporting(text string, repeated func(Path)) (*Value, error) {
	if err := Check(text); err != nil {
		return nil, err
	}
	p := parser{Builder: NewBuilder(len(text)), text: text, repeated: repeated}
	v, _ := p.value(SkipSpace(text, 0))
	if p.Full() {
		return nil, ErrValues
	}
	return v, nil
}

// Scalar returns the value of a valid string, number or literal.
func Scalar(text string) Value {
	kind := KindAt(text, 0)
	if kind == String {
		text = Unquote(text)
	}
	return Value{Kind: kind, Text: text}
}

// A parser builds the tree of a text that is known to be valid.
type parser struct {
	Builder
	text     string
	path     Path
	repeated func(Path)
}

func (p *parser) value(i int) (*Value, int) {
	kind := KindAt(p.text, i)
	if kind&Container == 0 {
		end := Skip(p.text, i, 0)
		return p.New(kind, Scalar(p.text[i:end]).Text), end
	}
	mark := p.Open()
	closer := CloserOf(p.text[i])
	i, more := Enter(p.text, i, 1)
	for step := (Step{}); more && !p.Full(); step.Index++ {
		if kind == Object {
			step.Key, i = Key(p.text, i)
			step.Index = -1
		}
		p.path = append(p.path, step)
		kid, end := p.value(i)
		p.path = p.path[:len(p.path)-1]
		kid.Key = step.Key
		p.Push(kid)
		i, more = Next(p.text, end, closer)
	}
	v := p.Close(kind, mark)
	if kind == Object {
		v.Kids = MergeKeys(v.Kids, func(_, later *Value) {
			if p.repeated != nil {
				p.repeated(append(p.path, KeyStep(later.Key)))
			}
		})
	}
	return v, i
}
