package runner

import (
	"os/exec"

	"golang.org/x/mod/semver"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/conform/scenario"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/sandbox/launcher"
	"github.com/ocsnap/ocsnap/internal/sandbox/mockmodel"
	"github.com/ocsnap/ocsnap/internal/sandbox/seal"
)

// Version returns the server's version.
func (t *T) Version() string { return t.run.version }

// AtLeast reports whether the server's version is that one or later.
func (t *T) AtLeast(version string) bool {
	return semver.Compare("v"+t.run.version, "v"+version) >= 0
}

// Runtime returns the server's runtime, V1 or V2.
func (t *T) Runtime() Runtime { return t.run.runtime }

// Has reports whether both the document and the server have an operation.
func (t *T) Has(operation string) bool { return t.run.lacks(operation) == "" }

// Document returns what the server is checked against.
func (t *T) Document() *contract.Document { return t.Spec().Document }

// Spec returns the document arranged by operation.
func (t *T) Spec() *api.Model {
	t.noteUse(scenario.ReadDocument)
	return t.run.spec
}

// Served returns the document that the server serves, or why there is none.
func (t *T) Served() (*contract.Document, error) {
	if t.run.served == nil {
		return nil, t.run.servedErr
	}
	return t.run.served.Document, nil
}

// URL returns the server's address. For a launched server, only the seal can dial it.
func (t *T) URL() string { return t.connected().URL }

// Password returns the server's password.
func (t *T) Password() string { return t.connected().Password }

// WrongPassword returns a password that is not the server's.
func (t *T) WrongPassword() string {
	if t.Password() == "not-the-password" {
		return "not-that-either"
	}
	return "not-the-password"
}

// Attached reports whether the server is somebody else's, given by its URL.
func (t *T) Attached() bool { return t.run.attached() }

// Model returns the mock model, which the cases on one server share.
func (t *T) Model() *mockmodel.Model { return t.sealed(scenario.UsedModel).sandbox.Model }

// ModelURL returns the origin at which the server reaches the mock model.
func (t *T) ModelURL() string { return t.launched().sandbox.ModelURL }

// Seal returns the seal that the case's server runs in.
func (t *T) Seal() *seal.Seal { return t.launched().seal }

// Program returns the opencode under test.
func (t *T) Program() launcher.Program {
	t.launched()
	return t.run.program
}

// Server returns the process that the case is aimed at.
func (t *T) Server() *launcher.Server {
	if t.launched().server == nil {
		t.giveUp("the case has no server; use the T that Launch returns")
	}
	return t.site.server
}

// Home returns the server's home folder.
func (t *T) Home() string { return t.Server().Home }

// Launch starts a server in the case's seal, and returns the same case aimed at
// it. A nil profile is the default. The adjustments see the options last: set
// Home to an earlier server's for a restart.
func (t *T) Launch(profile *Profile, adjust ...func(*launcher.Options)) *T {
	options := t.LaunchOptions(profile)
	for _, f := range adjust {
		f(&options)
	}
	s, err := t.launched().launch(t.Context(), options)
	t.Must(err)
	return t.aimedAt(s)
}

// LaunchOptions returns what Launch would give the launcher, with a new home.
func (t *T) LaunchOptions(profile *Profile) launcher.Options {
	options, err := t.launched().launchOptions(profile)
	t.Must(err)
	return options
}

// At returns the same case aimed at a server or proxy that it started in its seal.
func (t *T) At(url, password string) *T {
	return t.aimedAt(t.launched().siteAt(url, password))
}

func (t *T) aimedAt(s *site) *T {
	s.byCase = true
	s.remember(nil)
	view := *t
	view.site, view.client = s, s.client
	return &view
}

func (t *T) launched() *site { return t.sealed(scenario.UsedProcess) }

// sealed skips a case that needs more of its server than HTTP, unless ocsnap launched it.
func (t *T) sealed(use scenario.Kind) *site {
	t.noteUse(use)
	if t.run.attached() {
		t.Skipf("%s", needsLaunch)
	}
	return t.site
}

func (t *T) needTool(name string) {
	if reason := missingTool(name); reason != "" {
		t.Skipf("%s", reason)
	}
}

func missingTool(name string) string {
	if _, err := exec.LookPath(name); err != nil {
		return "needs " + name + " on PATH"
	}
	return ""
}
