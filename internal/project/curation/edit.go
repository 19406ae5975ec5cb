package curation

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/project"
	"github.com/ocsnap/ocsnap/internal/userfile"
)

// An Editor changes rows. Its errors are bad input.
type Editor struct {
	e    *examination
	done []string
}

// Edited says what an edit did, a sentence for each row.
type Edited struct {
	Done []string `json:"done"`
}

// Edit returns the file's bytes after change. It refuses a change that would
// make a row stale or a name collide. f stays as it is.
func (f *File) Edit(doc *contract.Document, change func(*Editor) error) (Edited, []byte, error) {
	next, err := f.reread()
	if err != nil {
		return Edited{}, nil, err
	}
	editor := &Editor{e: next.examine(doc), done: []string{}}
	if err := change(editor); err != nil {
		return Edited{}, nil, err
	}
	if next, err = next.reread(); err != nil {
		return Edited{}, nil, fmt.Errorf("nothing was written, since the result would be refused: %w", err)
	}
	known := f.examine(doc).findings(nil)
	var problems []error
	for _, finding := range next.examine(doc).findings(nil) {
		if !slices.ContainsFunc(known, func(k Finding) bool { return k.Message == finding.Message }) {
			problem, _, _ := strings.Cut(finding.Message, "; ")
			problems = append(problems, badinput.Errorf("nothing was written, since then %s", problem))
		}
	}
	if err := errors.Join(problems...); err != nil {
		return Edited{}, nil, err
	}
	data, err := next.Bytes()
	return Edited{Done: editor.done}, data, err
}

func (ed *Editor) did(format string, args ...any) {
	ed.done = append(ed.done, fmt.Sprintf(format, args...))
}

// SetState gives the operations that the patterns match a state. With
// onlyPending, it leaves alone those that have one.
func (ed *Editor) SetState(patterns []string, state State, reason string, onlyPending bool) error {
	keys, err := ed.e.ops.expand(patterns)
	if err != nil {
		return err
	}
	for _, key := range keys {
		was, wasReason := ed.e.state(key)
		switch {
		case (onlyPending && was != Pending) || (was == state && wasReason == reason):
		case state == Selected && ed.e.ops[key].WebSocket && !slices.Contains(patterns, key):
			ed.did("%s stays %s: a WebSocket operation cannot be selected", key, was)
		default:
			ed.e.setState(key, state, reason)
			ed.did("%s is %s", key, state)
		}
		if _, pinned := find(ed.e.Pins, key); !pinned && ed.e.needsPin(key) {
			if err := ed.AddPin(key, false, ""); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *File) setState(key string, state State, reason string) {
	if state != TransportOwned {
		drop(&f.TransportOwned, key)
	}
	if state != Declined {
		drop(&f.Declined, key)
	}
	f.Selected = slices.DeleteFunc(f.Selected, func(selected string) bool { return selected == key })
	switch state {
	case TransportOwned:
		put(&f.TransportOwned, StateRow{key, reason})
	case Declined:
		put(&f.Declined, StateRow{key, reason})
	case Selected:
		// In a sorted list this is its place, and in any other as good as any.
		at, _ := slices.BinarySearch(f.Selected, key)
		f.Selected = slices.Insert(f.Selected, at, key)
	}
}

// SetTarget replaces the target surface.
func (ed *Editor) SetTarget(patterns []string) error {
	keys, err := ed.e.ops.expand(patterns)
	if err != nil {
		return err
	}
	ed.e.TargetSurface = patterns
	if slices.Contains(patterns, "*") {
		ed.e.TargetSurface = nil
	}
	ed.did("the target surface is %d of %d operations", len(keys), len(ed.e.ops))
	return nil
}

// SetChecks turns checks on or off; "all" stands for each.
func (ed *Editor) SetChecks(checks []string, on bool) error {
	checks, err := ExpandChecks(checks)
	if err != nil {
		return err
	}
	for _, check := range checks {
		switch was := slices.Contains(ed.e.Checks, check); {
		case on && !was:
			ed.e.Checks = append(ed.e.Checks, check)
			ed.did("the check %s is on; findings: %d", check, len(ed.e.missingRows(check)))
		case was && !on:
			ed.e.Checks = slices.DeleteFunc(ed.e.Checks, func(c string) bool { return c == check })
			ed.did("the check %s is off", check)
		}
	}
	return nil
}

// ExpandChecks spells out "all", and refuses an unknown check.
func ExpandChecks(checks []string) ([]string, error) {
	for _, check := range checks {
		if err := knownCheck(check); err != nil && check != "all" {
			return nil, badinput.Mark(err)
		}
	}
	if slices.Contains(checks, "all") {
		return Checks, nil
	}
	return checks, nil
}

// SetIdentity adds or replaces an operation-identity row.
func (ed *Editor) SetIdentity(operation, identity, reason string) error {
	key, err := ed.e.ops.one(operation)
	if err := errors.Join(err, checkIdentity(identity)); err != nil {
		return badinput.Mark(err)
	}
	put(&ed.e.OperationIdentities, IdentityRow{key, identity, reason})
	ed.did("%s has the identity %s", key, identity)
	return nil
}

// NameOperation adds or replaces an operation-name row.
func (ed *Editor) NameOperation(operation, name, reason string) error {
	key, err := ed.e.ops.one(operation)
	if err := errors.Join(err, checkName(name, ed.e.suffix())); err != nil {
		return badinput.Mark(err)
	}
	put(&ed.e.OperationNames, OperationNameRow{key, name, reason})
	ed.did("%s is named %s", key, name)
	return nil
}

// NameParameter adds or replaces a parameter-name row.
func (ed *Editor) NameParameter(operation, parameter, name, reason string) error {
	key, err := ed.e.ops.one(operation)
	if err := errors.Join(err, checkName(name, "")); err != nil {
		return badinput.Mark(err)
	}
	if wire := wireNames(ed.e.ops[key]); !slices.Contains(wire, parameter) {
		return badinput.Errorf("%s has no parameter %q%s", key, parameter, userfile.DidYouMean(parameter, wire))
	}
	put(&ed.e.ParameterNames, ParameterNameRow{key, parameter, name, reason})
	ed.did("the parameter %s of %s is named %s", parameter, key, name)
	return nil
}

// NameSchema adds or replaces a schema-name row.
func (ed *Editor) NameSchema(schema, name, reason string) error {
	if err := errors.Join(ed.checkSchema(schema), checkName(name, "")); err != nil {
		return badinput.Mark(err)
	}
	put(&ed.e.SchemaNames, SchemaNameRow{schema, name, reason})
	ed.did("%s is named %s", schema, name)
	return nil
}

// NameMember adds or replaces an enum member-name row.
func (ed *Editor) NameMember(schema, value, name, reason string) error {
	if err := errors.Join(ed.checkSchema(schema), checkName(name, "")); err != nil {
		return badinput.Mark(err)
	}
	if values := enumValues(ed.e.schema(schema)); !slices.Contains(values, value) {
		return badinput.Errorf("%s has no enum value %q%s", schema, value, userfile.DidYouMean(value, values))
	}
	put(&ed.e.EnumMemberNames, MemberNameRow{schema, value, name, reason})
	ed.did("the value %q of %s is named %s", value, schema, name)
	return nil
}

func (ed *Editor) checkSchema(schema string) error {
	if ed.e.schema(schema) == nil {
		return fmt.Errorf("the document has no schema %q%s", schema, userfile.DidYouMean(schema, ed.e.components()))
	}
	return nil
}

// Bind adds or replaces a group's bound handle.
func (ed *Editor) Bind(group, parameter, reason string) error {
	put(&ed.e.BoundHandles, HandleRow{group, parameter, reason})
	ed.did("operations of %s with {%s} are on a bound handle", group, parameter)
	return nil
}

// Excuse records a known defect.
func (ed *Editor) Excuse(subject, kind, reason string) error {
	row := DefectRow{subject, kind, reason}
	if ed.e.staleDefect(row) != "" {
		return badinput.Errorf("%s has no defect %q; `ocsnap inventory --check defects,unions` lists them", subject, kind)
	}
	put(&ed.e.KnownDefects, row)
	ed.did("the defect %s of %s is known", kind, subject)
	return nil
}

// Remove removes the row "<list>/<subject>".
func (ed *Editor) Remove(row string) error {
	row = strings.TrimPrefix(row, "row:")
	if len(ed.e.sweepRows(&sweeper{remove: true, only: "row:" + row})) == 0 {
		return badinput.Errorf("%s has no row %q; name one as LIST/SUBJECT, such as operationNames/session.fork", project.Curation, row)
	}
	ed.did("removed %s", row)
	return nil
}

// Prune removes the stale rows and pins.
func (ed *Editor) Prune() error {
	for _, row := range append(ed.e.stalePins(), ed.e.staleRows(true)...) {
		ed.did("removed, as %s", row.Message)
	}
	return nil
}
