package normalise_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ocsnap/ocsnap/internal/document/jsontree"
	"github.com/ocsnap/ocsnap/internal/generate/normalise"
	"github.com/ocsnap/ocsnap/internal/testrig/testdocs"
)

func run(t *testing.T, text string, steps ...string) (string, error) {
	t.Helper()
	root, err := jsontree.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	out, err := normalise.Run(root, steps)
	return string(out), err
}

func TestRealDocuments(t *testing.T) {
	for _, c := range []struct {
		from, stepsOf, want string
		equal               bool
	}{
		{"served-2.1.2", "2.1.2", "npm-2.1.2", true},
		{"npm-2.3.0-unstabilized", "2.3.0", "npm-2.3.0", true},
		{"npm-2.3.0-unstabilized", "2.2.5", "npm-2.3.0", false},
		{"npm-2.1.4-restored", "2.1.4", "npm-2.1.4-restored", true},
		{"npm-2.1.4-restored", "2.3.0-beta.1", "npm-2.1.4-restored", false},
	} {
		got, err := run(t, string(testdocs.Read(t, c.from)), normalise.StepsFor(c.stepsOf)...)
		if equal := bytes.Equal([]byte(got), testdocs.Read(t, c.want)); err != nil || equal != c.equal {
			t.Errorf("%s with the steps of %s equals %s: %v, %v; want %v", c.from, c.stepsOf, c.want, equal, err, c.equal)
		}
	}
}

// document spells a reference as @Name@.
func document(schemas string) string {
	parts := strings.Split(schemas, "@")
	for i := 1; i < len(parts); i += 2 {
		parts[i] = `{"$ref":"#/components/schemas/` + parts[i] + `"}`
	}
	return `{"components":{"schemas":{` + strings.Join(parts, "") + `}}}`
}

func named(family, shape string) string {
	return fmt.Sprintf("%s%.6x", family, sha256.Sum256([]byte(shape)))
}

func TestSteps(t *testing.T) {
	inner := named("Union_", `{"a":1,"b":2}`)
	outer := named("Union_", `{"items":{"a":1,"b":2}}`)
	encoded := named("XEncoded_", `{"a":1}`)
	for name, c := range map[string]struct{ step, in, want, err string }{
		"anonymous components are named by shape, and equal ones merge": {
			step: normalise.NameAnonymous,
			in:   `"Union_":{"b":2,"a":1},"Union_1":{"items":@Union_2@},"Union_2":{"a":1,"b":2},"User":@Union_1@`,
			want: `"` + inner + `":{"b":2,"a":1},"` + outer + `":{"items":@` + inner + `@},"User":@` + outer + `@`,
		},
		"a counted name without its bare sibling stays": {
			step: normalise.NameAnonymous, in: `"Union_1":{},"XEncoded_1":{}`, want: `"Union_1":{},"XEncoded_1":{}`,
		},
		"an encoded name takes its bare sibling along": {
			step: normalise.NameAnonymousAndEncoded,
			in:   `"XEncoded":{"a":1},"XEncoded_3":{"a":1},"YEncoded":@XEncoded@`,
			want: `"` + encoded + `":{"a":1},"YEncoded":@` + encoded + `@`,
		},
		"recursion has no shape": {
			step: normalise.NameAnonymous, in: `"Union_":{"items":@Union_1@},"Union_1":{"items":@Union_@}`, err: "is recursive",
		},
		"a new name may not replace a component": {
			step: normalise.NameAnonymous, in: `"Union_":{"a":1,"b":2},"` + inner + `":{}`, err: "would both be named",
		},
		"member order does not keep a duplicate apart, item order does": {
			step: normalise.FoldDuplicates,
			in:   `"A":{"x":[1,2],"y":1},"A_1":{"y":1,"x":[1,2]},"A_2":{"x":[2,1],"y":1},"B":@A_1@`,
			want: `"A":{"x":[1,2],"y":1},"A_2":{"x":[2,1],"y":1},"B":@A@`,
		},
		"duplicates that refer to each other fold together": {
			step: normalise.FoldDuplicates,
			in:   `"A":{"n":@B@},"B":{"n":@A@},"A_1":{"n":@B_1@},"B_1":{"n":@A_1@},"A_1_1":{"n":@B_1@},"C":@A_1_1@`,
			want: `"A":{"n":@B@},"B":{"n":@A@},"C":@A@`,
		},
		"a copy that differs keeps its referrers apart": {
			step: normalise.FoldDuplicates,
			in:   `"A":{"n":@B@},"A_1":{"n":@B_1@},"B":{"x":1},"B_1":{"x":2}`,
			want: `"A":{"n":@B@},"A_1":{"n":@B_1@},"B":{"x":1},"B_1":{"x":2}`,
		},
		"capitals sort first": {step: normalise.SortComponents, in: `"a":{},"B.c":{},"B":{}`, want: `"B":{},"B.c":{},"a":{}`},
		"unknown step":        {step: "tidy", err: `unknown step "tidy"`},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := run(t, document(c.in), c.step)
			switch {
			case c.err != "":
				if err == nil || !strings.Contains(err.Error(), c.err) {
					t.Errorf("got error %v, want %q", err, c.err)
				}
			case err != nil:
				t.Error(err)
			case got != document(c.want):
				t.Errorf("got  %s\nwant %s", got, document(c.want))
			}
		})
	}
}

func TestStepsTakeADocumentWithoutComponents(t *testing.T) {
	if got, err := run(t, `{"components":[]}`, normalise.Steps()...); err != nil || got != "{\n  \"components\": []\n}\n" {
		t.Errorf("got %q, %v", got, err)
	}
}

// The file is Prettier 3.6.2's own output for shapes that no release has yet.
func TestFormatAgreesWithPrettier(t *testing.T) {
	want, err := os.ReadFile("testdata/prettier.json")
	if err != nil {
		t.Fatal(err)
	}
	got, err := run(t, string(want), normalise.Format)
	if diff := cmp.Diff(string(want), got); err != nil || diff != "" {
		t.Errorf("%v (-prettier +ours):\n%s", err, diff)
	}
}
