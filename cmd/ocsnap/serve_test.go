package main

import (
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"github.com/ocsnap/ocsnap/internal/sandbox/seal/sealtest"
	"github.com/ocsnap/ocsnap/internal/sandbox/serve"
	"github.com/ocsnap/ocsnap/internal/testrig/testenv"
)

// served is a running "ocsnap serve --stdio".
type served struct {
	serve.Address
	t      *testing.T
	cmd    *exec.Cmd
	stdin  io.Closer
	stderr strings.Builder
	temp   sealtest.Temp
}

func startServe(t *testing.T, args ...string) *served {
	testenv.Live(t)
	s := &served{t: t, temp: sealtest.NewTemp(t)}
	dir := t.TempDir()
	for name, content := range map[string]string{
		"script.json": `{"rules": [{"replies": [{"text": "from the script"}]}]}`,
		"config.json": "// a comment\n" + `{"agents": {"mine": {"system": "x"}}}`,
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	s.cmd = exec.CommandContext(t.Context(), "ocsnap", append([]string{"-C", dir, "serve", "--stdio", "--script", "script.json"}, args...)...)
	s.cmd.Env, s.cmd.Stderr = append(os.Environ(), "TMPDIR="+string(s.temp)), &s.stderr
	s.stdin, _ = s.cmd.StdinPipe()
	stdout, _ := s.cmd.StdoutPipe()
	if err := s.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	if err := json.NewDecoder(stdout).Decode(&s.Address); err != nil {
		t.Fatalf("%v, %v: %s", err, s.cmd.Wait(), &s.stderr)
	}
	return s
}

// request requires a status and a part of the body, and returns the id in the body.
func (s *served) request(method, address, body string, status int, part string) string {
	s.t.Helper()
	req, err := http.NewRequestWithContext(s.t.Context(), method, address, strings.NewReader(body))
	if err != nil {
		s.t.Fatal(err)
	}
	req.Header.Set("Content-Type", "application/json")
	res, err := http.DefaultClient.Do(req)
	if err != nil {
		s.t.Fatal(err)
	}
	defer func() { _ = res.Body.Close() }()
	data, _ := io.ReadAll(res.Body)
	if res.StatusCode != status || !strings.Contains(string(data), part) {
		s.t.Fatalf("%s %s: %d %.500s, want %d and %q", method, address, res.StatusCode, data, status, part)
	}
	var answer struct {
		ID   string
		Data struct{ ID string }
	}
	_ = json.Unmarshal(data, &answer)
	return answer.ID + answer.Data.ID
}

func (s *served) at(path string) string {
	return strings.Replace(s.URL, "//", "//"+url.UserPassword(s.Username, s.Password).String()+"@", 1) + path
}

func (s *served) requireIdentity(runtime string) {
	for password, want := range map[string]int{s.Password: exitHolds, "wrong": exitBadInput} {
		s.t.Setenv("OPENCODE_PASSWORD", password)
		var out strings.Builder
		code := run(s.t.Context(), []string{"doctor", s.URL}, &out, io.Discard)
		if code != want || strings.Contains(out.String(), s.URL+" is opencode "+s.Version+", runtime "+runtime) != (want == exitHolds) {
			s.t.Errorf("doctor: exit %d, want %d\n%s", code, want, &out)
		}
	}
}

func (s *served) requireEnd(code int) {
	s.t.Helper()
	_ = s.cmd.Wait()
	if got := s.cmd.ProcessState.ExitCode(); got != code || len(s.temp.Leftovers()) > 0 {
		s.t.Errorf("exit %d, want %d; left %q\n%s", got, code, s.temp.Leftovers(), &s.stderr)
	}
}

func TestServeOffersATurnAndATerminal(t *testing.T) {
	s := startServe(t, "--config", "config.json")
	if !strings.HasPrefix(s.URL, "http://127.0.0.1:") || !strings.HasPrefix(s.ModelURL, "http://127.0.0.1:") {
		t.Fatalf("%+v", s.Address)
	}
	s.request("GET", s.URL+"/api/info", "", 401, "")
	s.request("GET", s.at("/api/info"), "", 200, s.Version)
	session := s.request("POST", s.at("/api/session"), `{"title":"t"}`, 200, s.Directory)
	s.request("POST", s.at("/api/session/"+session+"/prompt"), `{"text":"my prompt"}`, 200, "")
	s.request("POST", s.at("/api/experimental/session/"+session+"/wait"), "", 204, "")
	s.request("GET", s.at("/api/session/"+session+"/message"), "", 200, "from the script")
	s.request("GET", s.at("/api/agent"), "", 200, `"mine"`)
	s.request("GET", s.ModelURL+"/mock/requests", "", 200, "my prompt")

	pty := s.request("POST", s.at("/api/pty"), `{"command":"/bin/cat"}`, 200, "")
	socket, _, err := websocket.Dial(t.Context(), s.at("/api/pty/"+pty+"/connect"), nil)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = socket.CloseNow() }()
	if _, frame, err := socket.Read(t.Context()); !strings.Contains(string(frame), "cursor") {
		t.Errorf("the first frame: %q, %v", frame, err)
	}

	s.requireIdentity("2.x")
	_ = s.stdin.Close()
	s.requireEnd(exitHolds)
}

func TestServeOffersATurnOn1x(t *testing.T) {
	s := startServe(t, "--server", "1.18.29")
	s.request("GET", s.URL+"/global/health", "", 401, "")
	session := s.request("POST", s.at("/session"), `{"title":"t"}`, 200, "")
	s.request("POST", s.at("/session/"+session+"/message"), `{"parts":[{"type":"text","text":"go"}]}`, 200, "from the script")
	s.requireIdentity("1.x")
	_ = s.cmd.Process.Signal(os.Interrupt)
	s.requireEnd(exitHolds)
}

func TestServeEndsWithItsServer(t *testing.T) {
	s := startServe(t)
	for _, p := range s.temp.Processes() {
		if process, err := os.FindProcess(p.PID); err == nil && strings.Contains(p.Command, "serve --stdio --port") {
			_ = process.Kill()
		}
	}
	s.requireEnd(exitUndecided)
	if !strings.Contains(s.stderr.String(), "the server ended with signal 9") {
		t.Errorf("stderr: %s", &s.stderr)
	}
}
