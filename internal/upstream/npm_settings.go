package upstream

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/ocsnap/ocsnap/internal/userfile/limit"
)

// npmSettings is what bun needs of npm's configuration.
type npmSettings struct {
	Registry   string `json:"registry"` // empty for npm's default
	UserConfig string `json:"userconfig"`
}

var npmrcVariable = regexp.MustCompile(`\$\{(\w+)\??\}`)

// writeTo gives a home folder the user's .npmrc with its variables
// filled in, and the registry that npm would use. Told of that registry in a
// variable instead, bun would not send it the file's token.
func (s npmSettings) writeTo(home string) error {
	npmrc, _ := limit.Edited.ReadFile(s.UserConfig) // most users have none
	npmrc = npmrcVariable.ReplaceAllFunc(npmrc, func(variable []byte) []byte {
		return []byte(os.Getenv(string(npmrcVariable.FindSubmatch(variable)[1])))
	})
	if s.Registry != "" {
		npmrc = fmt.Appendf(npmrc, "\nregistry=%s\n", s.Registry)
	}
	return os.WriteFile(filepath.Join(home, ".npmrc"), npmrc, 0o600)
}

// conceal takes the registry's path out of a program's output, since it may be a token.
func (s npmSettings) conceal(output string) string {
	address, err := url.Parse(s.Registry)
	if err != nil || strings.Trim(address.Path, "/") == "" {
		return output
	}
	return strings.ReplaceAll(output, address.Host+strings.TrimSuffix(address.EscapedPath(), "/"), address.Host+"/...")
}

// `npm config get` refuses to print an address that holds a credential or a UUID,
// but npm hands each setting that is not its default to the scripts that it runs.
const settingsScript = `const setting = (name) => process.env[name] ?? process.env[name.toUpperCase()];
require("fs").writeFileSync("settings.json", JSON.stringify({
  registry: setting("npm_config_registry"), userconfig: setting("npm_config_userconfig"),
}), { mode: 0o600 });
`

// knownSettings holds npm's answer by environment; asking costs more than a warm install.
var knownSettings sync.Map

func readNPMSettings(ctx context.Context, scratch string) (settings npmSettings, err error) {
	environment := strings.Join(os.Environ(), "\x00")
	if known, ok := knownSettings.Load(environment); ok {
		return known.(npmSettings), nil
	}
	if err := os.WriteFile(filepath.Join(scratch, "settings.cjs"), []byte(settingsScript), 0o644); err != nil {
		return settings, err
	}
	// Alone, or npm would take the settings of a project in some parent folder.
	if _, err := npmAlone(ctx, scratch, "exec", "--call=node settings.cjs"); err != nil {
		return settings, err
	}
	written, err := limit.Edited.ReadFile(filepath.Join(scratch, "settings.json"))
	if err != nil {
		return settings, err
	}
	if err := json.Unmarshal(written, &settings); err != nil {
		return settings, err
	}
	knownSettings.Store(environment, settings)
	return settings, nil
}
