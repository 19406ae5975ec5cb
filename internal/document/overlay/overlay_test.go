package overlay_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/ocsnap/ocsnap/internal/document/jsontree"
	"github.com/ocsnap/ocsnap/internal/document/overlay"
	"github.com/ocsnap/ocsnap/internal/testrig/overlaytest"
)

func parse(t *testing.T, text string) *jsontree.Value {
	t.Helper()
	v, err := jsontree.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func between(old, new *jsontree.Value) *jsontree.Value {
	return overlay.New("t", "1", []overlay.Step{{Description: "d", Changes: overlay.Between(old, new)}})
}

func TestActions(t *testing.T) {
	for name, c := range map[string]struct{ old, new, want string }{
		"a scalar is set through its object":  {`{"a":{"b":1}}`, `{"a":{"b":2}}`, `$.a {"b":2};`},
		"one update serves many places":       {`{"a":{"x":{},"y":{}}}`, `{"a":{"x":{"k":1},"y":{"k":1}}}`, `$.a {"x":{"k":1},"y":{"k":1}};`},
		"only new items are appended":         {`{"a":[1]}`, `{"a":[1,2]}`, `$ {"a":[2]};`},
		"an array that loses one is replaced": {`{"a":[1,2]}`, `{"a":[2]}`, `$.a ;$ {"a":[2]};`},
		"so is an object that loses a scalar": {`{"a":{"b":1,"c":2}}`, `{"a":{"c":2}}`, `$.a ;$ {"a":{"c":2}};`},
		"an item is edited where it stands":   {`{"a":[{},{"b":{}}]}`, `{"a":[{},{"c":1}]}`, `$.a[1].b ;$.a[1] {"c":1};`},
		"names are escaped":                   {`{"/{x}'\\\n":{"200":{}}}`, `{"/{x}'\\\n":{"200":{"k":1}}}`, `$['/{x}\'\\\u000a']['200'] {"k":1};`},
	} {
		got := ""
		for _, action := range between(parse(t, c.old), parse(t, c.new)).Get("actions").Items {
			var update []byte
			if action.Get("update") != nil {
				update = action.Get("update").Append(nil)
			}
			got += fmt.Sprintf("%s %s;", action.Get("target").Text, update)
		}
		if got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

var names = []string{"a", "b", "$ref", "*/*", "200", "/p/{x}", "it's", `back\slash`, "a.b", "é"}

func random(r *rand.Rand, depth int) *jsontree.Value {
	v := jsontree.NewObject()
	switch kind := r.IntN(5); {
	case depth == 0 || kind == 0:
		return jsontree.NewString(names[r.IntN(len(names))])
	case kind == 1:
		v.Kind = jsontree.Array
		for range r.IntN(4) {
			v.Items = append(v.Items, random(r, depth-1))
		}
	default:
		for range r.IntN(4) {
			v.Set(names[r.IntN(len(names))], random(r, depth-1))
		}
	}
	return v
}

func mutate(r *rand.Rand, root *jsontree.Value) {
	var all []*jsontree.Value
	root.Walk(func(v *jsontree.Value) { all = append(all, v) })
	switch v, shrink := all[r.IntN(len(all))], r.IntN(3) == 0; {
	case shrink && v.Is(jsontree.Object):
		v.Delete(names[r.IntN(len(names))])
	case v.Is(jsontree.Object):
		v.Set(names[r.IntN(len(names))], random(r, 2))
	case v.Is(jsontree.Array) && !shrink:
		v.Items = append(v.Items, random(r, 2))
	default:
		*v = *random(r, 2)
	}
}

func TestAnotherLibraryMakesTheNewDocument(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		old := jsontree.NewObject().With("doc", jsontree.NewObject().With("x", random(r, 4)).With("y", random(r, 4)))
		new := old.Clone()
		for range 3 {
			mutate(r, new.Get("doc"))
		}
		new.Set("changed", jsontree.NewTrue())
		actions := between(old, new).Append(nil)
		if diff := overlaytest.Diff(t, old.Append(nil), actions, new.Append(nil)); diff != "" {
			t.Fatalf("%s\non %s\n%s", actions, old.Append(nil), diff)
		}
	}
}
