package seal

import (
	"os"
	"path/filepath"
	"runtime"
)

// ancestorNames are what opencode reads in every folder above a location, up
// to the top of the file system.
var ancestorNames = []string{"opencode.json", "opencode.jsonc", ".opencode", ".claude", ".agents", "AGENTS.md", "CLAUDE.md"}

// ExposedAncestorConfig lists the configuration above the root that the seal
// could not hide.
func (s *Seal) ExposedAncestorConfig() []string {
	if s.isolation.Mounts {
		return nil
	}
	return ancestorConfig(s.root)
}

// ExposedSystemConfig lists the machine-wide configuration that the seal could
// not hide. opencode has no switch that turns it off.
func (s *Seal) ExposedSystemConfig() []string {
	if s.isolation.Mounts {
		return nil
	}
	return systemConfig()
}

func ancestorConfig(root string) []string {
	var found []string
	for dir := root; dir != filepath.Dir(dir); {
		dir = filepath.Dir(dir)
		found = append(found, existing(dir, ancestorNames...)...)
	}
	return found
}

func systemConfig() []string {
	switch runtime.GOOS {
	case "darwin":
		return existing("/Library/Application Support", "opencode")
	case "windows":
		return existing(os.Getenv("ProgramData"), "opencode")
	default:
		return existing("/etc", "opencode")
	}
}

func existing(dir string, names ...string) []string {
	var found []string
	for _, name := range names {
		path := filepath.Join(dir, name)
		if _, err := os.Stat(path); err == nil {
			found = append(found, path)
		}
	}
	return found
}
