package curation

import (
	"slices"
	"strings"
	"testing"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/project"
	"github.com/ocsnap/ocsnap/internal/testrig/testdocs"
)

func release(t testing.TB, name string) *contract.Document {
	return must(contract.Parse(name, testdocs.Read(t, name)))
}

func refresh(t *testing.T, f *File, old, new *contract.Document) (*Refresh, *File) {
	t.Helper()
	r, data, err := f.Refresh(t.Context(), old, new)
	if err != nil {
		t.Fatal(err)
	}
	next := must(Parse(project.Curation, data))
	equal(t, "pins after the refresh", subjects(next.CheckPins(new)), nil)
	equal(t, "rows after the refresh", next.CheckRows(new), r.Open)
	return r, next
}

func TestIdentityRowsRetireAt230(t *testing.T) {
	old, new := release(t, "npm-2.1.4-restored"), release(t, "npm-2.3.0-restored")
	f := must(New(old))
	f.Checks = []string{CheckIdentities}
	malformed := f.CheckRows(old)
	equal(t, "malformed ids", len(malformed), 10)
	for _, finding := range malformed {
		put(&f.OperationIdentities, IdentityRow{finding.Subject, strings.TrimPrefix(finding.Subject, "server."), "It leaks its group."})
	}
	equal(t, "with rows", subjects(f.CheckRows(old)), nil)
	commented := strings.Replace(string(must(f.Bytes())), `"persistentPty.connect",`, `"persistentPty.connect", // ours`, 2)

	r, next := refresh(t, must(Parse(project.Curation, []byte(commented))), old, new)
	equal(t, "stale rows", len(r.Stale), 11)
	equal(t, "removed operation", r.Stale[0].Item, "row:selected/experimental.voice.instructions")
	for _, row := range r.Stale[1:] {
		if !strings.Contains(row.Message, "upstream has repaired the id") {
			t.Error(row.Message)
		}
	}
	equal(t, "open", subjects(r.Open), nil)
	equal(t, "pending", len(r.Pending), 22)
	equal(t, "renamed", len(r.Renamed), 12)
	// The id lives on at another route, so its row stays with it.
	if state, _ := next.state("experimental.generate.text"); state != Selected || !slices.Contains(r.Pending, "experimental.generate.textLegacy") {
		t.Errorf("generate.text is %s; pending: %v", state, r.Pending)
	}
	i := slices.IndexFunc(r.Pins, func(p MovedPin) bool { return p.Was == "persistentPty.connect" })
	if i < 0 || r.Pins[i].Item != "pin:experimental.persistentPty.connect" || !strings.Contains(strings.Join(r.Pins[i].Changes, "\n"), "persistentPty.connect") {
		t.Errorf("moved pins: %+v", r.Pins)
	}
	equal(t, "comments", strings.Count(string(must(next.Bytes())), `"experimental.persistentPty.connect", // ours`), 2)
}

func TestANewWebSocketArrivesPendingAndPinned(t *testing.T) {
	old, new := release(t, "npm-2.1.2-restored"), release(t, "npm-2.1.4-restored")
	r, next := refresh(t, must(New(old)), old, new)
	equal(t, "new pins", r.NewPins, []string{"experimental.mcp.client"})
	equal(t, "pending", next.States(new)[Pending], r.Pending)
	equal(t, "counts", []int{len(r.Pending), len(r.Pins), len(r.Stale)}, []int{5, 0, 0})
	again, last := refresh(t, next, new, new)
	equal(t, "pending again", again.Pending, []string{})
	equal(t, "file", must(last.Bytes()), must(next.Bytes()))
}

func TestAMovedPinSaysWhatMoved(t *testing.T) {
	for want, replacements := range map[string][]string{
		"wire breaking":                       {`"code":{"type":"string"}`, `"code":{"type":"number"}`},
		`description: "upgraded" became "up"`: {"upgraded", "up"},
	} {
		r, _ := refresh(t, complete(), shopWith(), shopWith(append(replacements, "/stock", "/stocks")...))
		if len(r.Pins) != 1 || len(r.Pins[0].Changes) != 1 || !strings.Contains(r.Pins[0].Changes[0], want) {
			t.Errorf("got %+v, want one change with %q", r.Pins, want)
		}
	}
}

func TestAComponentPin(t *testing.T) {
	r, next := refresh(t, complete(), shopWith(), shopWith("Cart", "Basket"))
	equal(t, "renamed", r.Renamed, []Rename{{"Cart", "Basket"}})
	equal(t, "subject", next.Pins[1].Component, "Basket")
	equal(t, "to acknowledge", len(r.Pins)+len(r.Stale), 0)

	r, _ = refresh(t, complete(), shopWith(), shopWith(`"Item":{"type":"string"}`, `"Item":{"type":"boolean"}`, `"code"`, `"status"`))
	if changes := strings.Join(r.Pins[1].Changes, "\n"); r.Pins[1].Subject != "Cart" || !strings.Contains(changes, "boolean") || strings.Contains(changes, "code") {
		t.Errorf("got %+v", r.Pins[1])
	}
}

func TestWhatCannotBeMendedBeforeApplyIsOpen(t *testing.T) {
	r, _ := refresh(t, complete(), shopWith(), shopWith(`"post":{`, `"put":{"operationId":"cart.fill","responses":{"204":{"description":"d"}}},"post":{`))
	equal(t, "open", subjects(r.Open), []string{"target cart.fill"})
}

// This is what offline verify spends on a project's curation.
func BenchmarkCheck(b *testing.B) {
	doc := release(b, "npm-2.1.2-restored")
	data := must(Initial(doc))
	for b.Loop() {
		f := must(Parse(project.Curation, data))
		if len(f.CheckPins(doc))+len(f.CheckRows(doc)) > 0 {
			b.Fatal("the initial curation does not hold")
		}
	}
}
