// Package suitetest holds what tests require of any run of the built-in suite.
package suitetest

import (
	"bytes"
	"encoding/base64"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/suite"
	"github.com/ocsnap/ocsnap/internal/report"
	"github.com/ocsnap/ocsnap/internal/sandbox/launcher"
	"github.com/ocsnap/ocsnap/internal/testrig/testenv"
)

// RunDefault runs the default suite, less skip, against a release and the built-in snapshot,
// or the document that it serves. The run must pass, keep its schema and hold no secret.
func RunDefault(t *testing.T, version string, served bool, skip ...string) *runfile.Run {
	t.Helper()
	var from suite.Sources
	if served {
		from.Spec = suite.Served
	}
	o, err := suite.Complete(runner.Options{Server: version, Skip: skip, Seed: suite.DefaultSeed}, from)
	if err != nil {
		t.Fatal(err)
	}
	var mu sync.Mutex
	var passwords []string
	o.Front = func(server *launcher.Server) (string, error) {
		mu.Lock()
		defer mu.Unlock()
		passwords = append(passwords, server.Password)
		return server.URL, nil
	}
	result, err := runner.Run(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	if result.Verdict() != runfile.Pass {
		t.Fatal(Text(result))
	}
	RequireNoSecret(t, result, passwords...)
	RequireSchema(t, result)
	requireConcerns(t, result)
	requireLogs(t, result)
	if result.Server.Runtime == runner.V2.String() {
		for _, problem := range inputProblems(result.Inputs, o.Untested, served) {
			t.Error(problem)
		}
	}
	// A run passes without rg, by skipping the cases that search files.
	t.Run("with rg", func(t *testing.T) { testenv.Program(t, "rg") })
	return result
}

// Text returns a run as conform prints it.
func Text(result *runfile.Run) string {
	var b strings.Builder
	_ = report.Of(result).Text(&b)
	return b.String()
}

// Saved returns a run as run.json.
func Saved(t *testing.T, result *runfile.Run) []byte {
	t.Helper()
	var b bytes.Buffer
	if err := runfile.Write(&b, result); err != nil {
		t.Fatal(err)
	}
	return b.Bytes()
}

// requireLogs fails unless the server's log was searched for each 500, and has an
// entry that is surely its own for most. The server does not log them all.
func requireLogs(t *testing.T, result *runfile.Run) {
	t.Helper()
	all, tied := 0, 0
	for _, c := range result.Cases {
		for _, m := range c.Mismatches {
			x := m.Exchange
			if x == nil || x.Response == nil || x.Response.Status != http.StatusInternalServerError {
				continue
			}
			if all++; x.Log == nil {
				t.Errorf("%s: %s has no log", c.ID, m.Message)
			} else if x.Log.Tie != string(launcher.ByTime) {
				tied++
			}
		}
	}
	if 2*tied <= all {
		t.Errorf("%d of %d mismatches with a 500 have their entry of the log", tied, all)
	}
}

var plainSecret = regexp.MustCompile(`(?i)((ticket|password|apiKey|token)\\?":\\?"|[?&](ticket|auth_token)=|"Basic )[\w+/=-]{12,}`)

// RequireNoSecret fails if a saved run holds one of the passwords, or anything that looks like a secret.
func RequireNoSecret(t *testing.T, result *runfile.Run, passwords ...string) {
	t.Helper()
	all := Saved(t, result)
	for _, password := range passwords {
		basic := base64.StdEncoding.EncodeToString([]byte(launcher.User + ":" + password))
		if bytes.Contains(all, []byte(password)) || bytes.Contains(all, []byte(basic)) {
			t.Error("the saved run holds a server's password")
		}
	}
	if leak := plainSecret.Find(all); leak != nil {
		t.Errorf("the saved run holds %s", leak)
	}
}

// RequireSchema fails unless a saved run keeps the published schema.
func RequireSchema(t *testing.T, result *runfile.Run) {
	t.Helper()
	if err := Validate(t, "run", Saved(t, result)); err != nil {
		t.Error(err)
	}
}

// Validate holds a file against the published schema of its format.
func Validate(t *testing.T, format string, data []byte) error {
	t.Helper()
	schema, err := jsonschema.NewCompiler().Compile(filepath.Join(moduleRoot(t), "schemas", format+".schema.json"))
	if err != nil {
		t.Fatal(err)
	}
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	return schema.Validate(value)
}

func moduleRoot(t *testing.T) string {
	dir, err := os.Getwd()
	for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, missing := os.Stat(filepath.Join(dir, "go.mod")); missing == nil {
			return dir
		}
	}
	t.Fatalf("no go.mod above the test's folder: %v", err)
	return ""
}
