// Package serve offers a sealed server, wired to the mock model, to clients on
// the host's loopback.
//
// A sealed server has a loopback of its own, so a relay passes each connection
// through to it byte for byte.
package serve

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/tailscale/hujson"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/sandbox"
	"github.com/ocsnap/ocsnap/internal/sandbox/launcher"
	"github.com/ocsnap/ocsnap/internal/sandbox/mockmodel"
	"github.com/ocsnap/ocsnap/internal/sandbox/seal"
	"github.com/ocsnap/ocsnap/internal/terminal/progress"
	"github.com/ocsnap/ocsnap/internal/userfile"
	"github.com/ocsnap/ocsnap/internal/userfile/limit"
)

// Options says what to serve.
type Options struct {
	Server string // a version or a path
	Model  *mockmodel.Model
	// Port is on 127.0.0.1; 0 is any free one.
	Port int
	// ConfigFile, if set, is copied to where the server's global configuration goes.
	ConfigFile    string
	ProjectConfig bool
	// Watch, if set, is given the server once it answers, before any client can reach it.
	Watch func(*launcher.Server) (Tap, error)
}

// Address is what a client needs.
type Address struct {
	URL      string `json:"url"`
	Username string `json:"username"`
	Password string `json:"password"`
	launcher.Identity
	// Directory is the server's default location, which starts empty.
	Directory string    `json:"directory"`
	ModelURL  string    `json:"modelUrl"`
	Seal      seal.Kind `json:"seal"`
}

// Run calls ready once clients can connect, and serves until the context ends.
// It is an error if the server ends first.
func Run(ctx context.Context, o Options, ready func(Address) error) (err error) {
	config, err := readConfig(o.ConfigFile)
	if err != nil {
		return err
	}
	front, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(o.Port)))
	if err != nil {
		return fmt.Errorf("%w; choose another --port, or leave it out for a free one", err)
	}
	defer func() { _ = front.Close() }()
	program, err := launcher.Resolve(ctx, o.Server)
	if err != nil {
		return err
	}
	box, err := sandbox.Open(ctx, o.Model)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, box.Close()) }()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	// The client gets a way to the model too, to see its requests or release its holds.
	model, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	go func() { _ = o.Model.Serve(ctx, model) }()
	options := withConfigFiles(box.Options(program), config)
	options.ProjectConfig, options.Port = o.ProjectConfig, samePort(box.Seal, front)
	done := progress.Step(ctx, "starting opencode %s", program.Version)
	server, err := launcher.Start(ctx, box.Seal, options)
	done()
	if err != nil {
		return err
	}
	var tap Tap
	if o.Watch != nil {
		if tap, err = o.Watch(server); err != nil {
			return err
		}
	}
	go Relay(ctx, front, func(ctx context.Context) (net.Conn, error) {
		return server.Seal.DialContext(ctx, "tcp", strings.TrimPrefix(server.URL, "http://"))
	}, tap)
	err = ready(Address{
		URL: urlOf(front), Username: launcher.User, Password: server.Password,
		Identity:  launcher.Identity{Runtime: program.Runtime(), Version: program.Version},
		Directory: server.Dir, ModelURL: urlOf(model), Seal: box.Seal.Kind(),
	})
	if err != nil {
		return err
	}
	select {
	case <-server.Process.Done():
		return server.Err()
	case <-ctx.Done():
		stop(server)
		return nil
	}
}

// stop gives the server a moment to close its clients' streams properly.
// Closing the seal does the rest.
func stop(server *launcher.Server) {
	go func() { _, _ = server.Stop() }()
	select {
	case <-server.Process.Done():
	case <-time.After(2 * time.Second):
	}
}

func urlOf(listener net.Listener) string { return "http://" + listener.Addr().String() }

func withConfigFiles(o launcher.Options, config string) launcher.Options {
	if o.Program.Runtime() == launcher.V1 {
		// The routes under /api of 1.x read only files.
		o.Files[".config/opencode/opencode.json"] = string(o.Config)
	}
	if config != "" {
		o.Files[".config/opencode/opencode.jsonc"] = config
	}
	return o
}

// samePort returns the front's port if the seal has it free, so that the
// addresses which the server gives for itself are right outside too.
func samePort(s *seal.Seal, front net.Listener) int {
	port := front.Addr().(*net.TCPAddr).Port
	trial, err := s.Listen(port)
	if err != nil || trial.Close() != nil {
		return 0
	}
	return port
}

// readConfig checks the syntax, since a server skips a broken file in silence.
func readConfig(path string) (string, error) {
	if path == "" {
		return "", nil
	}
	data, err := limit.Edited.ReadFile(path)
	if err == nil {
		data, err = userfile.UTF8(data)
	}
	if err != nil {
		return "", badinput.Errorf("--config: %w", err)
	}
	if err := limit.Edited.CheckJSON(data); err != nil {
		return "", badinput.Errorf("%s: %w", path, err)
	}
	value, err := hujson.Parse(data)
	if err != nil {
		return "", badinput.Errorf("%s: %w", path, err)
	}
	if value.Value.Kind() != '{' {
		return "", badinput.Errorf("%s: opencode's configuration must be a JSON object", path)
	}
	return string(data), nil
}
