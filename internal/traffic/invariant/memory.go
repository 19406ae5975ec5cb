// Package invariant judges what must hold across all the traffic of one server,
// whichever requests are sent. docs/invariants.md lists the invariants.
//
// A Memory observes a traffic.Client. An answer that disagrees with its own
// request is a finding at once. The live stream tells the memory which things
// there are, and the history of what is said of each. Answers race events, so what
// an answer says of a thing is a claim, which later events may still bear out. It
// is a breach only if they have not once the stream has settled.
package invariant

import (
	"fmt"
	"slices"
	"sync"

	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/traffic"
)

const (
	// maxSize bounds what a memory holds, in estimated bytes. A whole run takes 6 MiB.
	maxSize = 64 << 20
	// maxBreaches bounds the different breaches of one server. The first makes the run fail.
	maxBreaches = 200
	// maxBody bounds an answer or event that is looked into. Only catalogs and files are longer.
	maxBody = 1 << 20
)

// Options says what is known of a server before it is observed.
type Options struct {
	Spec *api.Model
	// Events is what is known of the live stream's event types.
	Events *api.Events
	V1     bool
	// Fresh says that the server had no sessions or projects when its live stream opened.
	// Otherwise only what the observed client makes is judged.
	Fresh bool
	// Own, if set, tells the folders that were made for the observed client.
	Own func(folder string) bool
}

// A Breach is a finding that took more than one exchange or event to show.
type Breach struct {
	traffic.Finding
	// Detail has the ids and values, which differ from run to run.
	Detail string
	Record *traffic.Record
}

// A tick orders what a memory was told. Zero is never.
type tick int64

// Memory is what one server has been seen to do. It is safe for concurrent use.
type Memory struct {
	options  Options
	effects  map[string][]effect
	families map[string]*family
	catalogs map[string]bool
	// skipsOthers is set if a session's sequence may have gaps that cannot be told from losses.
	skipsOthers bool

	mu  sync.Mutex
	now tick
	// live is the exchange of the live stream while it is open.
	live     *exchange
	heardOne chan struct{} // closed at the next event; nil while nobody waits
	writing  []*exchange   // not yet answered
	// marker is the text whose arrival in an event is waited for, until it has come.
	marker   string
	breaches []Breach
	knowledge
}

// knowledge is what a memory starts afresh when it is full.
type knowledge struct {
	size int
	// whole is set while every thing of the server was born under observation.
	whole bool
	// forgot is when it began afresh. From then on that is not even so of the client's own folders.
	forgot tick

	things   map[thingKey]*thing
	sessions []*thing // oldest first
	events   map[string]eventNote
	// mentions holds the events that a write or a catalog may be announced by.
	mentions map[mention][]*heard
	// given holds what requests have said, and so may come back unannounced.
	given   map[gift]bool
	doubles map[string]*doubling
	last    string // the digest of the latest event

	claims  []claim
	sweepAt int
}

// New returns the memory of one server. It judges only whether answers agree
// with their requests, until it is given the live stream.
func New(o Options) *Memory {
	m := &Memory{options: o, effects: effectsOnV2, families: familiesOf(o.Events), catalogs: catalogsOf(o), skipsOthers: skipsOthers(o)}
	if o.V1 {
		m.effects = effectsOnV1
	}
	m.knowledge = newKnowledge()
	m.whole = o.Fresh
	return m
}

func newKnowledge() knowledge {
	return knowledge{
		things: map[thingKey]*thing{}, events: map[string]eventNote{}, mentions: map[mention][]*heard{},
		given: map[gift]bool{}, doubles: map[string]*doubling{},
	}
}

// lock begins one observation.
func (m *Memory) lock() {
	m.mu.Lock()
	m.now++
	if m.size > maxSize {
		m.knowledge = newKnowledge()
		m.forgot = m.now
	}
}

// ours reports whether all that happens in a folder, and to a session, has been
// observed. Either may be missing.
func (m *Memory) ours(s *thing, folder string) bool {
	return m.whole || s != nil && s.log.ours || m.ownFolder(folder)
}

func (m *Memory) ownFolder(folder string) bool {
	return m.forgot == 0 && folder != "" && m.options.Own != nil && m.options.Own(folder)
}

// A claim returns how the events so far fail to bear out an answer or another
// event, or nil. Once it is nil it stays so.
type claim struct {
	made  tick
	check func() *Breach
}

// undecided is what a claim returns while there is nothing to hold it against. It is never reported or waited for.
var undecided = &Breach{}

// claim keeps a check that does not hold yet. It holds on to about so many bytes.
func (m *Memory) claim(size int, check func() *Breach) {
	if check() == nil {
		return
	}
	if len(m.claims) >= m.sweepAt {
		m.sweep()
	}
	m.claims, m.size = append(m.claims, claim{m.now, check}), m.size+size
}

func (m *Memory) sweep() {
	m.claims = slices.DeleteFunc(m.claims, func(c claim) bool { return c.check() == nil })
	m.sweepAt = 2*len(m.claims) + 64
}

func (m *Memory) note(b *Breach) {
	known := func(old Breach) bool { return old.Finding == b.Finding }
	if b != nil && b != undecided && len(m.breaches) < maxBreaches && !slices.ContainsFunc(m.breaches, known) {
		m.breaches = append(m.breaches, *b)
	}
}

// A place is where in an answer or event a finding would be.
type place struct {
	at     traffic.Finding
	record func() *traffic.Record
}

func (p place) under(pointer string) place {
	p.at.Pointer += pointer
	return p
}

func (p place) finding(rule traffic.Rule, format string, args ...any) traffic.Finding {
	p.at.Rule, p.at.Problem = rule, fmt.Sprintf(format, args...)
	p.at.Pointer = traffic.Abridge(p.at.Pointer, maxValue)
	return p.at
}

func (p place) breach(rule traffic.Rule, detail, format string, args ...any) *Breach {
	return &Breach{Finding: p.finding(rule, format, args...), Detail: detail, Record: p.record()}
}
