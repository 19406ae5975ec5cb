package launcher

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/ocsnap/ocsnap/internal/sandbox/seal"
)

// Options says how to run a program. Only Program is needed.
type Options struct {
	Program Program
	// Config is the content of an opencode.json.
	Config json.RawMessage
	// Env is laid over the sealed environment. An empty value removes a variable.
	Env map[string]string
	// Files are written under Home first, by slash path. Those that start
	// with "#!" are executable.
	Files map[string]string
	// Home holds the server's data. The default is a new folder; an earlier
	// server's Home makes a restart. Two servers cannot start at once on an
	// empty one.
	Home string
	// Dir is the working folder. The default is a new, empty one.
	Dir string
	// Port is the port of the seal's loopback to serve on; 0 is any free one.
	Port int
	// ProjectConfig lets the server read the opencode.json and .opencode of
	// its locations. What lies above the seal's root is never read.
	ProjectConfig bool
}

// configList is entries for one of the config's lists.
type configList struct {
	member  string
	entries []string
}

// switchedOff is what no environment variable turns off: on 2.x the plugins
// that poll ports of 127.0.0.1 for local models, and on 1.x the hosted models.
var switchedOff = map[Runtime]configList{
	V2: {"plugins", []string{"-opencode.provider.ollama", "-opencode.provider.lmstudio", "-opencode.provider.vllm"}},
	V1: {"disabled_providers", []string{"opencode"}},
}

// thrift has Bun optimise and collect less eagerly. A server that lives for a
// minute never earns back that work, which is a quarter of its CPU. Huge pages
// that are not given back save a further twentieth, in page faults.
var thrift = map[string]string{
	"BUN_JSC_useFTLJIT":                       "0",
	"BUN_JSC_thresholdForOptimizeAfterWarmUp": "8000",
	"BUN_JSC_largeHeapSize":                   "268435456",
	"BUN_GC_TIMER_DISABLE":                    "1",
	"MIMALLOC_ALLOW_THP":                      "1",
	"MIMALLOC_ALLOW_LARGE_OS_PAGES":           "1",
	"MIMALLOC_PURGE_DELAY":                    "-1",
}

// socketFolderLimit keeps a socket's path, of which the daemon chooses the
// last part, under the 104 bytes that macOS allows.
const socketFolderLimit = 56

// Command prepares a run of opencode with any arguments, in the environment
// that Start gives a server but without a password.
func Command(s *seal.Seal, o Options, args ...string) (_ seal.Command, err error) {
	if exposed := s.ExposedAncestorConfig(); o.ProjectConfig && len(exposed) > 0 {
		return seal.Command{}, fmt.Errorf("the server would read %s, which this seal cannot hide; set TMPDIR to a folder that is not below it", exposed[0])
	}
	if o.Home == "" {
		if o.Home, err = s.Mkdir("home"); err != nil {
			return seal.Command{}, err
		}
	}
	if o.Dir == "" {
		if o.Dir, err = s.Mkdir("work"); err != nil {
			return seal.Command{}, err
		}
	}
	if err := writeFiles(o.Home, o.Files); err != nil {
		return seal.Command{}, err
	}
	env, err := environment(s, o)
	if err != nil {
		return seal.Command{}, err
	}
	return seal.Command{Path: o.Program.Path, Args: args, Dir: o.Dir, Env: env}, nil
}

func environment(s *seal.Seal, o Options) (map[string]string, error) {
	env := s.Environ()
	env["HOME"] = o.Home
	env["OPENCODE_DISABLE_MODELS_FETCH"] = "1"
	env["OPENCODE_DISABLE_AUTOUPDATE"] = "1"
	env["OPENCODE_DISABLE_FREE_MODELS"] = "1"
	env["OPENCODE_DISABLE_LSP_DOWNLOAD"] = "1"
	maps.Copy(env, thrift)
	if runtime.GOOS == "windows" {
		env["USERPROFILE"] = o.Home
	}
	if !o.ProjectConfig {
		env["OPENCODE_DISABLE_PROJECT_CONFIG"] = "1"
	}
	if folder := filepath.Join(s.Root(), "pty"); len(folder) <= socketFolderLimit {
		env["OPENCODE_PTY_SOCKET_DIR"] = folder
	}
	if o.Program.Runtime() == V1 {
		// 1.x installs a package into each of its config folders, and holds up
		// turns for over a minute while that fails.
		env["npm_config_offline"] = "true"
	}
	config, err := switchedOff[o.Program.Runtime()].addTo(o.Config)
	if err != nil {
		return nil, fmt.Errorf("the server's config: %w", err)
	}
	env["OPENCODE_CONFIG_CONTENT"] = string(config)
	maps.Copy(env, o.Env)
	maps.DeleteFunc(env, func(_, value string) bool { return value == "" })
	return env, nil
}

func (l configList) addTo(config json.RawMessage) (json.RawMessage, error) {
	members := map[string]json.RawMessage{}
	if err := json.Unmarshal([]byte(cmp.Or(string(config), "{}")), &members); err != nil {
		return nil, err
	}
	if members == nil {
		return nil, errors.New("null is not an object")
	}
	var list []json.RawMessage
	err := json.Unmarshal([]byte(cmp.Or(string(members[l.member]), "[]")), &list)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", l.member, err)
	}
	for _, entry := range l.entries {
		list = append(list, json.RawMessage(`"`+entry+`"`))
	}
	if members[l.member], err = json.Marshal(list); err != nil {
		return nil, err
	}
	return json.Marshal(members)
}

func writeFiles(dir string, files map[string]string) error {
	for name, content := range files {
		local, err := filepath.Localize(name)
		if err != nil {
			return fmt.Errorf("file %q is not inside the server's home", name)
		}
		path := filepath.Join(dir, local)
		mode := os.FileMode(0o644)
		if strings.HasPrefix(content, "#!") {
			mode = 0o755
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(content), mode); err != nil {
			return err
		}
	}
	return nil
}
