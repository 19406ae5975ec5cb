package invariant

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/ocsnap/ocsnap/internal/traffic"
)

// state sets the facts of an effect, from the data of an event.
func (m *Memory) state(e *event, t *thing, f effect, data *value) {
	for fact := range strings.FieldsSeq(f.facts) {
		if fact[0] == '/' {
			object := data.At(strings.TrimSuffix(fact, "/"))
			// What it no longer has is gone.
			for _, name := range t.names {
				m.set(t, name, factOf(object, name), e.Type)
			}
			for _, member := range members(object) {
				m.set(t, token(member.Key), spell(member.Value), e.Type)
			}
			continue
		}
		fact, source, moved := strings.Cut(fact, "=")
		if !moved {
			source = fact
		}
		switch to, known := e.source(source, data), t.latest(fact); {
		case f.role != repeats:
			m.set(t, fact, to, e.Type)
		case !t.isLoose() && !t.allows(fact, to, 0):
			detail := fmt.Sprintf("of %s it is %s, and was %s", t.id, to, known.value)
			m.fault(e, e.place.under(e.dataPointer+"/"+source).breach(traffic.RuleReadBack, detail, "differs from the event %s", known.by))
		}
	}
}

// source returns the value that the right side of a fact stands for.
func (e *event) source(source string, data *value) string {
	switch {
	case source == "":
		return nothing
	case source == "!":
		return something
	case source == "*", source[0] == '^' && e.session == nil:
		return anything
	case source == "0":
		return source
	case source[0] == '\'':
		return strconv.Quote(source[1:])
	case source[0] == '^':
		return e.session.latest(source[1:]).value
	case strings.HasPrefix(source, "../"):
		return factOf(e.root, source[len("../"):])
	}
	return factOf(data, source)
}

const something = "something"

// factOf reads a fact from an object. A fact is a pointer without its first
// slash, and if it ends in ? says only whether there is such a value.
func factOf(object *value, fact string) string {
	pointer, whether := strings.CutSuffix(fact, "?")
	v := object.At("/" + pointer)
	if whether && present(v) {
		return something
	}
	return spell(v)
}
