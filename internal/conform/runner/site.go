package runner

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/ocsnap/ocsnap/internal/sandbox"
	"github.com/ocsnap/ocsnap/internal/sandbox/launcher"
	"github.com/ocsnap/ocsnap/internal/sandbox/mockmodel"
	"github.com/ocsnap/ocsnap/internal/sandbox/seal"
	"github.com/ocsnap/ocsnap/internal/traffic"
	"github.com/ocsnap/ocsnap/internal/traffic/invariant"
)

// site is one server as cases see it. It has no server and no client in a
// NoServer case, and no server or model if ocsnap did not launch it.
type site struct {
	*grounds
	server *launcher.Server
	client *traffic.Client
	guest  *guest // nil if ocsnap launched the server

	// byCase marks a server that a case started or found, and so may have a past.
	byCase bool
	// memory is that of a server whose live stream was open before its first case.
	memory *invariant.Memory

	subscribing sync.Once
	live        *traffic.Stream
	// liveProblems is what was wrong with the answer to the live stream's request.
	liveProblems []mismatch

	shared sync.Map // a name to the func that returns its value; see Shared

	mu   sync.Mutex
	lost error
}

// grounds is what the sites in one seal share.
type grounds struct {
	run       *run
	sandbox   *sandbox.Sandbox // nil if ocsnap launches nothing
	seal      *seal.Seal
	root      string
	transport *http.Transport
	named     sync.Map // a Location's name to the func that returns its folder

	closingMu sync.Mutex
	closing   []func()
}

func (r *run) openGrounds(ctx context.Context, profile *Profile) (_ *grounds, err error) {
	var box *sandbox.Sandbox
	if profile != nil && profile.confined {
		box, err = sandbox.OpenConfined(ctx, mockmodel.New(), r.program)
	} else {
		box, err = sandbox.Open(ctx, mockmodel.New())
	}
	if err != nil {
		return nil, err
	}
	g := &grounds{run: r, sandbox: box, seal: box.Seal, root: box.Seal.Root(), transport: box.Seal.Transport()}
	g.transport.MaxIdleConnsPerHost = 16
	return g, nil
}

func (g *grounds) atClose(f func()) {
	g.closingMu.Lock()
	defer g.closingMu.Unlock()
	g.closing = append(g.closing, f)
}

// close ends everything on the grounds. Servers are killed with their seal:
// nothing that a clean stop would save is kept.
func (g *grounds) close() {
	g.closingMu.Lock()
	closing := g.closing
	g.closing = nil
	g.closingMu.Unlock()
	for i := len(closing) - 1; i >= 0; i-- {
		closing[i]()
	}
	g.transport.CloseIdleConnections()
	switch {
	case g.sandbox != nil:
		g.run.sealClosed(g.seal, g.sandbox.Close())
	case g.seal != nil:
		g.run.sealClosed(g.seal, g.seal.Close())
	}
}

// launchOptions turns a profile into what the launcher takes.
func (g *grounds) launchOptions(profile *Profile) (launcher.Options, error) {
	profile = cmp.Or(profile, &Profile{})
	home, err := g.seal.Mkdir("home")
	if err != nil {
		return launcher.Options{}, err
	}
	places := map[string]string{"MODEL_URL": g.sandbox.ModelURL, "HOME": home}
	options := g.sandbox.Options(g.run.program)
	options.Home, options.ProjectConfig = home, true
	options.Env, options.Files = expandAll(profile.Env, places), expandAll(profile.Files, places)
	if profile.Config != "" {
		if options.Config, err = mergePatch(options.Config, []byte(expand(profile.Config, places))); err != nil {
			return launcher.Options{}, fmt.Errorf("config of profile %q: %w", profile.Name, err)
		}
	}
	if _, set := options.Env[CatalogVariable]; !set && g.run.runtime == V2 {
		options.Env[CatalogVariable], options.Files["catalog.json"] = filepath.Join(home, "catalog.json"), "{}"
	}
	return options, nil
}

func (g *grounds) launch(ctx context.Context, options launcher.Options) (*site, error) {
	server, err := launcher.Start(ctx, g.seal, options)
	if err != nil {
		return nil, err
	}
	url := server.URL
	if front := g.run.options.Front; front != nil {
		if url, err = front(server); err != nil {
			return nil, err
		}
	}
	s := g.siteAt(url, server.Password)
	s.server = server
	s.explainFailures()
	return s, nil
}

func (g *grounds) siteAt(url, password string) *site {
	// A user's password may be any word, so replacing it would change mismatches.
	// It is withheld like every other value of their server.
	if !g.run.attached() {
		g.run.redactor.Add(password)
	}
	return &site{grounds: g, client: &traffic.Client{
		URL: strings.TrimRight(url, "/"), Password: password, Transport: g.transport,
		Checker: g.run.checker, ReadOnly: g.run.readOnly(),
	}}
}

// openSite opens new grounds, with a server on them unless sharing is NoServer.
func (r *run) openSite(ctx context.Context, profile *Profile, sharing Sharing) (*site, error) {
	g, err := r.openGrounds(ctx, profile)
	if err != nil {
		return nil, err
	}
	if sharing == NoServer {
		return &site{grounds: g}, nil
	}
	options, err := g.launchOptions(profile)
	if err != nil {
		g.close()
		return nil, err
	}
	s, err := g.launch(ctx, options)
	if err != nil {
		g.close()
	}
	return s, err
}

// exitNotice is how long after a broken connection a server's exit is waited for.
const exitNotice = 500 * time.Millisecond

// loss says why the server can serve no more cases, or returns nil. After a
// request went unanswered it asks the server, so that one that hangs costs the
// run a single wait and not one for each case.
func (s *site) loss(ctx context.Context, suspect bool) error {
	s.mu.Lock()
	lost := s.lost
	s.mu.Unlock()
	if lost != nil {
		return lost
	}
	if suspect {
		lost = s.probe(ctx)
	}
	if s.server != nil {
		if lost != nil {
			select {
			case <-s.server.Process.Done():
			case <-time.After(exitNotice):
				lost = fmt.Errorf("%w\n%s", lost, s.server.LogTail())
			}
		}
		lost = cmp.Or(s.server.Err(), lost)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lost = cmp.Or(s.lost, lost)
	return s.lost
}

func (s *site) probe(ctx context.Context) error {
	ctx, cancel := context.WithTimeoutCause(ctx, s.run.patience, fmt.Errorf("waited %s", s.run.patience))
	defer cancel()
	// Any answer will do, and a refusal needs the least of the server.
	_, err := s.client.Do(ctx, &traffic.Request{Method: http.MethodGet, Path: "/api/ocsnap-probe", NoAuth: true})
	if err != nil {
		return fmt.Errorf("the server stopped answering: %w", err)
	}
	return nil
}
