package curation

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/project"
)

// shop has one fault for each check.
const shop = `{"openapi":"3.1.0","info":{"title":"t","version":"1"},"paths":{
"/carts/{id}":{"parameters":[{"name":"id","in":"path","required":true}],
	"get":{"operationId":"cart.get","parameters":[{"name":"ID","in":"query"}],"responses":{"200":{"description":"d","content":{"application/json":{"schema":{"$ref":"#/components/schemas/Cart"}}}}}},
	"post":{"operationId":"cart.pay","responses":{"402":{"description":"d"}}}},
"/stock":{"get":{"operationId":"server.shop.stock.list","responses":{"204":{"description":"d"}}}},
"/feed":{"get":{"operationId":"feed.connect","x-websocket":true,"responses":{"101":{"description":"upgraded"},
	"404":{"description":"d","content":{"application/json":{"schema":{"$ref":"#/components/schemas/Problem"}}}}}}}},
"components":{"schemas":{
	"Cart":{"properties":{"a":{"$ref":"#/components/schemas/Item"},"b":{"$ref":"#/components/schemas/Item_1"},"c":{"$ref":"#/components/schemas/Item_2"},
		"size":{"$ref":"#/components/schemas/Size"},"pay":{"$ref":"#/components/schemas/Pay"}}},
	"Item":{"type":"string"},"Item_1":{"type":"string"},"Item_2":{"type":"number"},"Size":{"enum":["x-l","x_l","*"]},
	"Pay":{"anyOf":[{"required":["k"],"properties":{"k":{"const":"a"}}},{"required":["k"],"properties":{"k":{"const":"b"}}},{"type":"object"}]},
	"Problem":{"type":"object","properties":{"code":{"type":"string"}}}}}}`

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// shopWith returns shop after pairs of replacements.
func shopWith(replacements ...string) *contract.Document {
	return must(contract.Parse("shop.json", []byte(strings.NewReplacer(replacements...).Replace(shop))))
}

func edited(f *File, doc *contract.Document, change func(*Editor) error) *File {
	_, data, err := f.Edit(doc, change)
	return must(Parse(project.Curation, must(data, err)))
}

func subjects(findings []Finding) []string {
	var all []string
	for _, f := range findings {
		all = append(all, f.Check+" "+f.Subject)
	}
	return all
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// complete has a row of every kind, and holds with every check on.
func complete() *File {
	return edited(must(New(shopWith())), shopWith(), func(ed *Editor) error {
		return errors.Join(
			ed.SetChecks([]string{"all"}, true),
			ed.SetTarget([]string{"cart.*", "feed.connect"}),
			ed.SetIdentity("server.shop.stock.list", "stock.list", "r"),
			ed.SetState([]string{"GET /stock"}, Declined, "r", false),
			ed.Bind("cart", "id", "r"),
			ed.NameOperation("cart.pay", "PayAsync", "r"),
			ed.NameParameter("cart.get", "id", "cartId", "r"),
			ed.NameSchema("Item_2", "Quantity", "r"),
			ed.NameMember("Size", "*", "Any", "r"),
			ed.NameMember("/components/schemas/Size", "x_l", "ExtraLong", "r"),
			ed.Excuse("cart.pay", "no-success-response", "r"),
			ed.Excuse("Pay", "union-untagged-arm", "r"),
			ed.AddPin("Cart", false, ""),
		)
	})
}

func TestAMissingRowFailsOnlyUnderItsCheck(t *testing.T) {
	doc := shopWith()
	f := edited(must(New(doc)), doc, func(ed *Editor) error { return ed.SetState([]string{"feed.*"}, Pending, "", false) })
	equal(t, "with no check on", subjects(append(f.CheckRows(doc), f.CheckPins(doc)...)), nil)
	for check, want := range map[string][]string{
		CheckTarget:     {"target feed.connect"},
		CheckIdentities: {"identities server.shop.stock.list"},
		CheckNames:      {"names cart.pay", "names Size/*", "names cart.get/id", "names Size/x_l"},
		CheckDuplicates: {"duplicates Item_2"},
		CheckUnions:     {"unions Pay"},
		CheckDefects:    {"defects cart.pay"},
	} {
		f.Checks = []string{check}
		equal(t, check, subjects(f.CheckRows(doc)), want)
	}
	equal(t, "with every row", subjects(complete().CheckRows(doc)), nil)
}

func TestMechanicalNamesCollide(t *testing.T) {
	doc := shopWith("server.shop.stock.list", "cart.cart.get", "Item_2", "item")
	f := must(New(doc))
	f.Checks = []string{CheckNames}
	got := strings.Join(subjects(f.CheckRows(doc)), ",")
	if !strings.Contains(got, "names cart.get,") || !strings.Contains(got, "names item") {
		t.Errorf("got %s", got)
	}
}

func TestEachKindOfRowRetires(t *testing.T) {
	for want, replacements := range map[string][]string{
		"row:selected/cart.get row:parameterNames/cart.get/id":                                 {`"get":{"operationId":"cart.get"`, `"put":{"operationId":"cart.update"`},
		"row:transportOwned/feed.connect":                                                      {`"x-websocket":true,`, ""},
		"row:selected/cart.pay":                                                                {`"cart.pay",`, `"cart.pay","x-websocket":true,`},
		"row:operationIdentities/server.shop.stock.list":                                       {"server.shop.stock.list", "stock.list"},
		"row:operationNames/cart.pay":                                                          {`"cart.pay","responses"`, `"cart.create","responses"`},
		"row:boundHandles/cart row:parameterNames/cart.get/id":                                 {"{id}", "{key}", `"name":"id"`, `"name":"key"`},
		"row:schemaNames/Item_2":                                                               {`"Item_2":{"type":"number"}`, `"Item_2":{"type":"string"}`},
		"row:enumMemberNames/Size/*":                                                           {`,"*"`, ""},
		"row:knownDefects/cart.pay/no-success-response":                                        {`"402"`, `"202"`},
		"row:pins/feed.connect row:targetSurface/feed.connect row:transportOwned/feed.connect": {`"/feed":{"get"`, `"/feed":{"x-gone"`},
	} {
		f := complete()
		if strings.Contains(want, "operationNames") {
			f.OperationNames[0].Name = "CreateAsync"
			want = "row:operationNames/cart.create"
		}
		doc := shopWith(replacements...)
		if len(f.CheckRows(doc)) == 0 {
			t.Errorf("%s: the rows hold", want)
		}
		r, data, err := f.Refresh(t.Context(), shopWith(), doc)
		if err != nil {
			t.Fatal(err)
		}
		var items []string
		for _, row := range r.Stale {
			items = append(items, row.Item)
		}
		equal(t, "stale rows", strings.Join(items, " "), want)
		next := must(Parse(project.Curation, data))
		next.Checks = nil
		equal(t, want+", once carried", subjects(append(next.CheckRows(doc), next.CheckPins(doc)...)), nil)
	}
}

func TestPinsFail(t *testing.T) {
	f, doc := complete(), shopWith()
	equal(t, "nested change", subjects(f.CheckPins(shopWith(`"code"`, `"status"`))), []string{"pins feed.connect"})
	equal(t, "gone", subjects(f.CheckPins(shopWith("Cart", "Basket"))), []string{"pins Cart"})
	f.Pins[0].Fingerprint = strings.Replace(f.Pins[0].Fingerprint, "v1", "v2", 1)
	if found := f.CheckPins(doc); len(found) != 1 || !strings.Contains(found[0].Message, "upgrade ocsnap") {
		t.Errorf("a later version: %v", found)
	}
	f.Pins, f.TransportOwned = nil, nil
	equal(t, "no pin and no row", subjects(f.CheckPins(doc)), []string{"pins feed.connect"})
}

func TestEditsThatAreRefused(t *testing.T) {
	for want, change := range map[string]func(*Editor) error{
		`did you mean "cart.get"?`: func(ed *Editor) error { return ed.SetState([]string{"cart.gte"}, Selected, "", false) },
		"WebSocket operation":      func(ed *Editor) error { return ed.SetState([]string{"feed.connect"}, Selected, "", false) },
		"plain HTTP":               func(ed *Editor) error { return ed.SetState([]string{"cart.get"}, TransportOwned, "r", false) },
		"the id is well formed":    func(ed *Editor) error { return ed.SetIdentity("cart.get", "cart.read", "r") },
		"itself malformed":         func(ed *Editor) error { return ed.SetIdentity("GET /stock", "stock", "r") },
		"collide as cart.pay":      func(ed *Editor) error { return ed.SetIdentity("GET /stock", "cart.pay", "r") },
		"collide as GetAsync":      func(ed *Editor) error { return ed.NameOperation("cart.pay", "GetAsync", "r") },
		`must end in "Async"`:      func(ed *Editor) error { return ed.NameOperation("cart.pay", "Pay", "r") },
		"matches 2 operations":     func(ed *Editor) error { return ed.NameOperation("cart.*", "PayAsync", "r") },
		"no identifier":            func(ed *Editor) error { return ed.NameParameter("cart.get", "id", "1st", "r") },
		"folds into Item":          func(ed *Editor) error { return ed.NameSchema("Item_1", "Other", "r") },
		"naming grammar gives":     func(ed *Editor) error { return ed.NameSchema("Cart", "Cart", "r") },
		"no enum value":            func(ed *Editor) error { return ed.NameMember("Size", "s", "Small", "r") },
		"has no defect":            func(ed *Editor) error { return ed.Excuse("cart.get", "repeated-parameter", "r") },
		"has no row":               func(ed *Editor) error { return ed.Remove("declined/cart.get") },
		"needs its pin":            func(ed *Editor) error { return ed.RemovePin("feed.connect") },
		`did you mean "names"?`:    func(ed *Editor) error { return ed.SetChecks([]string{"nmaes"}, true) },
	} {
		if _, _, err := complete().Edit(shopWith(), change); !badinput.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want bad input with %q", err, want)
		}
	}
}

func TestAddingAPinAgainDoesNotMoveIt(t *testing.T) {
	changed := shopWith(`"code"`, `"status"`)
	f := edited(complete(), changed, func(ed *Editor) error { return ed.AddPin("feed.connect", false, "again") })
	equal(t, "findings", subjects(f.CheckPins(changed)), []string{"pins feed.connect"})
}

func TestFilesThatAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"{\"selected\":[\"a.b\"],\n\"declined\":[{\"operationId\":\"a.b\",\"reason\":\"r\"}]}": "curation.json:1: a.b has a second row here; the first is on line 2",
		`{"declined":[{"operationId":"a.b"}]}`:                                                 `needs the key "reason"`,
		`{"pins":[{"fingerprint":"v1:0","reason":"r"}]}`:                                       `either "operationId" or "component"`,
		`{"checks":["union"]}`:                                                                 `did you mean "unions"?`,
		`{"operationNames":[{"operationId":"a.b","name":"B","reason":"r"}]}`:                   `must end in "Async"`,
	} {
		if _, err := Parse(project.Curation, []byte(text)); !badinput.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want bad input with %q", text, err, want)
		}
	}
}

func TestTheSchemaKnowsEveryCheck(t *testing.T) {
	if _, err := Parse(project.Curation, []byte(`{"checks":["`+strings.Join(Checks, `","`)+`"]}`)); err != nil {
		t.Error(err)
	}
}

func TestReportUsesTheRows(t *testing.T) {
	f, suffix := complete(), ""
	f.NameSuffix = &suffix
	r := must(f.Report(shopWith(), Filter{States: []string{"selected", "declined"}}, nil))
	var got []string
	for _, e := range r.Operations {
		got = append(got, e.Identity+" "+e.Name)
	}
	equal(t, "names", got, []string{"cart.get Get", "cart.pay PayAsync", "stock.list ListStocks"})
	equal(t, "parameter", r.Operations[0].Parameters[1].Name, "cartId")
	equal(t, "counts", r.Counts, Counts{Total: 4, Selected: 2, TransportOwned: 1, Declined: 1})
	equal(t, "target", r.Target, Target{Size: 3, Left: []string{}})
}

func TestOperationsWithOneIDGoByTheirRoutes(t *testing.T) {
	equal(t, "selected", must(New(shopWith("cart.pay", "cart.get"))).Selected, []string{"GET /carts/{id}", "POST /carts/{id}", "server.shop.stock.list"})
}

func TestFilesSatisfyTheSchema(t *testing.T) {
	schema := must(jsonschema.NewCompiler().Compile("../../../schemas/curation.schema.json"))
	for _, f := range []*File{must(New(shopWith())), complete()} {
		if err := schema.Validate(must(jsonschema.UnmarshalJSON(bytes.NewReader(must(f.Bytes()))))); err != nil {
			t.Error(err)
		}
	}
	if schema.Validate(must(jsonschema.UnmarshalJSON(strings.NewReader(`{"declined":[{"operationId":"a.b"}]}`)))) == nil {
		t.Error("the schema takes a row without a reason")
	}
}
