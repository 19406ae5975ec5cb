// Package pagination holds the cases about the two lists that come in pages,
// sessions and messages. A walk follows cursors from a first page to the end.
package pagination

import (
	"fmt"
	"net/http"
	"slices"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
	"github.com/ocsnap/ocsnap/internal/sandbox/mockmodel"
)

// Cases returns the family.
func Cases() []runner.Case {
	return []runner.Case{
		{ID: "pagination/sessions/walk", Claim: "Following the cursors lists every session once, in order, forwards and backwards.", Run: walkSessions},
		{ID: "pagination/sessions/default-limit", Claim: "With no limit, a page holds 50 sessions.", Run: defaultLimit},
		{ID: "pagination/sessions/order-by-update", Claim: "Sessions are ordered by their last update, newest first.", Run: orderByUpdate},
		{ID: "pagination/messages/walk", Claim: "Following the cursors lists every message once, in order, forwards and backwards.", Run: walkMessages},
		{ID: "pagination/messages/by-type", Claim: "A walk that repeats its type filter on each page lists the messages of that type.", Run: walkByType},
		{ID: "pagination/end", Claim: "The last page with items still has a next cursor; a walk ends on an empty page with no cursors.", Run: end},
		{ID: "pagination/bad-requests", Claim: "A cursor that the server did not make, or a page of over 200 messages, is refused.", Run: badRequests},
	}
}

type item struct {
	ID string `json:"id"`
}

type page = scene.Page[item]

func ids(p page) []string { return scene.Each(p.Data, func(i item) string { return i.ID }) }

// list is a paged operation, with what every one of its requests carries.
type list struct {
	t      *runner.T
	op     string
	always []runner.Option
}

func sessions(t *runner.T) list {
	return list{t, scene.ListSessions, []runner.Option{runner.Query("limit", "2")}}
}

func messages(t *runner.T, s *scene.Session, always ...runner.Option) list {
	return list{t, scene.ListMessages, append(always, s.Path(), runner.Query("limit", "2"))}
}

func (l list) page(opts ...runner.Option) page {
	return runner.Body[page](l.t, l.op, slices.Concat(l.always, opts)...)
}

// walk returns every page that has items. Its first request carries first.
func (l list) walk(first ...runner.Option) []page {
	const most = 10 // no list here has more than three pages
	var pages []page
	for p := l.page(first...); len(p.Data) > 0; p = l.page(runner.Query("cursor", p.Cursor.Next)) {
		if slices.ContainsFunc(pages, func(earlier page) bool { return earlier.Data[0] == p.Data[0] }) || len(pages) == most {
			l.t.Fatalf("the cursors of %s loop: a walk never reaches the end", l.op)
		}
		pages = append(pages, p)
		if p.Cursor.Next == "" {
			break
		}
	}
	return pages
}

// check walks five items both ways; first selects them.
func (l list) check(oldestFirst []string, first ...runner.Option) {
	newestFirst := slices.Clone(oldestFirst)
	slices.Reverse(newestFirst)
	l.t.Shows(l.op, "limit", "order", "cursor")
	l.t.Equal("pages in ascending order", scene.Each(l.walk(append(first, runner.Query("order", "asc"))...), ids), slices.Collect(slices.Chunk(oldestFirst, 2)))

	l.t.Equal("first page in descending order", ids(l.page(append(first, runner.Query("order", "desc"))...)), newestFirst[:2])

	pages := l.walk(first...)
	if !l.t.Equal("pages in the default order", scene.Each(pages, ids), slices.Collect(slices.Chunk(newestFirst, 2))) {
		return
	}
	for i, p := range pages[1:] {
		l.t.Equal("the page before another", ids(l.page(runner.Query("cursor", p.Cursor.Previous))), ids(pages[i]))
	}
}

// family makes a parent with n children, which gives a list that no other case
// adds to.
func family(t *runner.T, n int) (parent *scene.Session, filter runner.Option) {
	parent = scene.New(t)
	for i := range n {
		scene.Create(t, scene.Options{ParentID: parent.ID, Title: fmt.Sprint("child ", i)})
	}
	return parent, runner.Query("parentID", parent.ID)
}

func walkSessions(t *runner.T) {
	parent, filter := family(t, 5)
	// Sessions made within one millisecond have no order of creation, so one
	// big page is the reference.
	all := scene.IDs(parent.Children())
	t.Equal("children", len(all), 5)
	slices.Reverse(all)
	sessions(t).check(all, filter)
}

func defaultLimit(t *runner.T) {
	_, filter := family(t, 51)
	first := runner.Body[page](t, scene.ListSessions, filter)
	t.Equal("sessions on the first page", len(first.Data), 50)
	t.Equal("sessions on the second page", len(runner.Body[page](t, scene.ListSessions, runner.Query("cursor", first.Cursor.Next)).Data), 1)
}

func orderByUpdate(t *runner.T) {
	parent, _ := family(t, 3)
	before := scene.IDs(parent.Children())
	if len(before) != 3 {
		t.Fatalf("the parent has %d children, want 3", len(before))
	}
	scene.Open(t, before[2]).Update(scene.Update{Title: "touched"})
	t.Equal("order after the oldest was renamed", scene.IDs(parent.Children()), []string{before[2], before[0], before[1]})
}

// switched makes a history of five messages with no model: switches of agent,
// with switches of model between them.
func switched(t *runner.T) (*scene.Session, []string) {
	s := scene.New(t)
	s.SwitchAgent("plan")
	s.SwitchModel(scene.Mock(mockmodel.AliasID))
	s.SwitchAgent("build")
	s.SwitchModel(scene.Mock(mockmodel.ModelID))
	s.SwitchAgent("plan")
	history := s.Messages()
	agent, model := "agent-switched", "model-switched"
	if !t.Equal("history", scene.Kinds(history), []string{agent, model, agent, model, agent}) {
		t.Fatalf("the history cannot be paged as planned")
	}
	return s, scene.Each(history, func(m scene.Message) string { return m.ID })
}

func walkMessages(t *runner.T) {
	s, all := switched(t)
	messages(t, s).check(all)
}

func walkByType(t *runner.T) {
	s, all := switched(t)
	pages := messages(t, s, runner.Query("type", "agent-switched")).walk()
	t.Equal("pages", scene.Each(pages, ids), [][]string{{all[4], all[2]}, {all[0]}})
	t.Equal("page of another type", ids(messages(t, s, runner.Query("type", "model-switched")).page()), []string{all[3], all[1]})
	t.Shows(scene.ListMessages, "type")
}

func end(t *runner.T) {
	s := scene.New(t)
	s.SwitchAgent("plan")
	_, filter := family(t, 1)
	endsEmpty := func(l list, first ...runner.Option) {
		only := l.page(first...)
		t.Equal("items on the only page of "+l.op, len(only.Data), 1)
		if t.True(only.Cursor.Next != "", "the last page of %s has no next cursor", l.op) {
			t.Equal("the page after the last of "+l.op, l.page(runner.Query("cursor", only.Cursor.Next)), page{Data: []item{}})
		}
	}
	endsEmpty(sessions(t), filter)
	endsEmpty(messages(t, s))
}

func badRequests(t *runner.T) {
	s := scene.New(t)
	junk := runner.Query("cursor", "junk")
	scene.Refuses(t, http.StatusBadRequest, "InvalidCursorError", scene.ListSessions, junk)
	scene.Refuses(t, http.StatusBadRequest, "InvalidCursorError", scene.ListMessages, s.Path(), junk)
	scene.Refuses(t, http.StatusBadRequest, "InvalidRequestError", scene.ListMessages, s.Path(), runner.Query("limit", "201"), runner.Invalid())
}
