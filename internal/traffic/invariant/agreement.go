package invariant

import (
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/document/jsontree"
	"github.com/ocsnap/ocsnap/internal/traffic"
)

// A subject is an object that an answer is about: the whole, its data, an item of a list, or the info of one of these.
type subject struct {
	*value
	pointer string
	listed  bool
}

func subjectsOf(v *value, pointer string, listed bool) (all []subject) {
	if !listed {
		for _, item := range items(v) {
			all = append(all, subjectsOf(item, pointer+"/*", true)...)
		}
	}
	if !v.Is(jsontree.Object) {
		return all
	}
	all = append(all, subject{v, pointer, listed})
	if pointer == "" {
		all = append(all, subjectsOf(v.Get("data"), "/data", false)...)
	}
	if info := v.Get("info"); info.Is(jsontree.Object) {
		all = append(all, subject{info, pointer + "/info", listed})
	}
	return all
}

var (
	// makesAnother matches the operations on one thing that answer with a new one of its kind.
	makesAnother = regexp.MustCompile(`/(fork|clone|copy|duplicate|branch)$`)
	// filters gives the members that the query parameters of a list of sessions select by, where the names differ.
	filters = map[string]string{"project": "/projectID", "directory": "/location/directory"}
)

// agreement says where the ids and the location of an answer are not those of its request.
func (x *exchange) agreement(status int) (found []traffic.Finding) {
	differs := func(pointer, what string) {
		if f := x.place.under(pointer).finding(traffic.RuleAgreement, "is not %s", what); !slices.Contains(found, f) {
			found = append(found, f)
		}
	}
	listed := map[string]bool{}
	for _, s := range subjectsOf(x.answer, "", false) {
		if key := x.listKey(s); key != "" {
			if listed[key] {
				differs(s.pointer+"/id", "unique in its list")
			}
			listed[key] = true
		}
		hold := func(member, want, what string) {
			if got := s.Get(member); got.Is(jsontree.String) && got.Text != want {
				differs(s.pointer+"/"+member, what)
			}
		}
		for _, name := range x.op.Slots() {
			// An error may be about another thing that the request names.
			if namesID(name) && name != "id" && (status < http.StatusBadRequest || !x.holds(text(s.Get(name)))) {
				hold(name, x.slots[name], "the "+name+" of the path")
			}
		}
		if name := x.slotOf(s, status); name != "" {
			hold("id", x.slots[name], "the "+name+" of the path")
		}
		if status >= http.StatusBadRequest {
			for _, member := range s.Members {
				if (namesID(member.Key) || member.Key == "resource") && x.slots[member.Key] == "" && x.slotOf(s, status) == "" && x.namesOnlyOthers(text(member.Value)) {
					differs(s.pointer+"/"+token(member.Key), "an id of the request")
				}
			}
			continue
		}
		if s.listed && strings.HasSuffix(x.op.Path, "/children") {
			hold("parentID", x.slots["sessionID"], "the sessionID of the path")
		}
		for _, name := range slices.Sorted(maps.Keys(x.query)) {
			if pointer, ok := x.unselected(s, name); ok {
				differs(s.pointer+pointer, "the "+name+" of the query")
			}
		}
		for _, member := range x.bodyIDs() {
			if !s.listed {
				hold(member.Key, member.Value.Text, "the "+member.Key+" of the request's body")
			}
		}
	}
	for _, pointer := range []string{"/location/directory", "/directory"} {
		got := x.answer.At(pointer)
		if got != nil && (pointer != "/directory" || x.op.Path == "/api/location") && !x.m.options.V1 && otherFolder(text(got), x.folder) {
			differs(pointer, "the location that was asked for")
		}
	}
	return found
}

// listKey returns what no other item of a list may have too, or "". Two plugins may claim
// one id, as may two tools of 1.x, and two providers one for a model.
func (x *exchange) listKey(s subject) string {
	if id := text(s.Get("id")); s.listed && id != "" && !strings.Contains(x.op.Path, "/plugin") && (!x.m.options.V1 || prefixOf(id) == "ses" || prefixOf(id) == "msg") {
		return s.pointer + " " + id + " " + text(s.Get("providerID"))
	}
	return ""
}

// namesOnlyOthers reports whether a request has ids of an id's kind, and not that one.
func (x *exchange) namesOnlyOthers(id string) bool {
	all := slices.Concat(slices.Collect(maps.Values(x.slots)), slices.Concat(slices.Collect(maps.Values(x.query))...))
	x.body.Walk(func(v *value) { all = append(all, text(v)) })
	_, known := kindByPrefix[prefixOf(id)]
	return known && !slices.Contains(all, id) && slices.ContainsFunc(all, func(other string) bool { return prefixOf(other) == prefixOf(id) })
}

// holds reports whether a request has a text outside its path.
func (x *exchange) holds(id string) (found bool) {
	x.body.Walk(func(v *value) { found = found || text(v) == id })
	for _, values := range x.query {
		found = found || slices.Contains(values, id)
	}
	return found
}

// slotOf returns the path parameter that a subject's id has to be, or "".
func (x *exchange) slotOf(s subject, status int) string {
	slots, id := x.op.Slots(), text(s.Get("id"))
	if len(slots) == 0 || s.listed || makesAnother.MatchString(x.op.Path) || status >= http.StatusBadRequest && x.holds(id) {
		return ""
	}
	last := slots[len(slots)-1]
	ends := strings.HasSuffix(x.op.Path, "{"+last+"}") && status < http.StatusBadRequest
	if namesID(last) && (ends || prefixOf(id) != "" && prefixOf(id) == prefixOf(x.slots[last])) {
		return last
	}
	return ""
}

// unselected returns where an item of a list is not what a query parameter selects. A cursor has filters of its own.
func (x *exchange) unselected(s subject, name string) (pointer string, ok bool) {
	want := x.query.Get(name)
	if !s.listed || want == "" || x.query.Has("cursor") || x.op.Parameter("query", name) == nil {
		return "", false
	}
	if x.op.String() == "GET /api/session" && !x.m.options.V1 {
		pointer = filters[name]
	}
	switch {
	case name == "parentID" && want == "null":
		return "/parentID", present(s.Get(name))
	case name == "parentID":
		return "/parentID", s.Get("id") != nil && text(s.Get(name)) != want
	case namesID(name):
		pointer = "/" + name
	case pointer == "" || x.query.Has("project") && x.query.Has("directory"):
		return "", false
	case name == "directory":
		return pointer, otherFolder(text(s.At(pointer)), want)
	}
	return pointer, s.At(pointer) != nil && text(s.At(pointer)) != want
}

// bodyIDs returns the ids of a request's body that its answer has to keep. Given
// its own id, a thing that exists is answered as it is, and so is a pending compaction.
func (x *exchange) bodyIDs() (all []jsontree.Member) {
	if strings.HasSuffix(x.op.Path, "/compact") || makesAnother.MatchString(x.op.Path) {
		return nil
	}
	for _, id := range []*value{x.body.Get("id"), x.body.At("/info/id")} {
		if text(id) != "" {
			return []jsontree.Member{{Key: "id", Value: id}}
		}
	}
	for _, member := range members(x.body) {
		if namesID(member.Key) && text(member.Value) != "" {
			all = append(all, member)
		}
	}
	return all
}
