// Package suite is the built-in conformance suite: every family of cases, and
// the tolerances for what released servers are known to do.
package suite

import (
	"slices"

	"github.com/ocsnap/ocsnap/internal/conform/cases/artifact"
	"github.com/ocsnap/ocsnap/internal/conform/cases/catalog"
	"github.com/ocsnap/ocsnap/internal/conform/cases/clientmcp"
	"github.com/ocsnap/ocsnap/internal/conform/cases/compaction"
	"github.com/ocsnap/ocsnap/internal/conform/cases/derived"
	"github.com/ocsnap/ocsnap/internal/conform/cases/document"
	"github.com/ocsnap/ocsnap/internal/conform/cases/event"
	"github.com/ocsnap/ocsnap/internal/conform/cases/explored"
	"github.com/ocsnap/ocsnap/internal/conform/cases/files"
	"github.com/ocsnap/ocsnap/internal/conform/cases/form"
	"github.com/ocsnap/ocsnap/internal/conform/cases/generate"
	"github.com/ocsnap/ocsnap/internal/conform/cases/identity"
	"github.com/ocsnap/ocsnap/internal/conform/cases/inbox"
	"github.com/ocsnap/ocsnap/internal/conform/cases/integration"
	"github.com/ocsnap/ocsnap/internal/conform/cases/location"
	"github.com/ocsnap/ocsnap/internal/conform/cases/mcp"
	"github.com/ocsnap/ocsnap/internal/conform/cases/media"
	"github.com/ocsnap/ocsnap/internal/conform/cases/message"
	"github.com/ocsnap/ocsnap/internal/conform/cases/pagination"
	"github.com/ocsnap/ocsnap/internal/conform/cases/permission"
	"github.com/ocsnap/ocsnap/internal/conform/cases/persistentpty"
	"github.com/ocsnap/ocsnap/internal/conform/cases/plugin"
	"github.com/ocsnap/ocsnap/internal/conform/cases/protocol"
	"github.com/ocsnap/ocsnap/internal/conform/cases/pty"
	"github.com/ocsnap/ocsnap/internal/conform/cases/refusal"
	"github.com/ocsnap/ocsnap/internal/conform/cases/regression"
	"github.com/ocsnap/ocsnap/internal/conform/cases/reread"
	"github.com/ocsnap/ocsnap/internal/conform/cases/runtimes"
	"github.com/ocsnap/ocsnap/internal/conform/cases/schedule"
	"github.com/ocsnap/ocsnap/internal/conform/cases/server"
	"github.com/ocsnap/ocsnap/internal/conform/cases/service"
	"github.com/ocsnap/ocsnap/internal/conform/cases/session"
	"github.com/ocsnap/ocsnap/internal/conform/cases/shell"
	"github.com/ocsnap/ocsnap/internal/conform/cases/standalone"
	"github.com/ocsnap/ocsnap/internal/conform/cases/turn"
	"github.com/ocsnap/ocsnap/internal/conform/cases/v1"
	"github.com/ocsnap/ocsnap/internal/conform/cases/vcs"
	"github.com/ocsnap/ocsnap/internal/conform/cases/worktree"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/document/api"
)

// DefaultSeed seeds the derived cases unless a run asks for another.
const DefaultSeed = 1

// Cases returns every case for a document.
func Cases(spec *api.Model, seed uint64) []runner.Case {
	return withConcerns(withPlainFolder(slices.Concat(
		derived.Cases(spec, seed),
		document.Cases(corrected),
		identity.Cases(),
		pty.Cases(),
		persistentpty.Cases(),
		clientmcp.Cases(),
		standalone.Cases(),
		service.Cases(),
		protocol.Cases(),
		regression.Cases(),
		refusal.Cases(),
		reread.Cases(),
		artifact.Cases(),
		compaction.Cases(),
		event.Cases(),
		explored.Cases(),
		form.Cases(),
		generate.Cases(),
		inbox.Cases(),
		media.Cases(),
		message.Cases(),
		pagination.Cases(),
		permission.Cases(),
		schedule.Cases(),
		session.Cases(),
		turn.Cases(),
		server.Cases(),
		location.Cases(),
		catalog.Cases(),
		integration.Cases(),
		files.Cases(),
		vcs.Cases(),
		worktree.Cases(),
		shell.Cases(),
		mcp.Cases(),
		plugin.Cases(),
		runtimes.Cases(),
		v1.Cases(),
	)))
}
