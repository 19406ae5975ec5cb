package explore

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"

	"github.com/ocsnap/ocsnap/internal/conform/scene"
	"github.com/ocsnap/ocsnap/internal/document/jsontree"
)

const (
	minMoves, maxMoves = 6, 36
	// maxDrafts is how often a request is drawn until the document allows it.
	maxDrafts = 4

	listMessages = "GET /api/session/{sessionID}/message"
	getSession   = "GET /api/session/{sessionID}"
)

// A generator draws one sequence. It never sees an answer, so a seed gives the same steps on any server.
//
// Each sequence has a temper of its own, and only some of the topics: that reaches
// deeper states than an even mix of everything does.
type generator struct {
	*catalog
	rand *rand.Rand

	// wide sequences need the confined seal. In a calm one no turn can be held up, so it may wait for one.
	wide, calm bool
	// The chances of an optional field, of calls at once, and of letting a turn come to rest.
	optional, racing, patient float64
	// deck has each operation as often as it is to be drawn.
	deck []*target

	steps   sequence
	names   []keptName
	counts  map[string]int // by kind
	holds   []string       // that are not released
	retried bool
}

type keptName struct {
	name    string
	session string  // the name of that which it is in
	from    *target // whose answer has it
}

// sequence returns the nth of a seed.
func (c *catalog) sequence(seed uint64, n int) sequence {
	g := &generator{catalog: c, rand: rand.New(rand.NewPCG(seed, uint64(n))), counts: map[string]int{}}
	g.wide, g.calm = g.chance(0.25), g.chance(0.2)
	g.optional, g.racing, g.patient = pick(g, 0.15, 0.35, 0.7), pick(g, 0, 0, 0.1, 0.35), pick(g, 1, 1, 0.8, 0.2)
	topics := map[string]bool{"": true, "prompt": g.chance(0.85)}
	for _, t := range c.targets {
		if _, drawn := topics[t.topic]; !drawn {
			topics[t.topic] = g.chance(0.4)
		}
		if topics[t.topic] && g.may(t) {
			g.deck = append(g.deck, slices.Repeat([]*target{t}, weight(t))...)
		}
	}
	if first, ok := g.draft(c.find(scene.CreateSession), ""); ok {
		if topics["permission"] && g.chance(0.8) {
			asking := step{Value: first.Clone()}
			if asking.Get("body").Set("permissions", literal(askingRules)); c.allows(asking) {
				first.step = asking
			}
		}
		g.add(first)
	}
	for range minMoves + g.rand.IntN(maxMoves-minMoves) {
		g.move()
	}
	g.readBack()
	return g.steps
}

func (g *generator) may(t *target) bool {
	return t != nil && (g.wide || t.clearance == plain) && (g.calm || t.topic != "wait")
}

func weight(t *target) int {
	switch {
	case t.topic == "prompt":
		return 36
	case t.Method == "DELETE" && t.topic == "":
		return 3
	case t.Method != "GET":
		return 10
	case t.inSession():
		return 4
	}
	return 1
}

func (g *generator) chance(p float64) bool { return g.rand.Float64() < p }

func pick[T any](g *generator, choices ...T) T { return choices[g.rand.IntN(len(choices))] }

func (g *generator) newName(kind string) string {
	g.counts[kind]++
	return fmt.Sprintf("%s_%d", kind, g.counts[kind])
}

func (g *generator) kept(wanted func(keptName) bool) (names []string) {
	for _, k := range g.names {
		if wanted(k) {
			names = append(names, k.name)
		}
	}
	return names
}

func (g *generator) sessions() []string {
	return g.kept(func(k keptName) bool { return kindOfName(k.name) == sessionKind })
}

// recent prefers the last of a list.
func (g *generator) recent(names []string) string {
	if g.chance(0.5) {
		return names[len(names)-1]
	}
	return pick(g, names...)
}

func (g *generator) move() {
	if len(g.sessions()) == 0 {
		return
	}
	if len(g.holds) > 0 && g.chance(0.2) {
		release := object()
		release.Set("release", jsontree.NewString(g.holds[0]))
		g.steps, g.holds = append(g.steps, step{Value: release, quiet: g.chance(g.patient)}), g.holds[1:]
		return
	}
	session, atOnce := g.recent(g.sessions()), 1
	if g.chance(g.racing) {
		atOnce = 2 + g.rand.IntN(3)
	}
	var calls []call
	for range atOnce {
		if len(calls) > 0 && g.chance(0.35) {
			calls = append(calls, calls[len(calls)-1]) // as from a client that sends twice
		} else if c, ok := g.draft(pick(g, g.deck...), session); ok {
			if c.topic == "prompt" && g.chance(0.8) {
				g.script(session)
			}
			calls = append(calls, c)
		}
	}
	g.add(calls...)
}

var wakesTurn = regexp.MustCompile(`^(prompt|synthetic|compact|move|interrupt|background|inbox|form|permission)$`)

// add sends calls at once, and keeps the ids of their answers.
func (g *generator) add(calls ...call) {
	burst := len(g.steps) + 1
	for i, c := range calls {
		s := step{c.Clone(), c.Method != "GET" && wakesTurn.MatchString(c.topic) && g.chance(g.patient), burst}
		if i > 0 {
			s.Set("together", literal("true"))
		}
		s.Set("status", jsontree.NewString("any"))
		keep := object()
		remember := func(kind, pointer string) {
			name := g.newName(kind)
			keep.Set(name, jsontree.NewString(pointer))
			g.names = append(g.names, keptName{name, c.session, c.target})
		}
		if c.pages {
			remember(cursorKind, "/cursor/"+pick(g, "next", "next", "previous"))
		}
		switch {
		// A session that is only read may be another's.
		case c.gives == "", c.gives == sessionKind && c.Method == "GET":
		case c.lists:
			remember(c.gives, fmt.Sprintf("/data/%d/id", c.item))
		case c.Method != "GET":
			remember(c.gives, "/data/id")
		}
		s.Set("keep", keep)
		g.steps = append(g.steps, s)
	}
}

// script queues the model's next replies to a session.
func (g *generator) script(session string) {
	replies := list(g.reply())
	for len(replies.Items) < 3 && g.chance(0.3) {
		replies.Items = append(replies.Items, g.reply())
	}
	s := object()
	s.Set("replies", replies)
	s.Set("of", jsontree.NewString("$"+session))
	g.steps = append(g.steps, step{Value: s})
}

func (g *generator) reply() *jsontree.Value {
	if g.chance(0.08) {
		return literal(pick(g, `{"status":400}`, `{"status":401}`))
	}
	// Each retry costs twice the seconds of the one before.
	if !g.retried && g.chance(0.06) {
		g.retried = true
		return literal(pick(g, `{"status":500}`, `{"status":429}`, `{"text":"half","cut":true}`))
	}
	reply := object()
	if g.chance(0.3) {
		reply.Set("reasoning", g.text())
	}
	if g.chance(0.75) {
		reply.Set("text", g.text())
	}
	if !g.calm && g.chance(0.4) {
		calls := plainCalls
		if g.wide {
			calls = wideCalls
		}
		made := list(literal(pick(g, calls...)))
		if g.chance(0.3) {
			made.Items = append(made.Items, literal(pick(g, calls...)))
		}
		reply.Set("calls", made)
	}
	if !g.calm && g.chance(0.3) {
		g.holds = append(g.holds, g.newName("hold"))
		reply.Set("hold", jsontree.NewString(g.holds[len(g.holds)-1]))
		if g.chance(0.5) {
			reply.Set("rest", g.text())
		}
	}
	if g.chance(0.08) {
		// The first fills the context, so that the next step compacts it.
		reply.Set("usage", literal(pick(g, `{"input":195000,"output":5}`, `{"input":0,"output":0}`, `{"input":9,"output":9,"cached":9,"reasoning":9}`)))
	}
	if g.chance(0.06) {
		reply.Set("finish", jsontree.NewString(pick(g, "length", "content_filter", "stop")))
	}
	return reply
}

// readBack ends every turn, and reads what the sequence has left.
func (g *generator) readBack() {
	sessions := g.sessions()
	if len(sessions) == 0 {
		return
	}
	g.steps[len(g.steps)-1].quiet = true
	bare := func(operation, session string) {
		if t := g.find(operation); t != nil {
			c := newCall(t, session)
			c.Set("path", list(jsontree.NewString("$"+session)))
			g.add(c)
		}
	}
	for _, session := range sessions {
		if slices.ContainsFunc(g.steps, func(s step) bool { return startsTurn.MatchString(s.call()) && slices.Contains(s.needs(), session) }) {
			bare("POST /api/session/{sessionID}/interrupt", session)
			g.steps[len(g.steps)-1].quiet = true
		}
	}
	for _, session := range sessions {
		bare(getSession, session)
		bare(listMessages, session)
	}
}

// A call is a request that is not yet a step of the sequence.
type call struct {
	step
	*target
	session string
	item    int // of a list, whose id is kept
}

func newCall(t *target, session string) call {
	c := call{step: step{Value: object()}, target: t, session: session}
	c.Set("call", jsontree.NewString(t.String()))
	return c
}

// draft draws a request that the document allows. It may add the steps that get its ids.
func (g *generator) draft(t *target, session string) (call, bool) {
	if !g.may(t) {
		return call{}, false
	}
	path, ok := g.path(t, session)
	for try := 0; ok && try < maxDrafts; try++ {
		c := newCall(t, session)
		if t.gives == "msg" && t.topic != "inbox" {
			c.item = g.rand.IntN(4)
		}
		if len(path.Items) > 0 {
			c.Set("path", path)
		}
		draw := drawing{g, t, session}
		query, whole := draw.query()
		if len(query.Members) > 0 {
			c.Set("query", query)
		}
		if schema := t.bodySchema(); schema != nil {
			body := draw.shaped("", schema, 0)
			if whole = whole && body != nil; whole {
				c.Set("body", body)
			}
		}
		if whole && g.allows(c.step) {
			return c, true
		}
	}
	return call{}, false
}

func (g *generator) path(t *target, session string) (values *jsontree.Value, ok bool) {
	values = list()
	for _, slot := range t.Slots() {
		var value *jsontree.Value
		switch {
		case slot == sessionSlot:
			value = jsontree.NewString("$" + session)
		case t.chooses(slot):
			value = literal(pick(g, chosenFields[slot]...))
		default:
			value = g.member(t.collection(slot), session)
		}
		if value == nil {
			return nil, false
		}
		values.Items = append(values.Items, value)
	}
	return values, true
}

// member returns the name of an id in a collection: one that was kept before, or
// that it makes or looks up now. At times that is of another session.
func (g *generator) member(collection, session string) *jsontree.Value {
	source := g.find("GET " + collection)
	if !g.may(source) {
		return nil
	}
	anywhere := g.chance(0.1)
	known := func() []string {
		return g.kept(func(k keptName) bool { return kindOfName(k.name) == source.gives && (k.session == session || anywhere) })
	}
	if len(known()) == 0 || g.chance(0.5) {
		if maker := g.find("POST " + collection); maker != nil && g.chance(0.5) {
			source = maker
		}
		// Without a filter or a cursor, which might need this very kind of id.
		optional := g.optional
		if source.Method == "GET" {
			g.optional = 0
		}
		c, ok := g.draft(source, session)
		if g.optional = optional; ok && c.gives != "" {
			g.add(c)
			return jsontree.NewString("$" + g.names[len(g.names)-1].name)
		}
	}
	if names := known(); len(names) > 0 {
		return jsontree.NewString("$" + g.recent(names))
	}
	return nil
}
