package issue

import (
	"cmp"
	"math"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/limit"
	"github.com/agentcast/agentcast/internal/plan"
)

// Judge asks the standard validator about all of v, and translates its answer.
func Judge(n *plan.Node, v *jsontree.Value, budget *limit.Budget) Report {
	errs := n.Ask(v, budget)
	if errs == nil {
		return Report{}
	}
	t := translator{index: &jsontree.Index{}, budget: budget, root: n, value: v, skip: 1}
	t.collect(errs...)
	return t.report()
}

// AppendLeaves translates the errors that one keyword or one scalar gave, all at v itself.
func AppendLeaves(issues []Issue, errs []*jsonschema.ValidationError, n *plan.Node, v *jsontree.Value) []Issue {
	start := len(issues)
	for _, err := range errs {
		issues = appendWorded(issues, err.ErrorKind, n, v)
	}
	slices.SortFunc(issues[start:], compareWords)
	return issues
}

func compareWords(a, b Issue) int {
	return cmp.Or(cmp.Compare(a.Code, b.Code), cmp.Compare(a.predicate, b.predicate))
}

// A translator gathers the issues of value against root.
type translator struct {
	index  *jsontree.Index
	budget *limit.Budget
	root   *plan.Node
	value  *jsontree.Value
	skip   int // how many tokens of an error's location lead to value

	found   []ranked
	dropped int
}

// A ranked issue has the position of each step of its path among its siblings.
type ranked struct {
	Issue
	order []int
}

func compareRanked(a, b ranked) int {
	if order := slices.Compare(a.order, b.order); order != 0 {
		return order
	}
	return cmp.Or(slices.CompareFunc(a.trail, b.trail, func(x, y jsontree.Step) int { return cmp.Compare(x.Key, y.Key) }),
		compareWords(a.Issue, b.Issue))
}

// prune puts the issues in order, and counts those past MaxListed without keeping them.
func (t *translator) prune() {
	slices.SortFunc(t.found, compareRanked)
	t.found = slices.CompactFunc(t.found, func(a, b ranked) bool { return compareRanked(a, b) == 0 })
	if extra := len(t.found) - MaxListed; extra > 0 {
		t.found, t.dropped = t.found[:MaxListed], t.dropped+extra
	}
}

func (t *translator) report() Report {
	if t.prune(); len(t.found) == 0 {
		return Report{[]Issue{{Code: "schema", predicate: "does not match its schema"}}, max(t.dropped, 1)}
	}
	issues := make([]Issue, len(t.found))
	for i, found := range t.found {
		issues[i] = found.Issue
	}
	return Report{issues, len(issues) + t.dropped}
}

func (t *translator) collect(errs ...*jsonschema.ValidationError) {
	for _, err := range errs {
		if err == plan.Undescribed {
			t.dropped++
			continue
		}
		switch cause := err.ErrorKind.(type) {
		case *kind.Group, *kind.Reference, *kind.AllOf:
			t.collect(err.Causes...)
		case *kind.AnyOf:
			t.union(err)
		case *kind.OneOf:
			if cause.Subschemas == nil {
				t.union(err)
			} else {
				t.leaf(err)
			}
		case *kind.PropertyNames:
			t.badName(err, cause.Property)
		default:
			t.leaf(err)
		}
	}
}

func (t *translator) valueAt(err *jsonschema.ValidationError) *jsontree.Value {
	v := t.value
	for _, token := range err.InstanceLocation[t.skip:] {
		v, _ = t.index.Find(v, token)
	}
	return v
}

func (t *translator) leaf(err *jsonschema.ValidationError) {
	t.add(err, appendWorded(nil, err.ErrorKind, t.root.At(err.SchemaURL), t.valueAt(err))...)
}

// below translates an error whose location is that of err, or goes on for extra tokens.
func (t *translator) below(err *jsonschema.ValidationError, extra int, n *plan.Node, v *jsontree.Value, cause *jsonschema.ValidationError) Report {
	inner := translator{index: t.index, budget: t.budget, root: n, value: v, skip: len(err.InstanceLocation) + extra}
	inner.collect(cause)
	return inner.report()
}

func (t *translator) badName(err *jsonschema.ValidationError, name string) {
	for _, found := range t.below(err, 1, t.root, jsontree.NewString(name), err.Causes[0]).Issues {
		if found.Code != codeUnexpected {
			found.Code, found.predicate, found.atRoot = "name", "has a name that "+found.predicate, ""
		}
		found.nearest = nil
		found.Within(jsontree.KeyStep(name))
		t.add(err, found)
	}
}

// add records issues whose paths start at the location of err.
func (t *translator) add(err *jsonschema.ValidationError, issues ...Issue) {
	tokens := err.InstanceLocation[t.skip:]
	for _, found := range issues {
		path := make(jsontree.Path, 0, len(tokens)+len(found.trail))
		v := t.value
		for _, token := range tokens {
			kid, position := t.index.Find(v, token)
			path, v = append(path, v.Step(position)), kid
		}
		path = append(path, found.Path()...)
		order := t.order(path)
		slices.Reverse(path)
		found.trail = path
		if t.found = append(t.found, ranked{found, order}); len(t.found) > 20*MaxListed {
			t.prune()
		}
	}
}

// order ranks each step of a path: declared fields as the shape lists them, then the rest as the value does.
func (t *translator) order(path jsontree.Path) []int {
	const undeclared = math.MaxInt32 / 2
	order := make([]int, len(path))
	n, v := t.root, t.value
	t.budget.Spend(1000)
	for i, step := range path {
		nodes := t.applied(n, v)
		t.budget.Spend(200 * len(nodes))
		if step.Index >= 0 {
			order[i], n, v = step.Index, itemOf(nodes, step.Index), v.Kids[step.Index]
			continue
		}
		kid, position := t.index.Find(v, step.Key)
		if order[i], n = memberOf(nodes, step.Key); order[i] < 0 {
			order[i] = undeclared + position
		}
		v = kid
	}
	return order
}

// applied lists the nodes that describe v at n.
func (t *translator) applied(n *plan.Node, v *jsontree.Value) []*plan.Node {
	if n == nil {
		return nil
	}
	if n.IsUnion() {
		t.budget.Spend(5 * len(v.Kids))
		if branches := n.Union.Candidates(v); len(branches) == 1 {
			n = branches[0]
		}
	}
	return n.InPlace()
}

func itemOf(nodes []*plan.Node, index int) *plan.Node {
	for _, n := range nodes {
		if item := n.Item(index); item != nil {
			return item
		}
	}
	return nil
}

// memberOf returns a key's rank among the fields of the nodes, or -1, and its node.
func memberOf(nodes []*plan.Node, key string) (rank int, member *plan.Node) {
	for _, n := range nodes {
		if at := n.FieldIndex(key); at >= 0 {
			return rank + at, n.Fields[at].Node
		}
		rank, member = rank+len(n.Fields), cmp.Or(member, n.Extra)
	}
	return -1, member
}
