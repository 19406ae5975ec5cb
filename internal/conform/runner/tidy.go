package runner

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/terminal/progress"
	"github.com/ocsnap/ocsnap/internal/userfile/limit"
)

// A maker is a route that makes something which outlives its Location.
type maker struct {
	kind  string
	route *regexp.Regexp
}

const (
	kindSession  = "session"
	kindWorktree = "worktree"
)

var makers = []maker{
	{kindSession, regexp.MustCompile(`^POST (/api)?(/experimental)?/session(/import|/[^/]+/fork)?$`)},
	{kindWorktree, regexp.MustCompile(`^POST (/api|/experimental)/worktree$`)},
	{"terminal", regexp.MustCompile(`^POST (/api)?/pty$`)},
	{"shell", regexp.MustCompile(`^POST /api/shell$`)},
}

// made is a thing that the server made for a case, with the DELETE that removes it.
// Nothing else is ever deleted, so what the user makes meanwhile is safe.
type made struct {
	kind, name, projectID string
	uri, folder, body     string
}

// record holds the members by which requests and answers name a thing.
type record struct {
	ID        string  `json:"id,omitempty"`
	ProjectID string  `json:"projectID,omitempty"`
	Directory string  `json:"directory"`
	Force     bool    `json:"force,omitempty"`
	Data      *record `json:"data,omitempty"`
}

// make sends a request and notes what it made. An interrupt does not end the
// wait, since the answer alone says what there is to remove.
func (g *guest) make(r *http.Request, path string, m maker) (*http.Response, error) {
	g.making.RLock()
	defer g.making.RUnlock()
	if err := context.Cause(r.Context()); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), max(g.run.patience, timeLeft(r.Context())))
	defer cancel()
	var asked, answered record
	if r.GetBody != nil {
		body, _ := r.GetBody()
		_ = json.NewDecoder(body).Decode(&asked) // it may be malformed on purpose
	}
	// Creating a session with an id that is taken answers with that session.
	if m.kind == kindSession && asked.ID != "" {
		if status, _, _ := g.ask(ctx, http.MethodGet, g.api("/session/"+url.PathEscape(asked.ID)), g.folder, ""); status != http.StatusNotFound {
			return g.transport.RoundTrip(r)
		}
	}
	res, err := g.transport.RoundTrip(r.WithContext(ctx))
	if err != nil {
		return nil, err
	}
	body, err := limit.Message.Read(res.Body)
	if err = errors.Join(err, res.Body.Close()); err != nil {
		return nil, err
	}
	res.Body = io.NopCloser(bytes.NewReader(body))
	_ = json.Unmarshal(body, &answered) // the case judges it
	answered = *cmp.Or(answered.Data, &answered)

	thing := made{kind: m.kind, name: answered.ID, projectID: answered.ProjectID, uri: path + "/" + url.PathEscape(answered.ID)}
	if folders := foldersOf(r, path); len(folders) > 0 {
		thing.folder = folders[len(folders)-1]
	}
	switch m.kind {
	case kindSession:
		thing.uri = g.api("/session/" + url.PathEscape(answered.ID))
	case kindWorktree:
		removal, _ := json.Marshal(record{ProjectID: asked.ProjectID, Directory: answered.Directory, Force: g.run.runtime == V2})
		thing.name, thing.uri, thing.body = answered.Directory, path, string(removal)
	}
	if res.StatusCode == http.StatusOK && thing.name != "" {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.made = append(g.made, thing)
	}
	return res, nil
}

func timeLeft(ctx context.Context) time.Duration {
	deadline, _ := ctx.Deadline()
	return time.Until(deadline)
}

// tidy removes what the run made, closes its folders, and notes what stays. It
// runs after an interrupt too.
func (g *guest) tidy() {
	g.making.Lock()
	defer g.making.Unlock()
	g.mu.Lock()
	defer g.mu.Unlock()
	t := &tidier{guest: g}
	t.ctx, t.giveUp = context.WithCancel(context.WithoutCancel(g.run.ctx))
	defer t.giveUp()
	if len(g.made) > 0 {
		defer progress.Step(t.ctx, "removing what the run made on the server")()
	}
	for _, thing := range slices.Backward(g.made) {
		if thing.kind == kindWorktree {
			g.named[thing.name] = true
			if _, err := os.Stat(thing.name); err != nil {
				continue // its case removed it
			}
		}
		t.remove(http.MethodDelete, thing)
	}
	t.emptyProjects()
	t.closeFolders()
	g.run.mu.Lock()
	defer g.run.mu.Unlock()
	g.run.leftBehind = t.left
}

// tidier is one call of tidy. It gives up at the first request without an
// answer, and then names all that remains.
type tidier struct {
	*guest
	ctx    context.Context
	giveUp func()
	left   []runfile.Leftover
}

func (t *tidier) remove(method string, thing made) {
	status, _, err := t.ask(t.ctx, method, thing.uri, thing.folder, thing.body)
	if err != nil {
		t.giveUp()
	}
	if status/100 != 2 && status != http.StatusNotFound {
		t.left = append(t.left, runfile.Leftover{Kind: thing.kind, Name: thing.name, Removable: true})
	}
}

// isOurs reports whether a folder is one that the run made, or made up.
func (g *guest) isOurs(folder string) bool {
	return g.root != "" && strings.HasPrefix(folder, g.root+string(filepath.Separator)) || g.named[folder] && strings.HasPrefix(folder, "/ocsnap-")
}

// emptyProjects removes the grants of the run's Projects. No route removes a Project.
func (t *tidier) emptyProjects() {
	var projects []struct {
		ID, Canonical, Worktree string
		Sandboxes               []string
		Time                    struct{ Created int64 }
	}
	// Listing them opens a folder, unless it is aimed at an open one.
	open := cmp.Or(t.openFolder(t.ctx), t.folder)
	status, body, _ := t.ask(t.ctx, http.MethodGet, t.api("/project"), open, "")
	if status != http.StatusOK || json.Unmarshal(body, &projects) != nil {
		t.left = append(t.left, runfile.Leftover{Kind: "project", Name: filepath.Join(cmp.Or(t.root, "/"), "*")})
	}
	for _, p := range projects {
		folder := cmp.Or(p.Canonical, p.Worktree)
		if !t.isOurs(folder) {
			// A session elsewhere may have brought one about. Its folder is the user's, and so not shown.
			if p.Time.Created >= t.arrived.UnixMilli() && slices.ContainsFunc(t.made, func(m made) bool { return m.projectID == p.ID }) {
				t.left = append(t.left, runfile.Leftover{Kind: "project", Name: p.ID})
			}
			continue
		}
		t.left = append(t.left, runfile.Leftover{Kind: "project", Name: folder})
		for _, copied := range p.Sandboxes {
			t.named[copied] = true // a session that moved there has opened it
		}
		var grants struct{ Data []record }
		_, body, _ := t.ask(t.ctx, http.MethodGet, "/api/permission/saved?projectID="+url.QueryEscape(p.ID), open, "")
		_ = json.Unmarshal(body, &grants)
		for _, grant := range grants.Data {
			if grant.ProjectID == p.ID {
				t.remove(http.MethodDelete, made{kind: "grant", name: grant.ID, uri: "/api/permission/saved/" + url.PathEscape(grant.ID), folder: open})
			}
		}
	}
}

// closeFolders also ends their plugins, MCP servers and forms.
func (t *tidier) closeFolders() {
	method, uri, folders := http.MethodDelete, "/api/debug/location", t.loaded(t.ctx)
	if t.run.runtime == V1 {
		method, uri, folders = http.MethodPost, "/instance/dispose", append(slices.Sorted(maps.Keys(t.named)), t.folder)
	}
	for _, folder := range folders {
		if t.isOurs(folder) {
			t.remove(method, made{kind: "location", name: folder, uri: uri, folder: folder})
		}
	}
}
