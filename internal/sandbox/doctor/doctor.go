// Package doctor examines a machine: the tools that ocsnap needs, the seal that
// it would get, the opencode programs that are installed, and what serves a URL.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os/exec"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/sandbox/launcher"
	"github.com/ocsnap/ocsnap/internal/sandbox/seal"
	"github.com/ocsnap/ocsnap/internal/upstream/cache"
)

const (
	toolTimeout = 30 * time.Second
	urlTimeout  = 15 * time.Second
)

// Report is what an examination found. In each part, Problem is empty if all is well.
type Report struct {
	Tools    []Tool    `json:"tools"`
	Seal     Seal      `json:"seal"`
	Programs []Program `json:"programs"`
	Cache    string    `json:"cache"`
	Server   *Server   `json:"server,omitempty"`
	// Default is the caller's to fill in.
	Default Default `json:"default"`
}

// Default is the server that gate, conform and serve run unless given another.
type Default struct {
	Server  string `json:"server,omitempty"` // a version or a path
	Problem string `json:"problem,omitempty"`
}

// Tool is a program that ocsnap or a server runs.
type Tool struct {
	Name      string `json:"name"`
	Available bool   `json:"available"`
	Required  bool   `json:"required"`
	Use       string `json:"use"`
	Path      string `json:"path,omitempty"`
	Version   string `json:"version,omitempty"`
	Problem   string `json:"problem,omitempty"`
}

// Seal is the seal that a server would get now.
type Seal struct {
	Kind seal.Kind `json:"kind,omitempty"`
	seal.Isolation
	// Limits says what it does not keep out, and why.
	Limits  []string `json:"limits"`
	Problem string   `json:"problem,omitempty"`
}

// Server is what answers at a URL.
type Server struct {
	URL     string           `json:"url"`
	Runtime launcher.Runtime `json:"runtime,omitempty"`
	Version string           `json:"version,omitempty"`
	Problem string           `json:"problem,omitempty"`
}

// Healthy reports whether ocsnap has all that it cannot do without.
func (r Report) Healthy() bool {
	lacking := func(tool Tool) bool { return tool.Required && !tool.Available }
	return r.Seal.Problem == "" && !slices.ContainsFunc(r.Tools, lacking)
}

// Examine looks at the machine. It downloads nothing, and runs opencode only in a seal.
func Examine(ctx context.Context) (Report, error) {
	r := Report{Tools: []Tool{
		{Name: "git", Required: true, Use: "upstream's repository, and the cases about repositories"},
		{Name: "npm", Required: true, Use: "every download of a package or server"},
		{Name: "node", Required: true, Use: "the npm source's generator"},
		{Name: "rg", Use: "the cases that search files, which are skipped without it"},
	}}
	var err error
	if r.Cache, err = cache.Dir(); err != nil {
		return Report{}, err
	}
	if r.Seal, err = examineSeal(ctx); badinput.Is(err) {
		return Report{}, err
	} else if err != nil {
		r.Seal.Problem = err.Error()
	}
	var wg sync.WaitGroup
	for i := range r.Tools {
		wg.Go(func() { r.Tools[i].examine(ctx) })
	}
	r.Programs = examinePrograms(ctx)
	wg.Wait()
	return r, ctx.Err()
}

var versionNumber = regexp.MustCompile(`\d+\.\d+(\.\d+)?`)

func (t *Tool) examine(ctx context.Context) {
	path, err := exec.LookPath(t.Name)
	if err != nil {
		t.Problem = "not on PATH"
		return
	}
	t.Path = path
	ctx, cancel := context.WithTimeout(ctx, toolTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, path, "--version")
	cmd.WaitDelay = time.Second
	output, err := cmd.Output()
	if err != nil {
		t.Problem = fmt.Sprintf("%s --version failed: %v", path, err)
		return
	}
	t.Available, t.Version = true, string(versionNumber.Find(output))
}

func examineSeal(ctx context.Context) (found Seal, err error) {
	found.Limits = []string{}
	s, err := seal.Open(ctx)
	if err != nil {
		return found, err
	}
	found.Kind, found.Isolation = s.Kind(), s.Isolation()
	if s.Kind() == seal.Proxy {
		cause := seal.Variable + " asks for it"
		if s.Denied() != nil {
			cause = s.Denied().Error()
		}
		found.Limits = append(found.Limits, "only proxy variables keep a server off the network: "+cause)
	}
	for _, path := range s.ExposedSystemConfig() {
		found.Limits = append(found.Limits, "a server will read "+path)
	}
	for _, path := range s.ExposedAncestorConfig() {
		found.Limits = append(found.Limits, "conform will refuse to run below "+path+"; set TMPDIR to another folder")
	}
	return found, s.Close()
}

// Identify asks a server what it is. The error is that of Server.Problem.
func Identify(ctx context.Context, url, password string) (*Server, error) {
	ctx, cancel := context.WithTimeout(ctx, urlTimeout)
	defer cancel()
	identity, err := launcher.Detect(ctx, http.DefaultClient, url, password)
	server := &Server{URL: launcher.Redacted(url), Runtime: identity.Runtime, Version: identity.Version}
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("no answer within %s", urlTimeout)
	}
	if err != nil {
		server.Problem = err.Error()
	}
	return server, err
}
