package changes

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ocsnap/ocsnap/internal/document/jsontree"
	"github.com/ocsnap/ocsnap/internal/testrig/testdocs"
)

// A draft is a document to edit.
type draft object

func readDraft(t testing.TB, data []byte) draft {
	var d draft
	if err := json.Unmarshal(data, &d); err != nil {
		t.Fatal(err)
	}
	return d
}

// at returns the object at a pointer; one without a leading slash starts at a component.
func (d draft) at(pointer string) object {
	if !strings.HasPrefix(pointer, "/") {
		pointer = "/components/schemas/" + pointer
	}
	tokens, _ := jsontree.Tokens(pointer)
	var v any = object(d)
	for _, token := range tokens {
		if list, ok := v.([]any); ok {
			i, _ := jsontree.Index(token, len(list))
			v = list[i]
		} else {
			v = v.(object)[token]
		}
	}
	return v.(object)
}

func eachObject(v any, visit func(object)) {
	switch v := v.(type) {
	case draft:
		eachObject(object(v), visit)
	case object:
		visit(v)
		for _, member := range v {
			eachObject(member, visit)
		}
	case []any:
		for _, item := range v {
			eachObject(item, visit)
		}
	}
}

func (d draft) renameComponents(to func(string) string) {
	renamed := object{}
	for name, s := range d.at("/components/schemas") {
		renamed[to(name)] = s
	}
	d.at("/components")["schemas"] = renamed
	eachObject(d, func(o object) {
		if target, ok := o["$ref"].(string); ok {
			maps.Copy(o, ref(to(strings.TrimPrefix(target, "#/components/schemas/"))))
		}
	})
}

func mapping(pairs ...string) func(string) string {
	return func(name string) string {
		if i := slices.Index(pairs, name); i >= 0 && i%2 == 0 {
			return pairs[i+1]
		}
		return name
	}
}

func move(o object, from, to string) {
	o[to] = o[from]
	delete(o, from)
}

func dropValue(o object, keyword string, value any) {
	if list, ok := o[keyword].([]any); ok {
		o[keyword] = slices.DeleteFunc(list, func(v any) bool { return v == value })
	}
}

func dropProperty(s object, name string) {
	delete(s["properties"].(object), name)
	dropValue(s, "required", name)
}

func reversing(keywords ...string) func(draft) {
	return func(d draft) {
		eachObject(d, func(o object) {
			for _, keyword := range keywords {
				list, _ := o[keyword].([]any)
				slices.Reverse(list)
			}
		})
	}
}

func typed(name string) object { return object{"type": name} }

func tagged(tag string) object { return object{"type": "string", "enum": []any{tag}} }

func closed(properties object) object {
	return object{"type": "object", "properties": properties, "required": slices.Sorted(maps.Keys(properties)), "additionalProperties": false}
}

// editBase is what opencode 2.2.5 serves, with a described event payload.
func editBase(t *testing.T) []byte {
	d := readDraft(t, testdocs.Read(t, "served-2.2.5"))
	maps.Copy(d.at("/components/schemas"), object{
		"Ev.A": closed(object{"type": tagged("a"), "data": closed(object{"sessionID": typed("string"), "n": typed("number")})}),
		"Ev.B": closed(object{"type": tagged("b"), "data": closed(object{"id": typed("string")})}),
		"V2Event": object{"anyOf": []any{
			ref("Ev.A"), ref("Ev.B"),
			closed(object{"type": tagged("c"), "x": typed("string")}), closed(object{"type": tagged("d"), "y": typed("string")}),
		}},
	})
	d.at("V2EventEncoded")["contentSchema"] = ref("V2Event")
	return []byte(encode(d))
}

const (
	eventStream = "/paths/~1api~1event/get/responses/200/content/text~1event-stream/x-effect-stream"
	location    = "/paths/~1api~1agent/get/parameters/0"
	sessions    = "/paths/~1api~1session"
)

type edit struct {
	name  string
	apply func(draft)
	want  string
}

var harmlessEdits = []edit{
	{"reverse every anyOf", reversing("anyOf"), ""},
	{"reverse every enum and required", reversing("enum", "required"), ""},
	{"suffix one component", func(d draft) { d.renameComponents(mapping("Session.Info", "Session.Info_1")) }, "component-renamed safe source"},
	{"suffix all components", func(d draft) { d.renameComponents(func(name string) string { return name + "_1" }) }, "component-renamed safe source"},
	{"swap two names", func(d draft) {
		swap := map[string]string{"Form.StringField": "Form.MultiselectField", "Form.MultiselectField": "Form.StringField"}
		d.renameComponents(func(name string) string {
			if other, ok := swap[name]; ok {
				return other
			}
			return name
		})
	}, "component-renamed safe source"},
	{"nest part of a union", func(d draft) {
		value := d.at("Form.When/properties/value")
		members := value["anyOf"].([]any)
		value["anyOf"] = slices.Concat(members[:1], []any{object{"anyOf": members[1:3]}}, members[3:])
	}, ""},
	{"enum to const", func(d draft) {
		eachObject(d, func(o object) {
			if values, _ := o["enum"].([]any); len(values) == 1 {
				o["const"] = values[0]
				delete(o, "enum")
			}
		})
	}, ""},
	{"patterns into allOf", func(d draft) {
		eachObject(d, func(o object) {
			if pattern, ok := o["pattern"].(string); ok && o["type"] == "string" {
				o["allOf"] = []any{object{"pattern": pattern}}
				delete(o, "pattern")
			}
		})
	}, ""},
	{"inline a reference", func(d draft) {
		target := d.at("Session.Info/properties/location")["$ref"].(string)
		d.at("Session.Info/properties")["location"] = d.at(target[1:])
	}, ""},
	{"null as a list of types", func(d draft) {
		eachObject(d, func(o object) {
			if members, _ := o["anyOf"].([]any); len(members) == 2 && encode(members) == `[{"type":"string"},{"type":"null"}]` {
				o["type"] = []any{"string", "null"}
				delete(o, "anyOf")
			}
		})
	}, ""},
}

var harmfulEdits = []edit{
	{"response field removed", func(d draft) { dropProperty(d.at("Session.Info"), "cost") }, "property-removed breaking source"},
	{"the same under a new name", func(d draft) {
		dropProperty(d.at("Session.Info"), "cost")
		d.renameComponents(mapping("Session.Info", "Session.Info_1"))
	}, "component-renamed safe source, property-removed breaking source"},
	{"event field removed", func(d draft) { dropProperty(d.at("Ev.A/properties/data"), "sessionID") }, "property-removed breaking source"},
	{"event field retyped", func(d draft) { d.at("Ev.A/properties/data/properties")["n"] = typed("string") }, "type-changed breaking"},
	{"inline event field retyped", func(d draft) { d.at("V2Event/anyOf/2/properties")["x"] = typed("number") }, "type-changed breaking"},
	{"event tag renamed", func(d draft) { d.at("Ev.B/properties")["type"] = tagged("b2") }, "enum-value-added strict, enum-value-removed safe source"},
	{"payload lost", func(d draft) {
		delete(d.at("V2EventEncoded"), "contentSchema")
		for _, name := range []string{"V2Event", "Ev.A", "Ev.B"} {
			delete(d.at("/components/schemas"), name)
		}
	}, "payload-undescribed breaking source"},
	{"failure event renamed", func(d draft) { d.at(eventStream)["failureEvent"] = "other" }, "stream-changed breaking"},
	{"cause retyped", func(d draft) { d.at(eventStream)["causeSchema"] = typed("string") }, "type-changed breaking"},
	{"WebSocket marker lost", func(d draft) { delete(d.at("/paths/~1api~1pty~1{ptyID}~1connect/get"), "x-websocket") }, "websocket-changed breaking"},
	{"deepObject to form", func(d draft) { d.at(location)["style"] = "form" }, "encoding-changed breaking"},
	{"deepObject key renamed", func(d draft) {
		move(d.at(location+"/schema/anyOf/0/properties"), "directory", "dir")
	}, "property-added safe, property-removed breaking source"},
	{"query value removed", func(d draft) {
		eachObject(d.at("/paths/~1api~1event/get")["parameters"], func(o object) { dropValue(o, "enum", "session.idle") })
	}, "enum-value-removed breaking source"},
	{"operation id changed", func(d draft) { d.at(sessions + "/get")["operationId"] = "session.all" }, "operation-id-changed safe source"},
	{"wildcard route removed", func(d draft) { delete(d.at("/paths"), "/api/fs/read/*") }, "operation-removed breaking source"},
	{"request field required", func(d draft) {
		d.at(sessions + "/post/requestBody/content/application~1json/schema")["required"] = []any{"title"}
	}, "property-now-required breaking"},
	{"error tag changed", func(d draft) {
		d.at("LocationNotFoundErrorEncoded/properties")["_tag"] = tagged("Gone")
	}, "enum-value-added strict, enum-value-removed safe source"},
	{"success status changed", func(d draft) { move(d.at(sessions+"/post/responses"), "200", "201") }, "status-added breaking, status-removed safe"},
}

func TestEditsOfARealDocument(t *testing.T) {
	base := editBase(t)
	old := parse(t, string(base))
	for _, e := range slices.Concat(harmlessEdits, harmfulEdits) {
		t.Run(e.name, func(t *testing.T) {
			d := readDraft(t, base)
			e.apply(d)
			edited := encode(d)
			if edited == string(base) {
				t.Fatal("the edit changed nothing")
			}
			report := compare(t, old, parse(t, edited))
			if diff := cmp.Diff(e.want, strings.Join(summarise(report), ", ")); diff != "" {
				t.Errorf("(-want +got):\n%s%.2000s", diff, encode(report))
			}
		})
	}
}
