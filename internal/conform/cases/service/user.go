package service

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/ocsnap/ocsnap/internal/conform/child"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/sandbox/launcher"
	"github.com/ocsnap/ocsnap/internal/sandbox/seal"
)

const infoOp = "GET /api/info"

type registration struct {
	ID       string `json:"id"`
	Version  string `json:"version"`
	URL      string `json:"url"`
	PID      int    `json:"pid"`
	Password string `json:"password"`
}

// user is a home in the seal whose service has a private port.
type user struct {
	t    *runner.T
	home string
	port int
	env  map[string]string
}

func newUser(t *runner.T) *user { return userOnPort(t, freePort(t)) }

func freePort(t *runner.T) int {
	port, err := t.Seal().FreePort()
	t.Must(err)
	return port
}

// userWithoutSettings must not start a service before setPort.
func userWithoutSettings(t *runner.T, port int) *user {
	home, err := t.Seal().Mkdir("home")
	t.Must(err)
	return &user{t: t, home: home, port: port}
}

func userOnPort(t *runner.T, port int) *user {
	u := userWithoutSettings(t, port)
	if t.Seal().Kind() == seal.Namespace {
		t.Must(os.MkdirAll(filepath.Dir(u.settingsPath()), 0o700))
		t.Must(os.WriteFile(u.settingsPath(), fmt.Appendf(nil, `{"port":%d}`, port), 0o600))
	} else {
		// On the host's network the default port belongs to the real user's service,
		// so it is worth a launch to see that this release keeps ours.
		t.Setup(u.setPort)
	}
	return u
}

// setPort has the CLI write the settings.
func (u *user) setPort() {
	u.run("set", "port", strconv.Itoa(u.port))
	var settings struct {
		Port int `json:"port"`
	}
	data, _ := os.ReadFile(u.settingsPath())
	if json.Unmarshal(data, &settings) != nil || settings.Port != u.port {
		u.t.Fatalf("service set port did not write %s", u.settingsPath())
	}
}

func (u *user) url() string { return "http://127.0.0.1:" + strconv.Itoa(u.port) }

func (u *user) settingsPath() string {
	return filepath.Join(u.home, ".config", "opencode", "service.json")
}

func (u *user) registrationPath() string {
	return filepath.Join(u.home, ".local", "state", "opencode", "service.json")
}

func (u *user) spawn(args ...string) child.Process {
	return child.Start(u.t, launcher.Options{Home: u.home, Env: u.env}, args...)
}

// run runs "opencode service ARGS", which must succeed, and returns what it printed.
func (u *user) run(args ...string) string {
	p := u.spawn(append([]string{"service"}, args...)...)
	if exit := p.End(); !exit.Success() {
		u.t.Logf("%s", p.LogTail())
		u.t.Fatalf("service %s ended with %s", args[0], exit)
	}
	stdout, _ := p.Output()
	return strings.TrimSpace(stdout)
}

// serve runs the service as a child, which unlike a detached one can be watched.
func (u *user) serve() (child.Process, registration) {
	p := u.spawn("serve", "--service")
	u.t.Equal("the service's first line", p.Lines(1)[0], "server listening on "+u.url())
	return p, u.awaitService()
}

// awaitService discovers the service as a client does. The file can appear
// before the service is ready, and 2.1.2 answers 503 until then.
func (u *user) awaitService() registration {
	var r registration
	u.t.Eventually("a service registers", func() bool {
		r = u.registered()
		return r != registration{}
	})
	if r.ID == "" || r.Password == "" || !strings.HasPrefix(r.URL, "http://127.0.0.1:") {
		u.t.Fatalf("the registration lacks an id, a password or a loopback URL")
	}
	service := u.t.At(r.URL, r.Password)
	u.t.Eventually("the service is ready", func() bool {
		return service.Raw(http.MethodGet, "/api/info").Status != http.StatusServiceUnavailable
	})
	info := runner.Body[registration](service, infoOp)
	u.t.True(info.PID == r.PID, "the registered pid is not the one in /api/info")
	return r
}

// registered is the zero value if there is no readable registration.
func (u *user) registered() registration {
	var r registration
	data, err := os.ReadFile(u.registrationPath())
	if err != nil || json.Unmarshal(data, &r) != nil {
		return registration{}
	}
	if r.Password != "" {
		u.t.Secret(r.Password)
	}
	return r
}

func (u *user) hasRegistration() bool {
	_, err := os.Stat(u.registrationPath())
	return err == nil
}

// registerStale leaves what a killed service would: nothing answers at its URL.
func (u *user) registerStale(pid int) {
	u.register(registration{ID: "6f1f7f0e-0000-4000-8000-000000000000", Version: u.t.Version(), URL: u.url(), PID: pid, Password: "stale"})
}

func (u *user) register(r registration) {
	data, err := json.Marshal(r)
	u.t.Must(err)
	u.writeRegistration(data)
}

func (u *user) writeRegistration(data []byte) {
	u.t.Must(os.MkdirAll(filepath.Dir(u.registrationPath()), 0o700))
	u.t.Must(os.WriteFile(u.registrationPath(), data, 0o600))
}
