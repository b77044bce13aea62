package infer

import (
	"slices"
	"strings"

	"github.com/agentcast/agentcast/internal/jsontree"
)

const (
	// maxTags is how many keys of one place are watched as tags, and maxGroups how many mixes of their values are kept apart.
	maxTags   = 6
	maxGroups = 64
	// An object with more keys than maxKeys, or a longer one than maxKeyBytes, is a map.
	maxKeys     = 1000
	maxKeyBytes = 200
)

// objects sums up the objects at one place. Each is in the group of its values under the tags.
type objects struct {
	// tags are the keys under which every object has a word or a boolean.
	tags   []string
	groups []*group
}

// A label is the value of a tag.
type label struct {
	kind jsontree.Kind
	text string
}

// A group sums up objects.
type group struct {
	labels []label
	count  int
	fields []*field
	byKey  map[string]*field
	// members stands for all members, and fields is empty, once the keys have proved to be data.
	members *summary
}

type field struct {
	key string
	summary
}

func isLabel(v *jsontree.Value) bool {
	if v == nil {
		return false
	}
	isWord := v.Kind == jsontree.String && len(v.Text) <= maxWordBytes && strings.Count(v.Text, " ") < 2
	return isWord || v.Kind == jsontree.Boolean
}

// usualTags are the keys that are tags so often that they need less proof.
var usualTags = []string{"type", "kind", "event", "op", "action", "role", "tag", "method", "command", "tool", "object", "typename"}

func isUsualTag(key string) bool {
	key = strings.ToLower(strings.TrimLeft(key, "_@$"))
	return slices.Contains(usualTags, key) || strings.HasSuffix(key, "type") || strings.HasSuffix(key, "_kind")
}

// possibleTags returns the keys of a first object that are worth watching, the usual ones first.
func possibleTags(v *jsontree.Value) []string {
	var usual, others []string
	for _, member := range v.Kids {
		switch {
		case !isLabel(member) || len(member.Key) > maxKeyBytes:
		case isUsualTag(member.Key) && len(usual) < maxTags:
			usual = append(usual, strings.Clone(member.Key))
		case len(others) < maxTags:
			others = append(others, strings.Clone(member.Key))
		}
	}
	tags := slices.Concat(usual, others)
	return tags[:min(len(tags), maxTags)]
}

func (s *Samples) addObject(to *summary, v *jsontree.Value, depth int) {
	if to.objects == nil {
		to.objects = &objects{}
		if !s.isUntagged {
			to.objects.tags = possibleTags(v)
		}
	}
	o := to.objects
	var buffer [maxTags]label
	labels := buffer[:0]
	for len(labels) < len(o.tags) {
		value := v.Get(o.tags[len(labels)])
		if !isLabel(value) {
			s.dropTag(o, len(labels), depth)
			continue
		}
		labels = append(labels, label{value.Kind, value.Text})
	}
	g := s.groupOf(o, labels)
	g.count++
	for i, member := range v.Kids {
		s.add(s.memberOf(g, member.Key, i, depth), member, depth+1)
	}
	s.limitGroups(o, depth)
}

func (s *Samples) groupOf(o *objects, labels []label) *group {
	for _, g := range o.groups {
		if slices.Equal(g.labels, labels) {
			return g
		}
	}
	s.cells++
	g := &group{}
	for _, l := range labels {
		g.labels = append(g.labels, label{l.kind, strings.Clone(l.text)})
	}
	o.groups = append(o.groups, g)
	return g
}

// memberOf returns the summary of a key, which is most likely at the given position.
func (s *Samples) memberOf(g *group, key string, position, depth int) *summary {
	switch {
	case g.members != nil:
		return g.members
	case position < len(g.fields) && g.fields[position].key == key:
		return &g.fields[position].summary
	case g.byKey[key] != nil:
		return &g.byKey[key].summary
	case len(g.fields) == maxKeys || len(key) > maxKeyBytes:
		s.makeMap(g, depth)
		return g.members
	}
	s.cells++
	f := &field{key: strings.Clone(key)}
	if g.byKey == nil {
		g.byKey = map[string]*field{}
	}
	g.byKey[f.key] = f
	g.fields = append(g.fields, f)
	return &f.summary
}

// makeMap forgets the keys of a group.
func (s *Samples) makeMap(g *group, depth int) {
	if g.members != nil {
		return
	}
	g.members = s.newSummary()
	for _, f := range g.fields {
		s.merge(g.members, &f.summary, depth+1)
	}
	g.fields = nil
	g.byKey = nil
}

func (s *Samples) mergeGroup(to, from *group, depth int) {
	to.count += from.count
	if from.members != nil {
		s.makeMap(to, depth)
		s.merge(to.members, from.members, depth+1)
	}
	for i, f := range from.fields {
		s.merge(s.memberOf(to, f.key, i, depth), &f.summary, depth+1)
	}
}

func (s *Samples) mergeObjects(to *summary, from *objects, depth int) {
	if to.objects == nil {
		to.objects = &objects{}
		if !s.isUntagged {
			to.objects.tags = slices.Clone(from.tags)
		}
	}
	o := to.objects
	for _, tag := range slices.Clone(o.tags) {
		if !slices.Contains(from.tags, tag) {
			s.dropTag(o, slices.Index(o.tags, tag), depth)
		}
	}
	for _, g := range from.groups {
		labels := make([]label, len(o.tags))
		for i, tag := range o.tags {
			labels[i] = g.labels[slices.Index(from.tags, tag)]
		}
		s.mergeGroup(s.groupOf(o, labels), g, depth)
		s.limitGroups(o, depth)
	}
}

// dropTag joins the groups that differ only under one tag.
func (s *Samples) dropTag(o *objects, position, depth int) {
	o.tags = slices.Delete(o.tags, position, position+1)
	groups := o.groups
	o.groups = nil
	for _, g := range groups {
		g.labels = slices.Delete(g.labels, position, position+1)
		at := slices.IndexFunc(o.groups, func(other *group) bool { return slices.Equal(other.labels, g.labels) })
		if at < 0 {
			o.groups = append(o.groups, g)
			continue
		}
		s.mergeGroup(o.groups[at], g, depth)
	}
}

// limitGroups drops the least promising tags until the groups are few enough.
func (s *Samples) limitGroups(o *objects, depth int) {
	for len(o.groups) > maxGroups {
		splits := o.splits()
		worst := slices.MinFunc(splits, compareSplits)
		s.dropTag(o, worst.position, depth)
	}
}
