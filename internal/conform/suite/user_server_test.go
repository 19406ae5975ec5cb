package suite_test

import (
	"context"
	"encoding/json"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/sandbox/mockmodel"
	"github.com/ocsnap/ocsnap/internal/sandbox/serve"
	"github.com/ocsnap/ocsnap/internal/testrig/testenv"
)

// canary is in every text that the user has given their server, and canaryNumber in a number.
const (
	canary       = "zqcanary"
	canaryNumber = "918273645"
)

const userConfig = `{
	"username": "zqcanary-user",
	"mcp": {"servers": {
		"zqcanary-mcp": {"type": "local", "command": ["zqcanary-program", "--pass", "zqcanary-argument"], "environment": {"ZQCANARY_DSN": "postgres://u:zqcanary-dsn@db/x"}},
		"zqcanary-remote": {"type": "remote", "url": "http://127.0.0.1:1/zqcanary-url", "headers": {"X-Zqcanary": "zqcanary-header"}, "disabled": true}}},
	"providers": {"zqcanary-provider": {"package": "@opencode/ai/providers/openai-compatible", "name": "zqcanary name",
		"settings": {"baseURL": "http://127.0.0.1:1/zqcanary", "zqcanarySetting": 918273645}, "models": {"zqcanary-model": {}}}},
	"agents": {"zqcanary-agent": {"system": "zqcanary prompt", "description": "zqcanary description"}},
	"commands": {"zqcanary-command": {"template": "zqcanary template"}}}`

// userServer is a default "ocsnap serve" in the part of somebody's own server.
type userServer struct {
	serve.Address
	t *testing.T
	// project is the user's repository, and session their session in it.
	project, session string
}

func startUserServer(t *testing.T) *userServer {
	testenv.Live(t)
	config := filepath.Join(t.TempDir(), "opencode.json")
	if err := os.WriteFile(config, []byte(userConfig), 0o644); err != nil {
		t.Fatal(err)
	}
	u := &userServer{t: t, project: filepath.Join(t.TempDir(), canary+"-folder")}
	ctx, stop := context.WithCancel(t.Context())
	ready, ended := make(chan serve.Address), make(chan error, 1)
	o := serve.Options{Server: options(t).Server, Model: mockmodel.New(), ConfigFile: config}
	go func() { ended <- serve.Run(ctx, o, func(a serve.Address) error { ready <- a; return nil }) }()
	select {
	case u.Address = <-ready:
		t.Cleanup(func() { stop(); <-ended })
	case err := <-ended:
		stop()
		t.Fatal(err)
	}
	return u
}

// call sends a request as the user, in their project, and requires a success.
func (u *userServer) call(method, path, body string) string {
	req, _ := http.NewRequestWithContext(u.t.Context(), method, u.URL+path, strings.NewReader(body))
	req.SetBasicAuth(u.Username, u.Password)
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("x-opencode-directory", url.PathEscape(u.project))
	res, err := http.DefaultClient.Do(req)
	if err != nil {
		u.t.Error(err)
		return ""
	}
	defer func() { _ = res.Body.Close() }()
	answer, _ := io.ReadAll(res.Body)
	if res.StatusCode/100 != 2 {
		u.t.Errorf("%s %s: %d %s", method, path, res.StatusCode, answer)
	}
	return string(answer)
}

func (u *userServer) newSession(dir string) string {
	var created struct{ Data struct{ ID string } }
	place, _ := json.Marshal(dir)
	_ = json.Unmarshal([]byte(u.call("POST", "/api/session",
		`{"title": "zqcanary title", "metadata": {"zqcanaryKey": ["zqcanary", 918273645]}, "location": {"directory": `+string(place)+`}}`)), &created)
	return created.Data.ID
}

// work does what a user does, and leaves a canary wherever that takes text.
func (u *userServer) work() {
	script := exec.Command(testenv.Program(u.t, "sh"), "-ec", `mkdir "$0"; cd "$0"; git init -q -b zqcanary-branch
		echo zqcanary old > zqcanary.txt; git add .; git -c user.name=zqcanary -c user.email=zqcanary@example.invalid commit -qm zqcanary
		echo zqcanary new > zqcanary.txt`, u.project)
	if out, err := script.CombinedOutput(); err != nil {
		u.t.Fatalf("%v: %s", err, out)
	}
	u.session = u.newSession(u.project)
	u.call("POST", "/api/credential", `{"integrationID": "zqcanary-provider", "label": "zqcanary label", "value": {"type": "key", "key": "zqcanary"}}`)
	u.call("POST", "/api/session/"+u.session+"/prompt", `{"text": "zqcanary message"}`)
	u.call("POST", "/api/experimental/session/"+u.session+"/wait", "")
	u.call("POST", "/api/shell", `{"command": "echo zqcanary-shell; sleep 900"}`)
	u.call("POST", "/api/pty", `{"command": "cat", "title": "zqcanary terminal"}`)
}

// state returns what the server holds and what is in the user's folder, by name.
func (u *userServer) state() map[string]string {
	state := map[string]string{}
	for _, path := range []string{
		"/api/debug/location", "/api/project", "/api/session?limit=500", "/api/session/" + u.session + "/message", "/api/credential",
		"/api/config", "/api/mcp", "/api/pty", "/api/shell", "/api/permission/saved", "/api/form",
	} {
		state[path] = u.call("GET", path, "")
	}
	for _, root := range []string{u.project, u.Directory} {
		_ = filepath.WalkDir(root, func(path string, _ fs.DirEntry, _ error) error {
			content, _ := os.ReadFile(path)
			state[path] = string(content)
			return nil
		})
	}
	return state
}

func (u *userServer) options(patterns ...string) runner.Options {
	o := options(u.t, patterns...)
	o.Server, o.URL, o.Password, o.Transcripts = "", u.URL, u.Password, true
	return o
}
