package gotype

import (
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/invopop/jsonschema"

	"github.com/agentcast/agentcast/internal/jsontree"
)

// tagsOf splits a field's jsonschema tag as the library does: at each comma that follows no backslash.
func tagsOf(f field) []string {
	var tags []string
	for part := range strings.SplitSeq(f.Tag.Get("jsonschema"), ",") {
		if last := len(tags) - 1; last >= 0 && strings.HasSuffix(tags[last], `\`) {
			tags[last] += "," + part
		} else {
			tags = append(tags, part)
		}
	}
	return tags
}

var (
	// bareTags are those that take no value. The empty one is a stray comma.
	bareTags = []string{"", "required", "nullable"}
	// tagsWithoutKeyword do not become a keyword of their own name, or only describe.
	tagsWithoutKeyword = []string{
		"oneof_required", "anyof_required", "oneof_ref", "anyof_ref", "oneof_type", "anyof_type",
		"anchor", "example", "title", "description", "readOnly", "writeOnly",
	}
	tagName = regexp.MustCompile(`^(\w+)=`)
)

// mustKeepTags panics if the library has passed over a part of a field's tag, as it does in silence with any that it cannot use.
func mustKeepTags(t reflect.Type, f field, tags []string, property *jsonschema.Schema) {
	refuse := func(tag, problem string) {
		panic(fmt.Sprintf("%q in the jsonschema tag of %v.%s %s", tag, t, f.Name, problem))
	}
	enumValues := 0
	for _, tag := range tags {
		name := tagName.FindStringSubmatch(tag)
		switch {
		case slices.Contains(bareTags, tag):
		case strings.HasPrefix(tag, "uniqueItems") && tag != "uniqueItems=true": // the library takes any value for true
			refuse(tag, "must be uniqueItems=true, or be left out")
		case name == nil:
			refuse(tag, `is not name=value; put no space after a comma, repeat enum= for each value, and write each comma inside a value as \\,`)
		case slices.Contains(tagsWithoutKeyword, name[1]):
		case keyword(property, name[1]) == "":
			refuse(tag, fmt.Sprintf("is no rule for a %v", f.Type))
		case name[1] == "enum":
			enumValues++
		}
	}
	if enumValues > 0 && enumValues != len(slices.Collect(jsontree.Elements(keyword(property, "enum")))) {
		refuse("enum", fmt.Sprintf("has a value that is no %v", f.Type))
	}
}

// keyword returns the JSON of a schema's keyword, or else of its items', or "".
func keyword(s *jsonschema.Schema, name string) string {
	written, err := json.Marshal(s)
	if err != nil {
		panic(err)
	}
	if own := jsontree.Lookup(string(written), name); own != "" {
		return own
	}
	return jsontree.Lookup(string(written), "items", name)
}
