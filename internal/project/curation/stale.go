package curation

import (
	"fmt"
	"slices"

	"github.com/ocsnap/ocsnap/internal/document/naming"
	"github.com/ocsnap/ocsnap/internal/userfile"
	"github.com/ocsnap/ocsnap/inventory"
)

// A StaleRow is a row whose subject is gone, or that is no longer needed.
type StaleRow struct {
	// Item is "row:<list>/<subject>", by which a refresh acknowledges it.
	Item    string `json:"item"`
	Message string `json:"message"`

	subject string
	line    int
}

type sweeper struct {
	source *userfile.File
	remove bool
	// only, if set, is the item of the one row to take for stale.
	only  string
	stale []StaleRow
}

// sweep notes each row for which why has an answer.
func sweep[R any](s *sweeper, list string, rows *[]R, key, why func(R) string) {
	kept := (*rows)[:0:0]
	for i, row := range *rows {
		item, reason := fmt.Sprintf("row:%s/%s", list, key(row)), why(row)
		if (s.only == "" && reason == "") || (s.only != "" && s.only != item) {
			kept = append(kept, row)
			continue
		}
		stale := StaleRow{
			Item:    item,
			Message: fmt.Sprintf("the %s row for %s is stale: %s", list, key(row), reason),
			subject: key(row),
		}
		if s.source != nil {
			stale.line = s.source.Line(fmt.Sprintf("/%s/%d", list, i))
		}
		s.stale = append(s.stale, stale)
	}
	if s.remove {
		*rows = kept
	}
}

// staleRows returns the stale rows but pins, and removes them if asked to.
func (e *examination) staleRows(remove bool) []StaleRow {
	return e.sweepRows(&sweeper{source: e.source, remove: remove})
}

// sweepRows takes the lists that decide names before those that hold names.
func (e *examination) sweepRows(s *sweeper) []StaleRow {
	sweep(s, "targetSurface", &e.TargetSurface, itself, e.staleTarget)
	sweep(s, "selected", &e.Selected, itself, e.staleSelected)
	sweep(s, "transportOwned", &e.TransportOwned, StateRow.key, e.staleOwned)
	sweep(s, "declined", &e.Declined, StateRow.key, func(r StateRow) string { return e.gone(r.OperationID) })
	sweep(s, "operationIdentities", &e.OperationIdentities, IdentityRow.key, e.staleIdentity)
	sweep(s, "boundHandles", &e.BoundHandles, HandleRow.key, e.staleHandle)
	sweep(s, "operationNames", &e.OperationNames, OperationNameRow.key, e.staleOperationName)
	sweep(s, "parameterNames", &e.ParameterNames, ParameterNameRow.key, e.staleParameterName)
	sweep(s, "schemaNames", &e.SchemaNames, SchemaNameRow.key, e.staleSchemaName)
	sweep(s, "enumMemberNames", &e.EnumMemberNames, MemberNameRow.key, e.staleMemberName)
	sweep(s, "knownDefects", &e.KnownDefects, DefectRow.key, e.staleDefect)
	return s.stale
}

const sameAsMechanical = "it gives the name that the naming grammar gives"

func (e *examination) gone(key string) string {
	if e.ops.has(key) {
		return ""
	}
	return "the document has no such operation"
}

func (e *examination) staleTarget(pattern string) string {
	if len(e.ops.matching(pattern)) == 0 {
		return "it matches no operation"
	}
	return ""
}

func (e *examination) staleSelected(key string) string {
	if e.ops[key].WebSocket {
		return "it is a WebSocket operation, which can only be transport-owned or declined"
	}
	return e.gone(key)
}

func (e *examination) staleOwned(row StateRow) string {
	if op, ok := e.ops[row.OperationID]; ok && inventory.TransportOf(op) == inventory.HTTP {
		return "it is a plain HTTP operation, which needs no transport of its own"
	}
	return e.gone(row.OperationID)
}

func (e *examination) staleIdentity(row IdentityRow) string {
	switch {
	case !e.ops.has(row.OperationID) && e.ops.has(row.Identity):
		return "upstream has repaired the id to " + row.Identity
	case e.ops.has(row.OperationID) && naming.WellFormed(row.OperationID) && e.ops[row.OperationID].ID == row.OperationID:
		return "the id is well formed"
	}
	return e.gone(row.OperationID)
}

func (e *examination) staleHandle(row HandleRow) string {
	if slices.ContainsFunc(e.ops.keys(), func(key string) bool { return e.bound(key) && naming.Group(e.identity(key)) == row.Group }) {
		return ""
	}
	return fmt.Sprintf("no operation of the group has the path parameter %q", row.Parameter)
}

func (e *examination) staleOperationName(row OperationNameRow) string {
	if e.ops.has(row.OperationID) && e.grammarName(row.OperationID) == row.Name {
		return sameAsMechanical
	}
	return e.gone(row.OperationID)
}

func (e *examination) staleParameterName(row ParameterNameRow) string {
	switch {
	case !e.ops.has(row.OperationID):
		return e.gone(row.OperationID)
	case !slices.Contains(wireNames(e.ops[row.OperationID]), row.Parameter):
		return "the operation has no such parameter"
	case naming.Parameter(row.Parameter) == row.Name:
		return sameAsMechanical
	}
	return ""
}

func (e *examination) staleSchemaName(row SchemaNameRow) string {
	i := slices.IndexFunc(e.duplicates(), func(d inventory.Duplicate) bool { return d.Name == row.Schema })
	switch {
	case e.doc.At("/components/schemas").Get(row.Schema) == nil:
		return "the document has no such component"
	case i >= 0 && e.duplicates()[i].Folds:
		return "it folds into " + e.duplicates()[i].Base
	case i < 0 && naming.Type(row.Schema) == row.Name:
		return sameAsMechanical
	}
	return ""
}

func (e *examination) staleMemberName(row MemberNameRow) string {
	switch schema := e.schema(row.Schema); {
	case schema == nil:
		return "the document has no such schema"
	case !slices.Contains(enumValues(schema), row.Value):
		return "the schema has no such enum value"
	case naming.Member(row.Value) == row.Name:
		return sameAsMechanical
	}
	return ""
}

func (e *examination) staleDefect(row DefectRow) string {
	if slices.ContainsFunc(e.defects(), func(d inventory.Defect) bool { return d.Kind == row.Kind && d.Subject == row.Subject }) {
		return ""
	}
	return "the document has no such defect"
}
