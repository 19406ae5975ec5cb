package fingerprints_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/fingerprints"
	"github.com/ocsnap/ocsnap/internal/document/jsontree"
	"github.com/ocsnap/ocsnap/internal/testrig/testdocs"
	"github.com/ocsnap/ocsnap/internal/testrig/testenv"
)

type failer interface{ Fatal(...any) }

func parse(t failer, text string) *contract.Document {
	doc, err := contract.Parse("doc.json", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

func subtree(t failer, doc *contract.Document, op contract.Operation) fingerprints.Subtree {
	s, err := fingerprints.Operation(doc, op)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func first(t failer, text string) string {
	doc := parse(t, text)
	return subtree(t, doc, doc.Operations()[0]).Fingerprint()
}

func document(schemas string) string {
	return `{"openapi":"3.1.0","info":{"title":"t","version":"1"},"paths":{"/a":{"get":{"operationId":"a.get",
	"responses":{"404":{"description":"d","content":{"application/json":{"schema":{"$ref":"#/components/schemas/S0"}}}}}}}},
	"components":{"schemas":{` + schemas + `}}}`
}

func ref(i int) string { return fmt.Sprintf(`{"$ref":"#/components/schemas/S%d"}`, i) }

// A graph is components S0, S1, … that refer to each other, in cycles too.
type graph []vertex

type vertex struct {
	pattern, extension string
	edges              []int
}

func drawGraph(t *rapid.T) graph {
	g := make(graph, rapid.IntRange(1, 7).Draw(t, "size"))
	few := rapid.SampledFrom([]string{"a", "b"})
	for i := range g {
		g[i] = vertex{few.Draw(t, "pattern"), few.Draw(t, "extension"), rapid.SliceOfN(rapid.IntRange(0, len(g)-1), 0, 3).Draw(t, "edges")}
	}
	return g
}

func (g graph) String() string {
	var schemas []string
	for i, v := range g {
		var properties []string
		for j, to := range v.edges {
			properties = append(properties, fmt.Sprintf(`"p%d":%s`, j, ref(to)))
		}
		schemas = append(schemas, fmt.Sprintf(`"S%d":{"pattern":%q,"x-note":%q,"properties":{%s}}`, i, v.pattern, v.extension, strings.Join(properties, ",")))
	}
	return document(strings.Join(schemas, ","))
}

// unfoldsAlike reports whether following references from a and b for ever
// would give the same tree.
func unfoldsAlike(g, h graph, a, b int, seen map[[2]int]bool) bool {
	if seen[[2]int{a, b}] {
		return true
	}
	seen[[2]int{a, b}] = true
	return g[a].pattern == h[b].pattern && g[a].extension == h[b].extension &&
		slices.EqualFunc(g[a].edges, h[b].edges, func(a, b int) bool { return unfoldsAlike(g, h, a, b, seen) })
}

func TestMovesForAnyChangeThatIsReached(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g := drawGraph(t)
		h := slices.Clone(g)
		v := &h[rapid.IntRange(0, len(h)-1).Draw(t, "vertex")]
		retargeted := false
		switch kind := rapid.IntRange(0, 2).Draw(t, "kind"); {
		case kind == 0 && len(v.edges) > 0:
			v.edges, retargeted = slices.Clone(v.edges), true
			v.edges[rapid.IntRange(0, len(v.edges)-1).Draw(t, "edge")] = rapid.IntRange(0, len(h)-1).Draw(t, "to")
		case kind == 1:
			v.pattern += "+"
		default:
			v.extension += "+"
		}
		alike, moved := unfoldsAlike(g, h, 0, 0, map[[2]int]bool{}), first(t, g.String()) != first(t, h.String())
		if !alike && !moved {
			t.Fatal("the subtree changed and the fingerprint did not")
		}
		if alike && moved && !retargeted {
			t.Fatal("the fingerprint moved for a component that the operation does not reach")
		}
	})
}

func TestStaysForKeyOrderAndComponentNames(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := drawGraph(t).String()
		names := rapid.Permutation([]string{"Z", "A_1", "S1", "S0", "b.c", "é", "M"}).Draw(t, "names")
		renamed := regexp.MustCompile(`S\d`).ReplaceAllStringFunc(text, func(name string) string { return names[name[1]-'0'] })
		tree, err := jsontree.Parse([]byte(renamed))
		if err != nil {
			t.Fatal(err)
		}
		tree.Walk(func(v *jsontree.Value) {
			if len(v.Members) > 1 {
				v.Members = rapid.Permutation(v.Members).Draw(t, "order")
			}
		})
		if first(t, text) != first(t, string(tree.Append(nil))) {
			t.Fatal("the fingerprint moved")
		}
	})
}

func TestEveryValueUnderARealOperationCounts(t *testing.T) {
	data := testdocs.Read(t, "npm-2.1.2-restored")
	doc := parse(t, string(data))
	op, _ := doc.Find("GET", "/api/pty/{}/connect")
	pinned := subtree(t, doc, op)
	tree, err := jsontree.Parse(data)
	if err != nil {
		t.Fatal(err)
	}
	// Only what the operation reaches is kept, so that each round is quick.
	tree.Get("paths").Members = []jsontree.Member{{Key: op.Path, Value: tree.Get("paths").Get(op.Path)}}
	schemas := tree.At("/components/schemas")
	schemas.Members = slices.DeleteFunc(schemas.Members, func(m jsontree.Member) bool { return !pinned.Contains("/components/schemas/" + m.Key) })
	if first(t, string(tree.Append(nil))) != pinned.Fingerprint() {
		t.Fatal("the fingerprint depends on something outside its subtree")
	}
	edits := 0
	edit := func(v *jsontree.Value) {
		was := v.Text
		defer func() { v.Text = was }()
		v.Text = map[string]string{"true": "false", "false": "true"}[was]
		if v.Kind == jsontree.String {
			v.Text = was + "x"
		}
		edited, err := contract.Parse("doc.json", tree.Append(nil))
		if v.Text == "" || err != nil {
			return // no scalar, or no longer a document
		}
		if edits++; subtree(t, edited, edited.Operations()[0]).Fingerprint() == pinned.Fingerprint() {
			t.Errorf("no move for %q at line %d", was, v.Place.Line)
		}
	}
	tree.Get("paths").Walk(edit)
	schemas.Walk(edit)
	if edits < 40 {
		t.Errorf("only %d edits were tried", edits)
	}
}

func TestWhatAnOperationInheritsCounts(t *testing.T) {
	text := `{"openapi":"3.1.0","info":{"title":"t","version":"1"},"security":[{"key":[]}],"servers":[{"url":"/v1"}],
	"paths":{"/a":{"parameters":[{"name":"q","in":"query"}],"get":{"responses":{"200":{"description":"d","content":{"application/json":
	{"schema":{"discriminator":{"propertyName":"k","mapping":{"a":"Arm"}}}}}}}},"put":{"summary":"sibling"}}},
	"components":{"schemas":{"Arm":{"title":"arm"}},"securitySchemes":{"key":{"type":"http","scheme":"basic"},"unused":{"type":"http","scheme":"digest"}}}}`
	for edit, moves := range map[[2]string]bool{
		{`"q"`, `"r"`}: true, {"/v1", "/v2"}: true, {"basic", "bearer"}: true, {`{"key":[]}`, ""}: true, {`"/a"`, `"/b"`}: true, {`"arm"`, `"leg"`}: true,
		{"sibling", "other"}: false, {"digest", "bearer"}: false, {`"Arm"`, `"Limb"`}: false, {`"version":"1"`, `"version":"2"`}: false,
	} {
		if moved := first(t, strings.ReplaceAll(text, edit[0], edit[1])) != first(t, text); moved != moves {
			t.Errorf("%s to %s: moved is %v", edit[0], edit[1], moved)
		}
	}
}

func TestUpstreamsFoldingOfDuplicatesMovesNothing(t *testing.T) {
	before := parse(t, string(testdocs.Read(t, "npm-2.3.0-unstabilized")))
	after := parse(t, string(testdocs.Read(t, "npm-2.3.0")))
	for _, op := range before.Operations() {
		twin, _ := after.Find(op.Method, op.Path)
		if subtree(t, before, op).Fingerprint() != subtree(t, after, twin).Fingerprint() {
			t.Errorf("%s moved", op.ID)
		}
	}
}

func TestSharingAndCyclesDoNotBlowUp(t *testing.T) {
	diamonds, dense := make(graph, 80), make(graph, 30)
	for i := range len(diamonds) - 1 {
		diamonds[i].edges = []int{i + 1, i + 1}
	}
	for i := range len(dense) * len(dense) {
		dense[i/len(dense)].edges = append(dense[i/len(dense)].edges, i%len(dense))
	}
	for _, g := range []graph{diamonds, dense} {
		doc := parse(t, g.String())
		if form := subtree(t, doc, doc.Operations()[0]).Form(); len(form) > len(g.String()) {
			t.Errorf("a form of %d bytes", len(form))
		}
	}
}

func TestComponent(t *testing.T) {
	doc := parse(t, document(`"S0":{"items":`+ref(0)+`,"minimum":1.0},"S1":true`))
	for name, want := range map[string]string{
		"S0": `{"subject":0,"targets":[{"items":{"$ref":0},"minimum":1}]}`,
		"S1": `{"subject":0,"targets":[true]}`,
	} {
		if s, err := fingerprints.Component(doc, doc.At("/components/schemas/"+name)); err != nil || s.Form() != want {
			t.Errorf("%s: %s, %v", name, s.Form(), err)
		}
	}
	if _, err := fingerprints.Component(doc, doc.At("/components/schemas/S2")); err == nil {
		t.Error("a missing component has a fingerprint")
	}
}

// The manual's script shares no code with the package, and so also keeps v1 as it is.
func TestTheManualRecomputesIt(t *testing.T) {
	node := testenv.Program(t, "node")
	manual, err := os.ReadFile("../docs/fingerprints.md")
	if err != nil {
		t.Fatal(err)
	}
	_, script, _ := strings.Cut(string(manual), "```js")
	script, _, _ = strings.Cut(script, "```")
	real := string(testdocs.Read(t, "npm-2.1.2-restored"))
	cyclic := graph{{edges: []int{1, 2, 3}}, {edges: []int{2, 0}}, {edges: []int{1, 2}}, {pattern: "é", edges: []int{4, 5}}, {}, {}}.String()
	for path, text := range map[string]string{"/api/pty/{ptyID}/connect": real, "/api/event": real, "/a": cyclic} {
		dir := t.TempDir()
		for name, content := range map[string]string{"fingerprint.mjs": script, "doc.json": text} {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		out, err := exec.CommandContext(t.Context(), node, filepath.Join(dir, "fingerprint.mjs"), filepath.Join(dir, "doc.json"), "GET", path).CombinedOutput()
		doc := parse(t, text)
		op, _ := doc.Find("GET", path)
		if want := subtree(t, doc, op).Fingerprint(); err != nil || strings.TrimSpace(string(out)) != want {
			t.Errorf("%s: the script gives %s (%v), want %s", path, out, err, want)
		}
	}
}

func TestPinCoversItemsAndWhatStandsBesideAPathsReference(t *testing.T) {
	fingerprint := func(parameter, item string) string {
		doc, err := contract.Parse("doc", []byte(`{openapi: "3.1.0", components: {schemas: {Item: {type: `+item+`}}},
			paths: {/a: {$ref: "#/x-path", parameters: [{in: query, name: `+parameter+`}]}},
			x-path: {get: {responses: {200: {content: {application/jsonl: {itemSchema: {$ref: "#/components/schemas/Item"}}}}}}}}`))
		if err != nil {
			t.Fatal(err)
		}
		subtree, err := fingerprints.Operation(doc, doc.Operations()[0])
		if err != nil {
			t.Fatal(err)
		}
		return subtree.Fingerprint()
	}
	pinned := fingerprint("a", "string")
	if fingerprint("b", "string") == pinned {
		t.Error("a renamed parameter moves nothing")
	}
	if fingerprint("a", "integer") == pinned {
		t.Error("a retyped item moves nothing")
	}
}
