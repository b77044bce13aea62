package check

import (
	"slices"

	"github.com/agentcast/agentcast/internal/jsontree"
	"github.com/agentcast/agentcast/internal/schema"
)

// This file makes one rule of several, so that a value is read once. Merged rules
// give only verdicts: faults are explained by the rules that the author wrote.

const (
	// mergeRoom bounds the fields and literals of all merged rules. Past it the parts are checked one by one.
	mergeRoom      = 20_000
	bytesPerMerged = 300
)

// mergeLiterals returns the way for a union: one enum, if each of its branches for a scalar kind is only literals.
func (p *router) mergeLiterals(r *rule, union *schema.Union, kind jsontree.Kind) way {
	var values []*jsontree.Value
	for _, branch := range union.For(kind) {
		isOnlyLiterals := branch.Enum != nil && branch.Constrained()&kind == 0 && len(branch.InPlace()) == 0
		if kind&jsontree.Container != 0 || !isOnlyLiterals || len(branch.Enum.Values) > p.room {
			return way{combine, r}
		}
		p.room -= len(branch.Enum.Values)
		for _, value := range branch.Enum.Values {
			if value.Kind == kind && (!value.IsFraction() || !branch.Integer()) {
				values = append(values, value)
			}
		}
	}
	enum := schema.NewEnum(values...)
	if union.Counts && len(enum.Values) < len(values) { // two branches share a value
		return way{combine, r}
	}
	merged := &rule{}
	p.fill(merged, &schema.Node{Enum: enum})
	return merged.ownWay(kind)
}

// mergeObjects returns the way for an object under several schemas. Where it can, it checks the members of all of them in one pass.
func (p *router) mergeObjects(r *rule) way {
	var tables []*rule
	for _, n := range r.node.Set() {
		part := &p.rules[n.ID]
		if n.Enum != nil || n.UnevaluatedMembers != nil {
			return way{combine, r}
		}
		if len(n.Fields) > 0 || part.extra != anything || !part.byKeyAlone {
			tables = append(tables, part)
		}
		needsAllKeys := n.MemberCount.IsSet() || len(n.Cases()) > 0 || n.Not != nil || n.Dependents != nil
		if needsAllKeys {
			r.rest = append(r.rest, part)
		}
	}
	r.table = p.mergeTables(tables)
	switch {
	case r.table == nil || r.table.required > maxRequiredBits:
		return way{combine, r}
	case r.rest == nil:
		return way{checkObject, r.table}
	}
	return way{checkAndCombine, r}
}

// mergeTables returns one rule for the members of all the tables, or nil.
func (p *router) mergeTables(tables []*rule) *rule {
	switch len(tables) {
	case 0:
		return nil
	case 1:
		return tables[0]
	}
	var names []string
	for _, t := range tables {
		if !t.byKeyAlone || len(t.fields) > p.room {
			return nil
		}
		p.room -= len(t.fields)
		names = append(names, t.names.texts...)
	}
	// Each name is looked up in each table.
	const lookupsPerField = 64
	lookups := len(names) * len(tables) / lookupsPerField
	if lookups > p.room {
		return nil
	}
	p.room -= lookups
	merged := &rule{node: &schema.Node{}, fieldTable: fieldTable{byKeyAlone: true}}
	merged.extra = p.allOf(tables, func(t *rule) *rule { return t.extra })
	merged.closed = merged.extra == refused
	seen := map[string]bool{}
	names = slices.DeleteFunc(names, func(name string) bool {
		isRepeat := seen[name]
		seen[name] = true
		return isRepeat
	})
	for _, name := range names {
		isRequired := false
		inner := p.allOf(tables, func(t *rule) *rule {
			at := t.names.find(name, jsontree.PrintOf(name))
			isRequired = isRequired || at >= 0 && t.fields[at].isRequired
			return t.byKey(at)
		})
		merged.add(name, inner, isRequired)
	}
	p.finish(&merged.fieldTable, names)
	return merged
}

// allOf returns the rule of a member that must match what each of the tables has for it.
func (p *router) allOf(tables []*rule, ruleIn func(*rule) *rule) *rule {
	all := &rule{node: &schema.Node{}}
	all.node.Kinds, all.node.Free = jsontree.AnyKind, jsontree.AnyKind
	isRefused := false
	for _, t := range tables {
		switch part := ruleIn(t); {
		case part == refused:
			isRefused = true
		case part != anything && !slices.Contains(all.parts, part):
			all.parts = append(all.parts, part)
			all.node.Kinds &= part.node.Kinds
			all.node.Free &= part.node.Free
		}
	}
	switch {
	case isRefused:
		return refused
	case len(all.parts) == 0:
		return anything
	case len(all.parts) == 1:
		return all.parts[0]
	}
	p.made = append(p.made, all)
	return all
}
