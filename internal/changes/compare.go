package changes

import (
	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/changes/formula"
	"github.com/ocsnap/ocsnap/internal/changes/schema"
	"github.com/ocsnap/ocsnap/internal/changes/serial"
)

// Compare reports what changed from one document to the next. An error is bad
// input: a schema that is defined by itself.
func Compare(old, new *contract.Document) (Report, error) { return Selection{}.Compare(old, new) }

// Compare reports what changed for the selected operations. It is bad input if a
// path or a tag selects none.
func (selected Selection) Compare(old, new *contract.Document) (Report, error) {
	docs := two[*contract.Document]{old, new}
	d := newDiffer(docs, func(r *schema.Reader, s side) *schema.Source { return r.Source(docs[s]) })
	if err := selected.check(docs); err != nil {
		return Report{}, err
	}
	d.selected = selected
	d.compareOperations()
	components := d.readComponents()
	if err := d.reader.Close(); err != nil {
		return Report{}, err
	}
	for i := range d.questions {
		q := &d.questions[i]
		q.worst = Safe
		d.answer(*q, func(c change) {
			if d.record(q.use, c); c.wire.rank() > q.worst.rank() {
				q.worst = c.wire
			}
		})
	}
	if err := d.answerPlainly(); err != nil {
		return Report{}, err
	}
	for _, compare := range d.later {
		compare()
	}
	d.compareComponents(components)
	return Report{Findings: d.findings()}, nil
}

// A differ holds one comparison. It matches first, outside in, from operations
// down to schemas, and notes each change under its root cause.
type differ struct {
	docs     two[*contract.Document]
	selected Selection
	set      *formula.Set
	reader   *schema.Reader
	sources  two[*schema.Source]

	// questions and later wait until all schemas are read, since interning cycles needs all.
	questions   []question
	later       []func()
	pairs       map[two[*schema.Schema]]*pair
	branchPairs map[branchKey]*pair
	scopes      map[*pair]*scope
	calls       map[callPair]bool
	// successors maps a component to the one that was found in its place.
	successors map[string]string

	causes map[causeKey]*cause
	order  []*cause
}

func newDiffer(docs two[*contract.Document], source func(*schema.Reader, side) *schema.Source) *differ {
	set := formula.NewSet()
	reader := schema.NewReader(set)
	return &differ{
		docs: docs, set: set, reader: reader, sources: two[*schema.Source]{source(reader, was), source(reader, now)},
		pairs: map[two[*schema.Schema]]*pair{}, branchPairs: map[branchKey]*pair{}, calls: map[callPair]bool{},
		scopes: map[*pair]*scope{}, causes: map[causeKey]*cause{}, successors: map[string]string{},
	}
}

// A side is one of the two documents.
type side int

const (
	was side = iota
	now
)

var sides = two[side]{was, now}

func (s side) other() side { return 1 - s }

func (s side) String() string { return [...]string{"old", "new"}[s] }

// two holds a thing of each side.
type two[T any] [2]T

func each[T, U any](things two[T], f func(T) U) two[U] { return two[U]{f(things[was]), f(things[now])} }

// only holds a thing for one side and nothing for the other.
func only[T any](s side, thing T) (things two[T]) {
	things[s] = thing
	return things
}

type nodes = two[*contract.Node]

// get returns a member of each node, with references left alone.
func get(n nodes, key string) nodes { return nodes{n[was].Get(key), n[now].Get(key)} }

func resolve(n nodes) nodes { return each(n, (*contract.Node).Resolve) }

// A direction says who writes a message. The body of a webhook goes the way
// of a response.
type direction uint8

const (
	request direction = 1 << iota
	response
)

func (dir direction) String() string { return [...]string{"", "request", "response", "both"}[dir] }

func (dir direction) reverse() direction { return dir ^ (request | response) }

// writer is the side whose values the other must allow: old clients write
// requests for the new server, and the new server writes responses for them.
func (dir direction) writer() side {
	if dir == request {
		return was
	}
	return now
}

// A use is one message of one operation.
type use struct {
	operation string
	direction direction
}

func (u use) going(dir direction) use { return use{u.operation, dir} }

// breaksIf is the class of a change after which only one side allows something.
func (u use) breaksIf(allowedBy side) Class {
	return classOf(u.direction.writer() == allowedBy)
}

func classOf(breaks bool) Class {
	if breaks {
		return Breaking
	}
	return Safe
}

// A question is a pair of schemas to compare for a use.
type question struct {
	use     use
	schemas two[*schema.Schema]
	// around holds the schemas, and places a change if both are left out.
	around nodes
	// worst is the gravest class of its answer.
	worst Class
}

// ask queues two schemas, each sent in its way.
func (d *differ) ask(u use, around, schemas nodes, ways two[serial.Way]) question {
	view := schema.View{Hide: "writeOnly"}
	if u.direction == request {
		view.Hide = "readOnly"
	}
	q := question{use: u, around: around}
	for _, s := range sides {
		view.Way = d.reader.Way(ways[s])
		q.schemas[s] = d.sources[s].Read(schemas[s], view)
	}
	d.questions = append(d.questions, q)
	return q
}

// asJSON is the way of both sides for most schemas.
var asJSON two[serial.Way]
