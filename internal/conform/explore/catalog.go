package explore

import (
	"cmp"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/document/jsontree"
	"github.com/ocsnap/ocsnap/internal/traffic"
)

const (
	jsonType    = "application/json"
	sessionSlot = "sessionID"
	// A kind of id is called by its prefix.
	sessionKind = "ses"
	cursorKind  = "cursor"
)

// A catalog holds the operations of a document that may be explored.
type catalog struct {
	spec    *api.Model
	targets []*target
}

type target struct {
	*api.Operation
	clearance clearance
	// topic is what it is about, such as "form"; that of a session itself is "".
	topic string
	// gives is the kind of id in its answer, and lists is set if there are several.
	gives string
	lists bool
	pages bool
}

var topicOf = regexp.MustCompile(`^/api(?:/experimental)?(?:/session(?:/\{sessionID\})?)?/?(\w*)`)

func newCatalog(spec *api.Model, served func(operation string) bool) *catalog {
	c := &catalog{spec: spec}
	for _, op := range spec.Operations() {
		t := &target{Operation: op, clearance: clearanceOf(op)}
		if t.clearance == forbidden || !served(op.String()) {
			continue
		}
		t.topic = topicOf.FindStringSubmatch(op.Path)[1]
		answer := api.Media(op.Response(http.StatusOK).Get("content"), jsonType).Get("schema")
		data := property(answer, "data")
		if items := data.Resolve().Get("items"); items != nil {
			data, t.lists = items, true
		}
		if id := property(data, "id"); id != nil {
			t.gives = cmp.Or(kindOf(id), t.topic)
		}
		t.pages = property(property(answer, "cursor"), "next") != nil
		c.targets = append(c.targets, t)
	}
	c.targets = slices.DeleteFunc(slices.Clone(c.targets), func(t *target) bool { return !c.canFill(t) })
	return c
}

// canFill reports whether each parameter of a path has a value that may be sent.
func (c *catalog) canFill(t *target) bool {
	return !slices.ContainsFunc(t.Slots(), func(slot string) bool {
		source := c.find("GET " + t.collection(slot))
		return slot != sessionSlot && !t.chooses(slot) && (source == nil || !source.lists || source.gives == "")
	})
}

// collection returns the path before a parameter.
func (t *target) collection(slot string) string {
	path, _, _ := strings.Cut(t.Path, "/{"+slot+"}")
	return path
}

func (t *target) chooses(slot string) bool {
	return chosenFields[slot] != nil && t.clearance != idsOnly
}

func (c *catalog) find(name string) *target {
	op := c.spec.Find(name)
	if i := slices.IndexFunc(c.targets, func(t *target) bool { return t.Operation == op }); i >= 0 {
		return c.targets[i]
	}
	return nil
}

func (t *target) inSession() bool { return slices.Contains(t.Slots(), sessionSlot) }

func (t *target) bodySchema() *contract.Node {
	return api.Media(t.RequestBody().Get("content"), jsonType).Get("schema")
}

// property returns that of the first arm which has it.
func property(schema *contract.Node, name string) *contract.Node {
	for _, arm := range api.Arms(schema) {
		if found := arm.Get("properties").Get(name); found != nil {
			return found
		}
	}
	return nil
}

var idPattern = regexp.MustCompile(`^\^([a-z]+)_?$`)

// kindOf returns the prefix that a schema asks of an id, or "".
func kindOf(schema *contract.Node) string {
	for _, arm := range api.Arms(schema) {
		for _, part := range slices.AppendSeq([]*contract.Node{arm}, arm.Get("allOf").Items()) {
			if match := idPattern.FindStringSubmatch(part.Resolve().Get("pattern").Text()); match != nil {
				return match[1]
			}
		}
	}
	return ""
}

// asID has a name stand for itself: $msg_1 is a well-formed id without its dollar.
var asID = strings.NewReplacer("${", "", "}", "", "$", "")

// allows reports whether the document allows the request of a step, if it has one.
func (c *catalog) allows(s step) bool {
	if s.call() == "" {
		return true
	}
	tree := s.Clone()
	tree.Walk(func(v *jsontree.Value) {
		if strings.Contains(v.Text, "$") {
			v.Text = asID.Replace(v.Text)
		}
	})
	req := &traffic.Request{Operation: c.spec.Find(s.call()), Query: url.Values{}, Header: http.Header{}}
	for _, value := range cmp.Or(tree.Get("path"), list()).Items {
		req.Values = append(req.Values, value.Text)
	}
	for _, m := range cmp.Or(tree.Get("query"), object()).Members {
		req.Query.Set(m.Key, m.Value.Text)
	}
	if body := tree.Get("body"); body != nil {
		req.MediaType, req.Body = jsonType, body.Append(nil)
	}
	return len(req.Check(c.spec)) == 0
}
