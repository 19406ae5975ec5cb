package derived

import (
	"regexp"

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
