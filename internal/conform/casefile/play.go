package casefile

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
	"github.com/ocsnap/ocsnap/internal/document/jsontree"
	"github.com/ocsnap/ocsnap/internal/sandbox/mockmodel"
	"github.com/ocsnap/ocsnap/internal/traffic"
)

// A player is one run of a case.
type player struct {
	*Case
	t        *runner.T
	guarded  bool // its server is not confined, so what it sends is checked as it goes
	names    map[string]*jsontree.Value
	expanded int // the bytes that names have added to this step
	// sessions has those that the case has named in a path, and is true for those that it made.
	sessions map[string]bool
	made     map[string]bool // the ids that its own calls created
	holds    map[string]*mockmodel.Hold
	released map[*mockmodel.Hold]bool
	sockets  map[string]*socket
	awaited  []runner.Event
	checked  map[string]int // how often each place has been
}

func (c *Case) play(t *runner.T) {
	p := &player{
		Case: c, t: t, guarded: !c.builtin && c.reach() == "", names: map[string]*jsontree.Value{}, sessions: map[string]bool{},
		holds: map[string]*mockmodel.Hold{}, sockets: map[string]*socket{}, checked: map[string]int{},
		made: map[string]bool{}, released: map[*mockmodel.Hold]bool{},
	}
	p.names[uniqueName] = jsontree.NewString(rand.Text())
	c.tree.Walk(func(v *jsontree.Value) {
		t.Own(v.Text)
		for _, m := range v.Members {
			t.Own(m.Key)
		}
	})
	t.Cleanup(func() {
		for _, hold := range p.holds {
			hold.Release()
		}
	})
	if !c.builtin {
		p.requireNames()
	}
	if c.uses("await", "sequence", "prompt", "settle", "quiet") {
		t.Events() // or a server of the case's own would miss the first
	}
	// An open call would take a Location that is still loading for one that refuses.
	open := c.runtime() == runner.V2 && !c.readOnly() && slices.ContainsFunc(c.Steps, (*step).open)
	if open {
		t.Events()
		scene.Activated(t)
	}
	for rest := c.Steps; len(rest) > 0; {
		s, n := rest[0], 1
		for n < len(rest) && rest[n].Together {
			n++
		}
		p.expanded = 0
		if !c.builtin {
			t.Logf("line %d: %s", s.tree.Place.Line, s.verb)
		}
		if s.is("call") {
			p.callAtOnce(rest[:n])
		} else if !p.passedOver(s) {
			p.step(s)
		}
		for _, s := range rest[:n] {
			t.Shows(s.operation(), s.Shows...)
		}
		rest = rest[n:]
	}
	if open {
		p.catchUp()
	}
}

func (p *player) step(s *step) {
	switch s.verb {
	case "session":
		// Until the Location's agents are loaded, a session is denied everything.
		if p.furnished() || s.Session.Get("permissions") != nil || s.Session.Get("agent") != nil {
			scene.Activated(p.t)
		}
		p.names[s.keptSession()] = p.take(answerOf(scene.CreateSession, p.call(s)), "/data/id")
	case "prompt":
		p.script(s)
		if p.call(s); s.has("settle") {
			p.settle(s)
		}
	case "replies":
		p.script(s)
	case "release":
		if hold := p.holds[s.Release]; hold != nil { // or its reply was passed over
			p.released[hold] = true
			hold.Release()
		}
	case "quiet":
		p.quiet()
	case "settle":
		p.inspect(s, p.eventSubject(p.settle(s)))
	case "asked":
		p.inspect(s, p.asked(s))
	case "await":
		p.inspect(s, p.eventSubject(p.await(s.Await, p.filters(s))))
	case "absent":
		p.absent(s)
	case "sequence":
		p.sequence(s)
	case "write":
		p.t.WriteWithin(s.Write, s.Content)
	case "read":
		file := subject{name: "file " + s.Read}
		if content, exists := p.t.ReadWithin(s.Read); exists {
			file.value = jsontree.NewString(content)
		} else if s.Missing == nil {
			p.t.Fatalf("%s does not exist", file.name)
		}
		p.inspect(s, file)
	case "connect":
		p.connect(s)
	default:
		p.sockets[s.On].step(p, s)
	}
}

func (p *player) call(s *step) *runner.Response {
	res := p.send(s, p.request(s))
	p.answered(s, res)
	return res
}

// send changes nothing of the player, so that several may run at once.
func (p *player) send(s *step, request []runner.Option) *runner.Response {
	if s.open() {
		return p.sendOpen(s.operation(), request)
	}
	return p.t.Call(cmp.Or(int(s.Status), p.success(s.operation())), s.operation(), request...)
}

func (p *player) answered(s *step, res *runner.Response) {
	if s.open() && res.Status/100 != 2 {
		p.keepNothing(s)
		return
	}
	answer := answerOf(s.operation(), res)
	if id := cmp.Or(answer.at("/data/id"), answer.at("/id")); id != nil && s.writes() && res.Status == http.StatusOK {
		if p.made[id.Text] = true; makesSession.MatchString(s.operation()) {
			p.sessions[id.Text] = true
		}
	}
	p.inspectHeaders(s, answer, res.Header)
	p.inspect(s, answer)
}

// success returns the first status of success that the document declares.
func (p *player) success(operation string) int {
	if op := p.t.Spec().Find(operation); op != nil {
		for declared := range op.Responses() {
			if status, _ := strconv.Atoi(declared); status/100 == 2 {
				return status
			}
		}
	}
	return http.StatusOK
}

// answerOf takes a body that is not JSON for one string.
func answerOf(operation string, res *runner.Response) subject {
	answer := subject{name: operation, operation: operation, in: traffic.InBody}
	if strings.HasSuffix(res.MediaType(), "json") {
		answer.value, _ = jsontree.Parse(res.Body) // the runner has reported what is not
	}
	answer.value = cmp.Or(answer.value, jsontree.NewString(string(res.Body)))
	return answer
}

func (p *player) request(s *step) []runner.Option {
	var path []string
	for _, written := range s.pathValues() {
		path = append(path, textOf(p.value(written)))
	}
	options := []runner.Option{runner.Path(path...)}
	for _, m := range s.Query.members() {
		values := p.value(m.Value)
		if values.Kind != jsontree.Array {
			values = &jsontree.Value{Items: []*jsontree.Value{values}}
		}
		for _, v := range values.Items {
			options = append(options, runner.Query(p.text(m.Key), textOf(v)))
		}
	}
	for _, m := range s.Headers.members() {
		options = append(options, runner.Header(m.Key, textOf(p.value(m.Value))))
	}
	body := s.body()
	if body != nil {
		body = p.value(body)
	}
	if p.guarded {
		p.guard(s, path, body)
	}
	for i, slot := range s.slots() {
		if slot == sessionName && i < len(path) && !p.sessions[path[i]] {
			p.sessions[path[i]] = false
		}
	}
	// The one operation that takes its Location in the body.
	if s.operation() == scene.CreateSession && !s.NoLocation && body.Is(jsontree.Object) && body.Get("location") == nil && body.Get("parentID") == nil {
		place := &jsontree.Value{Kind: jsontree.Object}
		place.Set("directory", p.kept(dirName))
		body = body.Clone()
		body.Set("location", place)
	}
	if body != nil {
		options = append(options, runner.JSON(json.RawMessage(body.Append(nil))))
	}
	if s.has("raw") {
		options = append(options, runner.Bytes("application/octet-stream", []byte(p.text(s.Raw.Text))))
	}
	if s.NoAuth {
		options = append(options, runner.NoAuth())
	}
	if s.NoLocation {
		options = append(options, runner.NoLocation())
	}
	if s.Invalid {
		options = append(options, runner.Invalid())
	}
	return options
}

func (p *player) session(s *step) string { return p.text(cmp.Or(s.Of, "$"+sessionName)) }

func (p *player) script(s *step) {
	if !s.has("replies") {
		return
	}
	var match mockmodel.Match
	if s.has("when") {
		p.t.Must(json.Unmarshal(p.value(s.When.Value).Append(nil), &match))
	}
	if s.Of != "" || !s.has("when") {
		match.Session = p.session(s)
	}
	replies, err := mockmodel.Replies(match.Kind, p.value(s.Replies.Value).Append(nil), p.holds)
	p.t.Must(err)
	p.t.Model().Queue(match, replies...)
}

func (p *player) settle(s *step) runner.Event {
	end := scene.Open(p.t, p.session(s)).Settle("session.execution." + s.Settle)
	p.awaited = append(p.awaited, end)
	return end
}

// asked lays out the newest request to the model.
func (p *player) asked(s *step) subject {
	requests := p.t.Model().Requests(mockmodel.Match{Kind: s.Asked, Session: p.session(s)})
	view := struct {
		Count int                 `json:"count"`
		Model string              `json:"model,omitempty"`
		Last  map[string]string   `json:"last,omitempty"`
		Texts map[string][]string `json:"texts,omitempty"`
		Tools []string            `json:"tools,omitzero"`
		Body  json.RawMessage     `json:"body,omitempty"`
	}{Count: len(requests), Last: map[string]string{}, Texts: map[string][]string{}}
	if len(requests) > 0 {
		newest := requests[len(requests)-1]
		view.Model, view.Body, view.Tools = newest.Model, newest.Body, scene.Each(newest.Tools, func(t mockmodel.Tool) string { return t.Name })
		for _, m := range newest.Messages {
			view.Last[m.Role], view.Texts[m.Role] = m.Text, append(view.Texts[m.Role], m.Text)
		}
	}
	text, err := json.Marshal(view)
	p.t.Must(err)
	value, err := jsontree.Parse(text)
	p.t.Must(err)
	return subject{name: "what the model was asked", value: value}
}
