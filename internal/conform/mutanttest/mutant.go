// Package mutanttest measures the suite against faults that nobody wrote.
//
// A message is a request, an answer or an event, as it passes a proxy. A mutant is a
// server with one fault, made by editing messages. The population is every mutant that the
// document and a recording of an honest run give. docs/conformance.md has the method.
package mutanttest

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"net/http"
	"slices"

	"github.com/ocsnap/ocsnap/internal/document/api"
)

type side int

const (
	request side = iota
	answer
	event
)

type message struct {
	Side side
	// Source is the operation, or the type of an event as the document names it.
	Source string
	// Query is that of a request.
	Query string
	// Asked is the same for the answers to equal requests.
	Asked  [sha256.Size]byte
	Status int
	Header http.Header
	Body   string
}

func (m message) failed() bool { return m.Side == answer && m.Status/100 != 2 }

// An edit returns what is passed on in a message's place. Only an event may be lost or doubled.
type edit func(message) []message

func changes(m message, edited []message) bool {
	if len(edited) != 1 {
		return true
	}
	e := edited[0]
	return e.Body != m.Body || e.Query != m.Query || e.Status != m.Status || len(e.Header) != len(m.Header)
}

// Kinds holds the kinds of mutant.
var Kinds = []string{"ignore", "swap", "drop", "repeat", "empty", "freeze"}

// Mutant is one fault.
type Mutant struct {
	Kind, Target string
	// weight is its chance to be drawn, beside that of the others of its kind.
	weight float64
	// start returns the edit for one server.
	start func() edit
	// idKind is the kind of id that a swap needs another of.
	idKind string
}

func (m Mutant) String() string { return m.Kind + " " + m.Target }

// Population returns every mutant, and apart from them those that the document proves to change nothing.
func Population(spec *api.Model, r *Recording) (all, idle []Mutant) {
	ofEvents, idle := eventMutants(spec)
	return slices.Concat(ignoreMutants(spec), swapMutants(spec, r), ofEvents, freezeMutants(spec)), idle
}

// Sample draws as many of each kind. Those that change no recorded traffic are sure to survive, so they get
// their share of a kind and not what luck gives them: that narrows the spread between seeds, and keeps the mean.
func (r *Recording) Sample(population []Mutant, seed uint64, each int) (sample []Mutant) {
	// A lot comes from the seed and a name alone, so a sample changes little when the population does.
	lot := func(name string) float64 {
		sum := sha256.Sum256(fmt.Append(nil, seed, " ", name))
		return float64(binary.BigEndian.Uint64(sum[:])) / math.MaxUint64
	}
	draw := func(from []Mutant, n int) []Mutant {
		// This order draws by weight, without replacement.
		key := func(m Mutant) float64 { return -math.Log(lot(m.String())) / m.weight }
		slices.SortFunc(from, func(a, b Mutant) int { return cmp.Compare(key(a), key(b)) })
		return from[:min(n, len(from))]
	}
	for _, kind := range Kinds {
		touching, untouching := r.divide(population, kind)
		if len(touching)+len(untouching) == 0 {
			continue
		}
		share := weigh(untouching) / (weigh(touching) + weigh(untouching))
		sure := draw(untouching, int(share*float64(each)+lot(kind)))
		sample = slices.Concat(sample, draw(touching, each-len(sure)), sure)
	}
	return sample
}

// divide parts the mutants of a kind by whether they change any recorded traffic.
func (r *Recording) divide(population []Mutant, kind string) (touching, untouching []Mutant) {
	for _, m := range population {
		switch {
		case m.Kind != kind:
		case len(r.touchedBy(m)) > 0:
			touching = append(touching, m)
		default:
			untouching = append(untouching, m)
		}
	}
	return touching, untouching
}

func weigh(mutants []Mutant) (sum float64) {
	for _, m := range mutants {
		sum += m.weight
	}
	return sum
}

// on makes a mutant that edits the messages of one source, and remembers nothing.
func on(kind, target string, s side, source string, change edit) Mutant {
	return Mutant{Kind: kind, Target: target, weight: 1, start: func() edit {
		return func(m message) []message {
			if m.Side != s || m.Source != source {
				return []message{m}
			}
			return change(m)
		}
	}}
}

// freezeMutants answer a read for ever as they did when it first succeeded, like a cache that nothing clears.
func freezeMutants(spec *api.Model) (all []Mutant) {
	for _, op := range spec.Operations() {
		if op.Method != http.MethodGet || op.Transport != api.HTTP {
			continue
		}
		name := op.String()
		all = append(all, Mutant{Kind: "freeze", Target: name, weight: 1, start: func() edit {
			first := map[[sha256.Size]byte]message{}
			return func(m message) []message {
				if m.Side != answer || m.Source != name {
					return []message{m}
				}
				old, known := first[m.Asked]
				if known && (old.Status != m.Status || old.Body != m.Body) {
					return []message{old}
				}
				if !m.failed() {
					first[m.Asked] = m
				}
				return []message{m}
			}
		}})
	}
	return all
}
