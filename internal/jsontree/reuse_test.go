package jsontree_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/agentcast/agentcast/internal/fixture"
	"github.com/agentcast/agentcast/internal/jsontree"
)

func FuzzReuserAgreesWithParse(f *testing.F) {
	for seed := range uint64(300) {
		g := fixture.NewGenerator(seed)
		f.Add(g.Damage(g.Restyle(g.Mutate(g.AnyValue(3)).String())))
	}
	for _, text := range []string{"", "{", `{"a"`, `{"a":1,"a":[2]}`, "1e99999", "\"\xff\"", strings.Repeat("[", 600), "[" + strings.Repeat("[1],", 600) + "2]"} {
		f.Add(text)
	}
	var r jsontree.Reuser
	f.Fuzz(func(t *testing.T, text string) {
		want, wantErr := jsontree.Parse(text)
		got, err := r.Parse(text)
		if fmt.Sprint(err) != fmt.Sprint(wantErr) || err == nil && got.String() != want.String() {
			t.Errorf("%q: got %v, want %v", text, err, wantErr)
		}
	})
}
