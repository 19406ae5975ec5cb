package doctor

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/ocsnap/ocsnap/internal/sandbox/launcher"
)

// Program is an installed opencode.
type Program struct {
	Path    string           `json:"path"`
	Runtime launcher.Runtime `json:"runtime,omitempty"`
	Version string           `json:"version,omitempty"`
	Problem string           `json:"problem,omitempty"`
}

// Either name may be either runtime, so only running a program tells.
var programNames = []string{"opencode", "opencode2"}

// installFolders are where installers put opencode, under the home folder.
var installFolders = []string{".opencode/bin", ".local/bin", ".bun/bin", "bin"}

func examinePrograms(ctx context.Context) []Program {
	programs := []Program{}
	for _, path := range installed() {
		p := Program{Path: path}
		if program, err := launcher.Inspect(ctx, path); err != nil {
			p.Problem = err.Error()
		} else {
			p.Runtime, p.Version = program.Runtime(), program.Version
		}
		programs = append(programs, p)
	}
	return programs
}

// installed lists each command once, in the order of PATH, shadowed ones too.
func installed() []string {
	folders := filepath.SplitList(os.Getenv("PATH"))
	if home, err := os.UserHomeDir(); err == nil {
		for _, folder := range installFolders {
			folders = append(folders, filepath.Join(home, filepath.FromSlash(folder)))
		}
	}
	var paths, seen []string
	for _, folder := range folders {
		resolved, err := filepath.EvalSymlinks(folder)
		if err != nil || !filepath.IsAbs(folder) || slices.Contains(seen, resolved) {
			continue
		}
		seen = append(seen, resolved)
		for _, name := range programNames {
			if path, err := exec.LookPath(filepath.Join(folder, name)); err == nil {
				paths = append(paths, path)
			}
		}
	}
	return paths
}
