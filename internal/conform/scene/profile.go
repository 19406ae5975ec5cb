package scene

import "github.com/ocsnap/ocsnap/internal/conform/runner"

// NewMachine is a server with only what its release carries: the bundled catalog,
// and no program on PATH or for terminals. It tries to download rg. The mock model stands in as its
// proxy and refuses, which keeps that out of the run's attempts to leave the seal.
var NewMachine = &runner.Profile{Name: "new-machine", Env: map[string]string{
	runner.CatalogVariable: "",
	"PATH":                 "${HOME}/bin",
	"OPENCODE_PTY_BIN":     "${HOME}/bin/opencode-pty",
	"HTTPS_PROXY":          "${MODEL_URL}",
	"https_proxy":          "${MODEL_URL}",
}}
