package inventory_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/pb33f/libopenapi"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/testrig/testdocs"
	"github.com/ocsnap/ocsnap/inventory"
)

func take(t *testing.T, data []byte) *inventory.Inventory {
	t.Helper()
	doc, err := contract.Parse("doc.json", data)
	if err != nil {
		t.Fatal(err)
	}
	inv, err := inventory.Of(doc)
	if err != nil {
		t.Fatal(err)
	}
	return inv
}

// small returns a document's inventory. In the text, @Name refers to a schema.
func small(t *testing.T, paths, schemas string) *inventory.Inventory {
	t.Helper()
	text := `{"openapi":"3.1.0","info":{"title":"t","version":"1"},"paths":{` + paths + `},"components":{"schemas":{` + schemas + `}}}`
	return take(t, regexp.MustCompile(`@(\w+)`).ReplaceAll([]byte(text), []byte(`{"$$ref":"#/components/schemas/$1"}`)))
}

func returning(schema string) string {
	return `"/a":{"get":{"operationId":"a.get","responses":{"200":{"description":"d","content":{"application/json":{"schema":` + schema + `}}}}}}`
}

func tally[T any](items []T, key func(T) string) map[string]int {
	counts := map[string]int{}
	for _, item := range items {
		counts[key(item)]++
	}
	return counts
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func only[T any](t *testing.T, items []T, wanted func(T) bool) T {
	t.Helper()
	items = slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !wanted(item) })
	if len(items) != 1 {
		t.Fatalf("want one, got %v", items)
	}
	return items[0]
}

func TestRelease230(t *testing.T) {
	inv := take(t, testdocs.Read(t, "npm-2.3.0-restored"))
	ops := inv.Operations
	equal(t, "grammar", tally(ops, func(o inventory.Operation) string { return o.Grammar }), map[string]int{"verb": 75, "get": 32, "none": 63})
	equal(t, "transports", tally(ops, func(o inventory.Operation) string { return string(o.Transport) }), map[string]int{"http": 165, "sse": 2, "websocket": 3})
	equal(t, "pagination", tally(ops, func(o inventory.Operation) string { return o.Pagination }), map[string]int{"none": 167, "cursor": 2, "position": 1})
	handoff := only(t, ops, func(o inventory.Operation) bool { return o.Envelope == inventory.SingleKey })
	equal(t, "single key", fmt.Sprint(handoff.ID, " ", handoff.EnvelopeKey, " ", handoff.Experimental), "experimental.persistentPty.handoff handoff true")
	list := only(t, ops, func(o inventory.Operation) bool { return o.ID == "session.list" })
	equal(t, "session.list", fmt.Sprintln(list.Name, list.Envelope, list.Experimental, list.ErrorTags),
		"ListSessions cursor-data false [InvalidCursorError InvalidRequestError UnauthorizedError]\n")

	equal(t, "duplicates", len(inv.Duplicates), 12)
	differing := only(t, inv.Duplicates, func(d inventory.Duplicate) bool { return !d.Folds })
	equal(t, "difference", differing.Differences[0], inventory.Difference{
		Pointer: "/components/schemas/Session.Inbox.MovePayload_1/properties/location/$ref",
		Base:    `"#/components/schemas/Location.PublicRef"`, Duplicate: `"#/components/schemas/Location.Ref"`,
	})

	prefixed := func(a inventory.Arm) bool { return a.Prefix != "" }
	events := only(t, inv.Unions, func(u inventory.Union) bool { return slices.ContainsFunc(u.Arms, prefixed) })
	equal(t, "prefix arm", only(t, events.Arms, prefixed), inventory.Arm{Schema: "V2Event.rpc", Prefix: "rpc."})
	durable := only(t, inv.Unions, func(u inventory.Union) bool { return u.Schema == "Session.Event.Durable" })
	equal(t, "hoistable", durable.Hoistable, []string{"created", "durable", "id", "location", "metadata"})
	for eventType, want := range map[string]string{
		"session.created":    "durable [experimental.session.log event.subscribe]",
		"session.text.delta": "ephemeral [event.subscribe]",
		"rpc.*":              "ephemeral [event.subscribe]",
	} {
		e := only(t, inv.Events, func(e inventory.Event) bool { return e.Type == eventType })
		equal(t, eventType, fmt.Sprint(e.Durability, " ", e.Streams), want)
	}
	equal(t, "defects", inv.Defects, []inventory.Defect{})
}

func TestIdenticalDuplicatesAreThoseUpstreamFolds(t *testing.T) {
	inv := take(t, testdocs.Read(t, "npm-2.3.0-unstabilized"))
	equal(t, "identical", tally(inv.Duplicates, func(d inventory.Duplicate) string { return fmt.Sprint(d.Identical) }), map[string]int{"true": 14, "false": 12})
}

func TestOtherRealDocuments(t *testing.T) {
	kinds := func(d inventory.Defect) string { return d.Kind }
	served := take(t, testdocs.Read(t, "served-2.2.5"))
	equal(t, "served defects", tally(served.Defects, kinds), map[string]int{"undescribed-stream": 2})
	equal(t, "served events", len(served.Events), 0)
	v1 := take(t, testdocs.Read(t, "served-1.18.29"))
	get := only(t, v1.Operations, func(o inventory.Operation) bool { return o.ID == "session.get" })
	if !slices.Contains(get.ErrorTags, "NotFoundError") {
		t.Errorf("1.x error tags: %v", get.ErrorTags)
	}
	only(t, v1.Operations, func(o inventory.Operation) bool { return o.Pagination == "has-more" })
}

func TestEnvelopes(t *testing.T) {
	for schema, want := range map[string]inventory.Envelope{
		`{"properties":{"data":{}}}`: inventory.Data,
		`@Page`:                      inventory.CursorData,
		`{"properties":{"location":{},"data":{}}}`: inventory.DataLocation,
		`{"properties":{"data":{},"hasMore":{}}}`:  inventory.DataHasMore,
		`{"properties":{"k":{}},"required":["k"]}`: inventory.SingleKey,
		`@One`:                                  inventory.Bare,
		`{"properties":{"data":{},"other":{}}}`: inventory.Bare,
		`true`:                                  inventory.Bare,
	} {
		inv := small(t, returning(schema), `"Page":{"properties":{"data":{},"cursor":{}}},"One":{"properties":{"k":{}}}`)
		equal(t, schema, inv.Operations[0].Envelope, want)
	}
}

func TestOperationDefects(t *testing.T) {
	const ok, q = `"responses":{"204":{"description":"d"}}`, `{"name":"q","in":"query"}`
	const id = `"parameters":[{"name":"id","in":"path","required":true}],`
	for paths, want := range map[string]string{
		`"/a":{"get":{` + ok + `}}`: "missing-operation-id",
		`"/a":{"get":{"operationId":"a.b",` + ok + `},"put":{"operationId":"a.b",` + ok + `}}`:                       "repeated-operation-id",
		`"/a":{"get":{"operationId":"a.b","parameters":[` + q + `,` + q + `],` + ok + `}}`:                           "repeated-parameter",
		`"/a":{"parameters":[` + q + `],"get":{"operationId":"a.b","parameters":[` + q + `],` + ok + `}}`:            "",
		`"/a":{"get":{"operationId":"a.b","parameters":[` + q + `,{"name":"q","in":"header"}],` + ok + `}}`:          "",
		`"/a":{` + id + `"get":{"operationId":"a.b",` + ok + `}}`:                                                    "unused-path-parameter",
		`"/{id}":{` + id + `"get":{"operationId":"a.b",` + ok + `}},"/{x}":{"get":{"operationId":"a.c",` + ok + `}}`: "repeated-route undeclared-path-parameter",
		`"/a":{"get":{"operationId":"a.b","responses":{"404":{"description":"d"}}}}`:                                 "no-success-response",
		returning(`{"properties":{"k":{}}}`):                                                                         "optional-single-key",
	} {
		equal(t, paths, defectKinds(small(t, paths, "")), want)
	}
}

func defectKinds(inv *inventory.Inventory) string {
	var kinds []string
	for _, d := range inv.Defects {
		kinds = append(kinds, d.Kind)
	}
	return strings.Join(kinds, " ")
}

func tagged(tag, more string) string {
	return `{"required":["type","state"],"properties":{"type":` + tag + more + `}}`
}

func TestUnionDefects(t *testing.T) {
	prefix := func(p string) string { return tagged(`{"type":"string","pattern":"^`+p+`[\\s\\S]*?$"}`, "") }
	schemas := `"A":` + tagged(`{"const":"a.x"}`, `,"state":{"const":"on"}`) + `,"A2":` + tagged(`{"enum":["a.x"]}`, `,"state":{"const":"off"}`) +
		`,"A3":` + tagged(`{"const":"a.x"}`, "") + `,"B":` + tagged(`{"enum":["b"]}`, "") +
		`,"P":` + prefix(`p\\.`) + `,"Q":` + prefix("q") + `,"PA":` + prefix(`a\\.`) + `,"Regex":` + prefix(`p.`)
	for arms, want := range map[string]string{
		`@A,@B,@P,{"type":"null"}`: "",
		`@A,@A2,@B`:                "",
		`@A,@A,@B`:                 "",
		`@A,@A3,@B`:                "union-repeated-tag",
		`@A,@P,@Q`:                 "union-prefix-arm",
		`@P,@Q`:                    "union-prefix-arm",
		`@A,@B,@PA`:                "union-prefix-arm",
		`@A,` + prefix("z"):        "union-prefix-arm",
		`@A,@B,@Regex`:             "union-untagged-arm",
	} {
		inv := small(t, returning(`{"anyOf":[`+arms+`]}`), schemas)
		equal(t, arms, defectKinds(inv), want)
		equal(t, arms, inv.Unions[0].Discriminator, "type")
	}
}

func TestHoistable(t *testing.T) {
	inv := small(t, returning("@U"), `"U":{"oneOf":[@A,@B]},"Id":{"type":"string","pattern":"^x"},
	"A":{"required":["type","needed"],"properties":{"type":{"const":"a"},"id":@Id,"needed":{"type":"string"},"nullable":{"type":"string"},
		"typed":{"type":"string"},"own":{},"self":@A,"record":{"properties":{"v":{"type":"number","enum":[1]}}},"choice":{"enum":["x","y"]}}},
	"B":{"required":["type"],"properties":{"type":{"const":"b"},"id":{"type":"string"},"needed":{"type":"string"},"nullable":{"type":["string","null"]},
		"typed":{"type":"number"},"self":@B,"record":{"properties":{"v":{"type":"number","enum":[2]}}},"choice":{"enum":["x","z"]}}}`)
	equal(t, "hoistable", inv.Unions[0].Hoistable, []string{"id", "record"})
}

func TestDuplicatesFoldUntilStable(t *testing.T) {
	inv := small(t, returning(`{"prefixItems":[@Leaf_1,@Holder_1,@Outer_1,@Loop_1,@Order_2,@Leaf_01,@Orphan_1,@Leaf_1_1]}`), `
	"Leaf":{"type":"string"},"Leaf_1":{"type":"number"},"Leaf_01":{"type":"string"},"Leaf_1_1":{"type":"number"},"Leaf_9":{},"Orphan_1":{},
	"Outer":{"items":@Holder},"Outer_1":{"items":@Holder_1},"Holder":{"items":@Leaf},"Holder_1":{"items":@Leaf_1},
	"Loop":{"items":@Loop},"Loop_1":{"items":@Loop_1},"Order":{"enum":["a","b"]},"Order_2":{"enum":["b","a"]}`)
	equal(t, "folds, identical", tally(inv.Duplicates, func(d inventory.Duplicate) string { return fmt.Sprint(d.Name, " ", d.Folds, d.Identical) }), map[string]int{
		"Leaf_1 false false": 1, "Holder_1 false false": 1, "Outer_1 false false": 1, "Loop_1 true true": 1, "Order_2 true false": 1,
	})
}

func TestReferences(t *testing.T) {
	inv := small(t, returning("@Top"), `"Top":{"properties":{"t":@Tree,"e":@Endless},"default":{"$ref":"#/no/reference"}},
	"Tree":{"properties":{"children":{"type":"array","items":@Tree}}},"Endless":{"required":["e"],"properties":{"e":@Endless}},"Spare":{}`)
	equal(t, "references", inv.References, inventory.References{Recursive: []string{"Tree", "Endless"}, Endless: []string{"Endless"}, Unused: []string{"Spare"}})
}

// This is not in contract, whose fuzzing would have to instrument libopenapi.
func TestOperationsAgreeWithLibopenapi(t *testing.T) {
	for _, name := range []string{"served-1.18.29", "served-2.2.5"} {
		data := testdocs.Read(t, name)
		other, err := libopenapi.NewDocument(data)
		if err != nil {
			t.Fatal(err)
		}
		model, err := other.BuildV3Model()
		if err != nil {
			t.Fatal(err)
		}
		doc, err := contract.Parse(name, data)
		if err != nil {
			t.Fatal(err)
		}
		want, got := map[string]string{}, map[string]string{}
		for path, item := range model.Model.Paths.PathItems.FromOldest() {
			for method, op := range item.GetOperations().FromOldest() {
				want[strings.ToUpper(method)+" "+path] = fmt.Sprint(op.OperationId, len(op.Parameters))
			}
		}
		for _, op := range doc.Operations() {
			got[op.Method+" "+op.Path] = fmt.Sprint(op.ID, len(op.Parameters()))
		}
		if diff := cmp.Diff(want, got); diff != "" || len(got) < 100 {
			t.Errorf("%s: %d operations (-libopenapi +ours):\n%s", name, len(got), diff)
		}
	}
}
