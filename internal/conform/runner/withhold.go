package runner

import (
	"errors"
	"reflect"
	"slices"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/traffic"
	"github.com/ocsnap/ocsnap/internal/traffic/recorded"
	"github.com/ocsnap/ocsnap/internal/traffic/withhold"
)

// withholds reports whether the run may keep only the shapes of what it saw.
func (r *run) withholds() bool { return r.attached() && !r.options.Disposable }

// Own says that a text is the case's own, like a literal in the source of a
// built-in case. Nothing that came from the server may be passed.
func (t *T) Own(text string) {
	t.run.mu.Lock()
	defer t.run.mu.Unlock()
	if t.run.withholds() && !slices.Contains(t.run.ownTexts, text) {
		t.run.ownTexts = append(t.run.ownTexts, text)
	}
}

// vocabulary returns all that the run knows to be public so far.
func (r *run) vocabulary() *withhold.Vocabulary {
	v := withhold.New()
	// Embedded files can always be read, and less vocabulary only withholds more.
	_ = v.AllowSource(traffic.Source)
	if r.options.Source != nil {
		_ = v.AllowSource(r.options.Source)
	}
	for _, spec := range []*api.Model{r.spec, r.served} {
		if spec != nil {
			v.AllowDocument(spec.Document)
		}
	}
	if r.checker != nil {
		for _, l := range r.checker.Lenders {
			v.AllowDocument(l.Model.Document)
		}
	}
	for _, c := range r.selected {
		v.Allow(c.ID, c.Claim)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	v.Allow(r.ownTexts...)
	v.Allow(r.version)
	return v
}

// withheldError is for an error that may quote the server.
func (r *run) withheldError(err error) error {
	if !r.withholds() {
		return err
	}
	return errors.New(r.vocabulary().Line(err.Error()))
}

// ours names the fields of a saved run that no text from a server can reach, or
// that are withheld already. Every other string is taken to quote the server.
var ours = map[string]bool{
	"Run.Format": true, "Run.Document": true, "Run.Seal": true, "Run.Baseline": true, "Run.BorrowedFrom": true, "Run.Selection": true, "Run.LeftBehind": true, "Run.Inputs": true,
	"Server.Version": true, "Server.Runtime": true, "Server.URL": true,
	"Case.ID": true, "Case.Claim": true, "Case.Advice": true, "Case.Outcome": true, "Case.Operations": true,
	"Operation.ID": true, "Operation.Method": true, "Operation.Path": true, "Operation.Summary": true,
	"Operation.Transport": true, "Operation.Declared": true, "Operation.Untested": true, "Operation.Reread": true,
	"Mismatch.Rule": true, "Mismatch.Operation": true, "Mismatch.In": true, "Mismatch.Message": true, "Run.Events": true,
	// Whole types: an exchange is withheld as it leaves its record, and a tolerance is the user's own.
	"Exchange": true, "Tolerance": true,
}

// withholdValues is the last step before a run leaves the runner, so no verdict depends on it.
func (r *run) withholdValues(result *runfile.Run, v *withhold.Vocabulary) {
	result.ValuesWithheld, result.Server.URL = true, withhold.Address(r.options.URL)
	for _, c := range result.Cases {
		if slices.ContainsFunc(r.selected, func(s Case) bool { return s.ID == c.ID && s.OfDocuments }) {
			continue
		}
		for i := range c.Mismatches {
			// A tolerated line stands in the tolerance anyway.
			if m := &c.Mismatches[i]; m.Tolerance == nil || m.Tolerance.Mismatch != m.Message {
				shown := v.Line(m.Message)
				m.Message, m.Withheld = shown, shown != m.Message
			}
		}
	}
	result.Events = withheldEvents(v, result.Events)
	withholdStrings(v, reflect.ValueOf(result).Elem())
}

func withholdStrings(v *withhold.Vocabulary, value reflect.Value) {
	switch value.Kind() {
	case reflect.String:
		value.SetString(v.Line(value.String()))
	case reflect.Pointer:
		withholdStrings(v, value.Elem())
	case reflect.Slice:
		for i := range value.Len() {
			withholdStrings(v, value.Index(i))
		}
	case reflect.Struct:
		name := value.Type().Name()
		for field, member := range value.Fields() {
			if field.IsExported() && !ours[name] && !ours[name+"."+field.Name] {
				withholdStrings(v, member)
			}
		}
	case reflect.Map, reflect.Interface:
		value.SetZero()
	default:
	}
}

// withheldEvents counts the types that a plugin named as one.
func withheldEvents(v *withhold.Vocabulary, events []recorded.Event) []recorded.Event {
	shown, unnamed := []recorded.Event{}, recorded.Event{Type: withhold.Placeholder}
	for _, e := range events {
		if e.Sample != "" {
			e.Sample = v.Received(e.Sample, false)
		}
		if e.Declared || v.Line(e.Type) == e.Type {
			shown = append(shown, e)
			continue
		}
		unnamed.Seen, unnamed.Validated = unnamed.Seen+e.Seen, unnamed.Validated+e.Validated
		unnamed.Invalid, unnamed.Unchecked = unnamed.Invalid+e.Invalid, unnamed.Unchecked+e.Unchecked
		unnamed.Borrowed, unnamed.Lender = unnamed.Borrowed+e.Borrowed, max(unnamed.Lender, e.Lender)
	}
	if unnamed.Seen > 0 {
		shown = slices.Insert(shown, 0, unnamed)
	}
	return shown
}
