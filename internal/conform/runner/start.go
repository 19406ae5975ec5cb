package runner

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/sandbox/launcher"
	"github.com/ocsnap/ocsnap/internal/sandbox/seal"
	"github.com/ocsnap/ocsnap/internal/terminal/progress"
)

// start returns the site of the default profile, having learnt from it what the
// server is and serves. Given a document, it finds bad patterns before any download.
func (r *run) start() (*site, error) {
	if doc := r.options.Document; doc != nil {
		if err := r.plan(doc); err != nil {
			return nil, err
		}
	}
	open := r.launchFirst
	if r.attached() {
		open = r.attach
	}
	first, err := open()
	if err != nil {
		return nil, err
	}
	if err = r.readServed(first); err == nil {
		err = r.borrowSchemas()
	}
	if err != nil {
		first.close()
		return nil, err
	}
	first.client.Checker = r.checker
	return first, nil
}

func (r *run) launchFirst() (*site, error) {
	program, err := launcher.Resolve(r.ctx, r.options.Server)
	if err != nil {
		return nil, err
	}
	r.program = program
	r.identify(launcher.Identity{Runtime: program.Runtime(), Version: program.Version})
	defer progress.Step(r.ctx, "starting opencode %s", r.version)()
	return r.openSite(r.ctx, r.firstProfile, SharedServer)
}

func (r *run) identify(id launcher.Identity) {
	r.version = id.Version
	if id.Runtime == launcher.V1 {
		r.runtime = V1
	}
	r.baseline = r.options.Tolerances.Baseline(r.version, r.runtime.String())
}

func (r *run) attach() (*site, error) {
	address, err := parseURL(r.options.URL)
	if err != nil {
		return nil, err
	}
	g := &grounds{run: r, transport: http.DefaultTransport.(*http.Transport).Clone()}
	g.transport.MaxIdleConnsPerHost = 16
	s := g.siteAt(r.options.URL, r.options.Password)
	ctx, cancel := context.WithTimeout(r.ctx, r.patience)
	defer cancel()
	id, err := launcher.Detect(ctx, s.httpClient(), s.client.URL, s.client.Password)
	if errors.Is(err, launcher.ErrUnauthorized) {
		return nil, fmt.Errorf("%w; put the server's password in OPENCODE_PASSWORD", err)
	}
	if err != nil {
		return nil, err
	}
	r.identify(id)
	// Only a server on this machine can open a folder that a case makes. The seal
	// holds such folders, and runs git for them.
	if r.options.Writes && isLoopback(address.Hostname()) {
		if g.seal, err = seal.Open(r.ctx); err != nil {
			return nil, err
		}
		g.root = g.seal.Root()
	}
	if err := s.visit(r.ctx, address); err != nil {
		g.close()
		return nil, err
	}
	return s, nil
}

func parseURL(text string) (*url.URL, error) {
	// The text is not echoed, since it may hold a password.
	address, err := url.Parse(text)
	switch {
	case err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https":
		return nil, badinput.Errorf("the server's URL must look like http://127.0.0.1:4096 or https://host/base/path")
	case address.User != nil:
		return nil, badinput.Errorf("the server's URL must not hold a credential; put the password in OPENCODE_PASSWORD")
	case address.RawQuery != "" || address.Fragment != "":
		return nil, badinput.Errorf("the server's URL must end with its base path, not a query or fragment")
	}
	return address, nil
}

func isLoopback(host string) bool {
	return host == "localhost" || net.ParseIP(host).IsLoopback()
}

// httpClient follows no redirect, which could take the password elsewhere.
func (s *site) httpClient() *http.Client {
	return &http.Client{
		Transport:     s.transport,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

var errShortDocument = errors.New("its /doc leaves out routes that it serves; 'opencode generate' prints a whole one for --spec")

// readServed reads the server's own document. If the run has another, a missing
// one is only a finding for the case that compares them.
func (r *run) readServed(s *site) error {
	runtime := launcher.V2
	if r.runtime == V1 {
		runtime = launcher.V1
	}
	ctx, cancel := context.WithTimeout(r.ctx, r.patience)
	defer cancel()
	var doc *contract.Document
	source, err := launcher.Document(ctx, s.httpClient(), s.client.URL, s.client.Password, runtime)
	if r.shortDocument = err == nil && launcher.IsShort(runtime, source); r.shortDocument {
		if err = errShortDocument; s.server != nil {
			source, err = s.server.Generate(r.ctx)
		}
	}
	if err == nil {
		doc, err = contract.Parse("the served document", source)
	}
	if err != nil && !errors.Is(err, errShortDocument) {
		err = r.withheldError(err)
	}
	switch {
	case r.options.Document != nil && err != nil:
		r.servedErr = err
	case r.options.Document != nil:
		r.served = api.Of(doc)
	case err != nil:
		// With %v, a document that the server got wrong is not the user's bad input.
		return fmt.Errorf("opencode %s serves no usable document: %v", r.version, err) //nolint:errorlint // see above
	default:
		err := r.plan(NewDocument(doc, "served", source))
		r.served = r.spec
		return err
	}
	return nil
}
