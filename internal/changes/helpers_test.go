package changes

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/contract"
)

// tester is what testing.T and rapid.T have in common.
type tester interface {
	Helper()
	Fatalf(format string, args ...any)
}

type object = map[string]any

func encode(v any) string {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return string(data)
}

func parse(t tester, text string) *contract.Document {
	t.Helper()
	doc, err := contract.Options{Lenient: true}.Parse("test", []byte(text))
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return doc
}

// compare also checks what must hold of every report: each witness separates
// the schemas that it names, each finding keeps within its rule, and ids differ.
func compare(t tester, old, new *contract.Document) Report {
	t.Helper()
	report, err := Compare(old, new)
	if err != nil {
		t.Fatalf("%v", err)
	}
	ids := map[string]bool{}
	for _, f := range report.Findings {
		rule := catalogue[slices.IndexFunc(catalogue, func(r *Rule) bool { return r.ID == f.Rule })]
		if f.Wire.rank() > rule.Wire.rank() || f.Source.rank() > rule.Source.rank() {
			t.Fatalf("graver than its rule says: %s", encode(f))
		}
		if ids[f.ID] || f.Pointer == "" {
			t.Fatalf("a repeated id or no pointer: %s", encode(report))
		}
		ids[f.ID] = true
		if f.AllowedBy == "" {
			continue
		}
		allowed := two[bool]{allows(t, old, f.OldPointer, string(f.Witness)), allows(t, new, f.NewPointer, string(f.Witness))}
		if allowed != (two[bool]{f.AllowedBy == "old", f.AllowedBy == "new"}) {
			t.Fatalf("a false witness: %s", encode(f))
		}
	}
	return report
}

func allows(t tester, doc *contract.Document, pointer, value string) bool {
	t.Helper()
	if pointer == "" {
		t.Fatalf("no pointer for %s", value)
	}
	violations, err := doc.Validate(pointer, []byte(value))
	if err != nil {
		t.Fatalf("%v", err)
	}
	return len(violations) == 0
}

const rootPointer = "/components/schemas/Root"

// using returns a document whose one operation sends the component Root one way.
func using(dir direction, components string) string {
	const content = `"content": {"application/json": {"schema": {"$ref": "#/components/schemas/Root"}}}`
	message := `"requestBody": {` + content + `}, "responses": {"204": {"description": ""}}`
	if dir == response {
		message = `"responses": {"200": {"description": "", ` + content + `}}`
	}
	return fmt.Sprintf(`{"openapi": "3.1.0", "info": {"title": "", "version": "1"},
		"paths": {"/a": {"post": {"operationId": "a", %s}}}, "components": {"schemas": %s}}`, message, components)
}

func ref(name string) object { return object{"$ref": "#/components/schemas/" + name} }

// summarise gives each finding as "rule wire", with "source" if it breaks that,
// and "undecided" or "unproven" if it lacks a witness that it should have.
func summarise(r Report) []string {
	var lines []string
	for _, f := range r.Findings {
		words := []string{f.Rule, string(f.Wire)}
		if f.Source == Breaking {
			words = append(words, "source")
		}
		if f.Undecided {
			words = append(words, "undecided")
		} else if f.NoWitness != "" {
			words = append(words, "unproven")
		}
		lines = append(lines, strings.Join(words, " "))
	}
	slices.Sort(lines)
	return lines
}
