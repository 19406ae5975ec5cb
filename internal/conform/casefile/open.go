package casefile

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
	"github.com/ocsnap/ocsnap/internal/document/jsontree"
	"github.com/ocsnap/ocsnap/internal/traffic"
)

// A status is the one that a step wants, or zero for its operation's first of success.
type status int

// anyStatus makes a call open: whatever its operation declares below 500 will do.
// What an open call keeps may be missing, and a step that needs it is passed over.
const anyStatus status = -1

func (s *status) UnmarshalJSON(text []byte) error {
	if string(text) == `"any"` {
		*s = anyStatus
		return nil
	}
	return json.Unmarshal(text, (*int)(s))
}

func (s *step) open() bool { return s.Status == anyStatus }

// needs returns the names that a step uses, written or implied.
func (s *step) needs() (names []string) {
	used := s.pathValues()
	if s.Of == "" && (s.is("asked") || s.is("replies") && !s.has("when")) {
		names = append(names, sessionName)
	}
	for _, m := range s.tree.Members {
		if !slices.Contains(literalKeys, m.Key) {
			used = append(slices.Clip(used), m.Value)
		}
	}
	for _, value := range used {
		value.Walk(func(v *jsontree.Value) {
			names = append(names, namesIn(v.Text)...)
			for _, m := range v.Members {
				names = append(names, namesIn(m.Key)...)
			}
		})
	}
	return names
}

// openness lets only a step that claims nothing be passed over.
func (k *checker) openness(s *step) error {
	if s.open() && !s.is("call") {
		return k.errorf(s, "status", `only "call" takes the status "any"`)
	}
	for _, name := range s.needs() {
		if k.unsure[name] && !s.open() && !s.is("replies") {
			return k.errorf(s, s.verb, `$%s may have no value, since a call with the status "any" keeps it; give that call its status, or this one "any" too`, name)
		}
	}
	if s.is("session") {
		delete(k.unsure, s.keptSession())
	}
	for _, m := range s.Keep.members() {
		k.unsure[m.Key] = s.open()
	}
	return nil
}

// together keeps the calls that are sent at once from needing each other's answers.
func (k *checker) together(s *step) error {
	if !s.Together {
		k.atOnce = nil
	} else if len(k.atOnce) == 0 {
		return k.errorf(s, "together", `"together" must follow a "call"`)
	}
	for _, other := range k.atOnce {
		for _, name := range s.needs() {
			if other.Keep.Get(name) != nil {
				return k.errorf(s, "together", "$%s is kept by a call that is sent at the same time", name)
			}
		}
	}
	if s.is("call") {
		k.atOnce = append(k.atOnce, s)
	}
	if len(k.atOnce) > maxAtOnce {
		return k.errorf(s, "together", "more calls at once than the limit of %d", maxAtOnce)
	}
	return nil
}

const maxAtOnce = 32

// passedOver reports, and says in the transcript, that a step needs a name that has no value.
func (p *player) passedOver(s *step) bool {
	for _, name := range s.needs() {
		if value, kept := p.names[name]; kept && value == nil {
			p.t.Logf("line %d is passed over, since $%s has no value", s.tree.Place.Line, name)
			return true
		}
	}
	return false
}

// callAtOnce sends calls at the same time, and looks at their answers in order.
func (p *player) callAtOnce(steps []*step) {
	var sent []*step
	var requests [][]runner.Option
	for _, s := range steps {
		if p.expanded = 0; p.passedOver(s) {
			p.keepNothing(s)
		} else {
			sent, requests = append(sent, s), append(requests, p.request(s))
		}
	}
	answers := make([]*runner.Response, len(sent))
	if len(sent) == 1 {
		answers[0] = p.send(sent[0], requests[0])
	} else if len(sent) > 1 {
		p.t.Parallel(len(sent), func(i int) { answers[i] = p.send(sent[i], requests[i]) })
	}
	for i, s := range sent {
		p.answered(s, answers[i])
	}
}

func (p *player) keepNothing(s *step) {
	for _, m := range s.Keep.members() {
		p.names[m.Key] = nil
	}
}

// sendOpen leaves an undeclared status to the runner, which reports it.
func (p *player) sendOpen(operation string, request []runner.Option) *runner.Response {
	res := p.t.Try(operation, request...)
	if res.Status >= http.StatusInternalServerError && p.t.Spec().Find(operation).Response(res.Status) != nil {
		p.t.About(operation).Differs(runner.Difference{
			Message: strings.Replace(fmt.Sprintf("%s: status %d (%s), want no server error", operation, res.Status, traffic.Abridge(res.Tag(), 80)), " ()", "", 1),
			Detail:  string(res.Body), Rule: runner.RuleStatus, In: traffic.InStatus,
		})
	}
	return res
}

// catchUp waits until the events of the case's calls have arrived, and so are judged, by
// causing one more. Open calls cannot await theirs, since nobody knows which they raise.
func (p *player) catchUp() {
	marker := scene.Create(p.t, scene.Options{Title: "the case has ended"})
	p.t.Events().Await("session.created", runner.InSession(marker.ID))
}
