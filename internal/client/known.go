package client

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/project/tolerance"
	"github.com/ocsnap/ocsnap/internal/traffic"
)

// What every server reads, though no document names it.
const (
	tokenParameter  = "auth_token"
	directoryHeader = "x-opencode-directory"
)

// A sign is traffic that meets a known difference which no checker finds. It is
// listed only for a server that has a tolerance for the case.
type sign struct{ caseID, message string }

var (
	tokenInQuery      = sign{"auth/query-token", "the client sends its credential as ?" + tokenParameter}
	directoryInHeader = sign{"protocol/directory-header", "the client sends the header " + directoryHeader}
	strayAccepted     = sign{"protocol/unknown-field", "a body with an undeclared key was accepted"}
	unnamedFrame      = sign{"protocol/event-line", "a frame has no event line"}

	signs = []sign{strayAccepted, tokenInQuery, directoryInHeader, unnamedFrame}
)

// explain returns the known differences that are worded as a finding is, whatever case recorded them.
func explain(known tolerance.Baseline, op *api.Operation, f traffic.Finding) []Explanation {
	message := f.Message()
	return explanations(known, func(t tolerance.Tolerance) bool {
		line, named := strings.CutPrefix(t.Mismatch, f.Operation+": ")
		// A derived case has its operation in its id instead, and an event reads the same on every stream.
		derived := op != nil && t.Names(path.Join(path.Dir(t.Case), op.ID))
		if !named && !derived && f.In != traffic.InEvent {
			return false
		}
		const anyFile = ", the document declares application/octet-stream"
		switch t.Mismatch = line; {
		case f.Rule == traffic.RuleFault:
			return strings.HasPrefix(line, fmt.Sprintf("status %d ", f.Status)) // an export declares it, and the tolerance says that it is not declared
		case f.In == traffic.InStatus && f.Rule == traffic.RuleUndeclared && strings.HasPrefix(line, fmt.Sprintf("status %d (not declared", f.Status)):
			return true // so worded by a case that wanted another status
		case f.Rule == traffic.RuleMediaType && strings.HasSuffix(message, anyFile):
			return strings.HasPrefix(line, fmt.Sprintf("status %d has media type ", f.Status)) && strings.HasSuffix(line, anyFile)
		}
		return known.Excuses(t, message)
	})
}

// explanations gives each reason once.
func explanations(known tolerance.Baseline, applies func(tolerance.Tolerance) bool) (all []Explanation) {
	for _, t := range known.Tolerances {
		if applies(t) && !slices.ContainsFunc(all, func(e Explanation) bool { return e.Reason == t.Reason }) {
			all = append(all, Explanation{Reason: t.Reason, Advice: t.Advice, Case: t.Case})
		}
	}
	return all
}
