package seal

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// tools are lent from the user's PATH one by one, so that the rest of it, an
// installed opencode for one, stays out of reach. The last four are in the
// system's folders nearly everywhere.
var tools = []string{"git", "rg", "node", "sh", "cat", "sleep", "stty"}

// furnish makes what Environ refers to.
func (s *Seal) furnish() error {
	for _, name := range []string{"bin", "home", "tmp"} {
		if err := os.Mkdir(filepath.Join(s.root, name), 0o700); err != nil {
			return err
		}
	}
	if runtime.GOOS != "windows" {
		for name, path := range installedTools() {
			if err := os.Symlink(path, filepath.Join(s.root, "bin", name)); err != nil {
				return err
			}
		}
	}
	listener, err := s.Listen(0)
	if err != nil {
		return err
	}
	s.proxy = refuse(listener)
	return nil
}

func installedTools() map[string]string {
	found := map[string]string{}
	for _, name := range tools {
		if path, err := exec.LookPath(name); err == nil && filepath.IsAbs(path) {
			found[name] = path
		}
	}
	return found
}

// Environ returns a new copy of the whole environment of a sealed process.
// Nothing in it is inherited but the place of Windows itself.
func (s *Seal) Environ() map[string]string {
	home, temp := filepath.Join(s.root, "home"), filepath.Join(s.root, "tmp")
	env := map[string]string{
		"PATH":                    filepath.Join(s.root, "bin") + ":/usr/bin:/bin",
		"HOME":                    home,
		"TMPDIR":                  temp,
		"GIT_CONFIG_NOSYSTEM":     "1",
		"GIT_CEILING_DIRECTORIES": s.root,
	}
	for _, name := range []string{"http_proxy", "https_proxy", "all_proxy"} {
		env[name], env[strings.ToUpper(name)] = s.proxy.url, s.proxy.url
	}
	env["no_proxy"], env["NO_PROXY"] = loopbackNames, loopbackNames
	if runtime.GOOS == "windows" {
		system := os.Getenv("SystemRoot")
		folders := []string{filepath.Join(system, "System32"), system}
		for _, path := range slices.Sorted(maps.Values(installedTools())) {
			folders = append(folders, filepath.Dir(path))
		}
		env["PATH"], env["SystemRoot"] = strings.Join(folders, ";"), system
		env["USERPROFILE"], env["TEMP"], env["TMP"] = home, temp, temp
	}
	return env
}

// pairs is never nil, which would stand for the inherited environment.
func pairs(env map[string]string) []string {
	list := []string{}
	for _, name := range slices.Sorted(maps.Keys(env)) {
		list = append(list, name+"="+env[name])
	}
	return list
}
