package derived

import (
	"net/http"
	"regexp"
	"slices"

	"github.com/ocsnap/ocsnap/internal/document/api"
)

var (
	// inertWrites change nothing but the server's own records. Any other write,
	// and so any that ships later, is taken to run commands, write files or dial out.
	inertWrites = regexp.MustCompile(`^(POST|PUT|PATCH|DELETE) (/api)?(/experimental)?(` +
		`/session(/\{\w+\}(/(fork|agent|model|view|interrupt|abort|(inbox|form|permissions?|question|instructions/entries)(/.*)?))?)?` +
		`|/(permission|question)/.*|/project/\{\w+\}|/credential/\{\w+\}(/activate)?)$`)

	// touchyReads hand their input to a program, a plugin or the file system.
	touchyReads = regexp.MustCompile(`/(fs|file|vcs|diff|worktree|shell|pty|persistent-pty|terminal|plugin|mcp|client-mcp|lsp|formatter|artifacts|media|auth)(/|$)`)

	// forbiddenReads dial out, download a program, or wait for a terminal user.
	forbiddenReads = regexp.MustCompile(`/(find|usage|voice|console|tui)(/|$)`)
)

// inert reports whether an operation may be sent generated values.
func inert(op *api.Operation) bool {
	if op.Method == "GET" {
		return !touchyReads.MatchString(op.Path) && !forbiddenReads.MatchString(op.Path)
	}
	return inertWrites.MatchString(op.String())
}

// callable reports whether an operation may be sent a request that it would carry out.
func callable(op *api.Operation) bool {
	return inert(op) || op.Method == "GET" && !forbiddenReads.MatchString(op.Path)
}

// needsSeal is the reason to skip a request that only a sealed server may be trusted to refuse.
const needsSeal = "could do harm if it were carried out, so needs a server that ocsnap launches"

// mayGetBody reports whether the operation may be sent a valid body. Unless it is
// inert, that is one of fixed values, in a request that it should refuse, in a seal.
func (p *probe) mayGetBody() bool { return inert(p.op) || !p.t.Attached() }

func (p *probe) needSealForBody() {
	if p.op.RequestBody() != nil && !p.mayGetBody() {
		p.t.Skipf("%s", needsSeal)
	}
}

// harmlessToOwnThings reports whether a write may name real things on somebody's own
// server. The run must have made them, and the write can at most change or remove
// them, or is sent no valid body.
func (p *probe) harmlessToOwnThings() bool {
	return !slices.ContainsFunc(p.places, func(at place) bool { return at.given }) &&
		(inert(p.op) || p.op.Method == http.MethodDelete || hasJSONBody(p.op))
}
