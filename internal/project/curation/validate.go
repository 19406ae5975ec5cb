package curation

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/document/naming"
	"github.com/ocsnap/ocsnap/internal/project"
	"github.com/ocsnap/ocsnap/internal/userfile"
)

// A validator finds what is wrong with a file whatever the document.
type validator struct {
	source   *userfile.File
	problems []error
}

func (v *validator) report(list string, i int, format string, args ...any) {
	v.problems = append(v.problems, v.source.Errorf(fmt.Sprintf("/%s/%d", list, i), format, args...))
}

func (f *File) validate() error {
	v := &validator{source: f.source}
	// The three states share one register, since an operation has one state.
	states := map[string]string{}
	once(v, states, "transportOwned", f.TransportOwned, StateRow.key)
	once(v, states, "declined", f.Declined, StateRow.key)
	once(v, states, "selected", f.Selected, itself)
	once(v, map[string]string{}, "pins", f.Pins, Pin.key)
	once(v, map[string]string{}, "operationIdentities", f.OperationIdentities, IdentityRow.key)
	once(v, map[string]string{}, "operationNames", f.OperationNames, OperationNameRow.key)
	once(v, map[string]string{}, "parameterNames", f.ParameterNames, ParameterNameRow.key)
	once(v, map[string]string{}, "schemaNames", f.SchemaNames, SchemaNameRow.key)
	once(v, map[string]string{}, "enumMemberNames", f.EnumMemberNames, MemberNameRow.key)
	once(v, map[string]string{}, "boundHandles", f.BoundHandles, HandleRow.key)
	once(v, map[string]string{}, "knownDefects", f.KnownDefects, DefectRow.key)
	for i := range f.Pins {
		// PowerShell prints hashes in capitals.
		f.Pins[i].Fingerprint = strings.ToLower(f.Pins[i].Fingerprint)
	}
	f.validateNames(v)
	return errors.Join(v.problems...)
}

func (f *File) validateNames(v *validator) {
	check := func(list string, i int, err error) {
		if err != nil {
			v.report(list, i, "%w", err)
		}
	}
	for i, row := range f.OperationIdentities {
		check("operationIdentities", i, checkIdentity(row.Identity))
	}
	for i, row := range f.OperationNames {
		check("operationNames", i, checkName(row.Name, f.suffix()))
	}
	for i, row := range f.ParameterNames {
		check("parameterNames", i, checkName(row.Name, ""))
	}
	for i, row := range f.SchemaNames {
		check("schemaNames", i, checkName(row.Name, ""))
	}
	for i, row := range f.EnumMemberNames {
		check("enumMemberNames", i, checkName(row.Name, ""))
	}
}

func checkIdentity(identity string) error {
	if !naming.WellFormed(identity) {
		return fmt.Errorf(`the identity %q is itself malformed; use dotted segments, and no "server" before two others`, identity)
	}
	return nil
}

func checkName(name, suffix string) error {
	switch {
	case !naming.IsIdentifier(name):
		return fmt.Errorf("the name %q is no identifier; use letters, digits and _, and no digit first", name)
	case !strings.HasSuffix(name, suffix):
		return fmt.Errorf(`the name %q must end in %q, or "nameSuffix" in %s must say otherwise`, name, suffix, project.Curation)
	}
	return nil
}

// once reports each row whose key is in the register already.
func once[R any](v *validator, register map[string]string, list string, rows []R, key func(R) string) {
	for i, row := range rows {
		if first, repeated := register[key(row)]; repeated {
			v.report(list, i, "%s has a second row here; the first is on line %d; keep one", key(row), v.source.Line(first))
			continue
		}
		register[key(row)] = fmt.Sprintf("/%s/%d", list, i)
	}
}

func knownCheck(check string) error {
	if slices.Contains(Checks, check) {
		return nil
	}
	if hint := userfile.DidYouMean(check, Checks); hint != "" {
		return fmt.Errorf("unknown check %q%s", check, hint)
	}
	return fmt.Errorf("unknown check %q; the checks are %s", check, strings.Join(Checks, ", "))
}

func itself(s string) string { return s }
