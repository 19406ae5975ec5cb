package launcher_test

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/ocsnap/ocsnap/internal/sandbox/launcher"
	"github.com/ocsnap/ocsnap/internal/sandbox/seal"
	"github.com/ocsnap/ocsnap/internal/sandbox/seal/sealtest"
	"github.com/ocsnap/ocsnap/internal/testrig/testenv"
)

func openSeal(t *testing.T) *seal.Seal {
	t.Helper()
	s, err := seal.Open(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := s.Close(); err != nil {
			t.Error(err)
		}
	})
	return s
}

func release(t *testing.T) launcher.Program {
	t.Helper()
	testenv.Live(t)
	program, err := launcher.Resolve(t.Context(), "2.1.2")
	if err != nil {
		t.Fatal(err)
	}
	return program
}

func TestRealServer(t *testing.T) {
	program, err := launcher.Resolve(t.Context(), release(t).Path)
	if err != nil || program.Version != "2.1.2" || program.Runtime() != launcher.V2 {
		t.Fatalf("by path: %+v, %v", program, err)
	}
	s := openSeal(t)
	server, err := launcher.Start(t.Context(), s, launcher.Options{Program: program})
	if err != nil {
		t.Fatal(err)
	}
	client := &http.Client{Transport: s.Transport()}
	if got, err := launcher.Detect(t.Context(), client, server.URL, server.Password); got != (launcher.Identity{Runtime: launcher.V2, Version: "2.1.2"}) {
		t.Errorf("Detect = %+v, %v", got, err)
	}
	for _, password := range []string{"", "wrong"} {
		if _, err := launcher.Detect(t.Context(), client, server.URL, password); !errors.Is(err, launcher.ErrUnauthorized) {
			t.Errorf("with password %q: %v", password, err)
		}
	}
	if document, err := server.Document(t.Context()); !json.Valid(document) {
		t.Errorf("the document is not JSON: %v", err)
	}
	if err := server.Err(); err != nil {
		t.Errorf("while it runs: %v", err)
	}
	if exit, err := server.Stop(); err != nil || !exit.Success() || exit.CPU == 0 || server.Err() == nil {
		t.Errorf("Stop = %v, %v, after %s of CPU", exit, err, exit.CPU)
	}
}

// The second server is the control: with the launcher's switches off, it does
// all that the first must not. That is safe only on a loopback of its own.
func TestRealServerReachesForNothing(t *testing.T) {
	program := release(t)
	temp := string(sealtest.NewTemp(t))
	if err := os.WriteFile(filepath.Join(temp, "opencode.json"), []byte(`{"agents":{"from-above":{"system":"x"}}}`), 0o644); err != nil {
		t.Fatal(err)
	}
	t.Setenv("TMPDIR", temp)
	s := openSeal(t)
	if !s.Isolation().Mounts {
		t.Skip("needs network and mount namespaces")
	}
	ollama, err := s.Listen(11434)
	if err != nil {
		t.Fatal(err)
	}
	var probed atomic.Bool
	listening := &http.Server{Handler: http.HandlerFunc(func(http.ResponseWriter, *http.Request) { probed.Store(true) })}
	go func() { _ = listening.Serve(ollama) }()
	defer func() { _ = listening.Close() }()

	models, agents := catalogue(t, s, launcher.Options{Program: program, ProjectConfig: true})
	if !strings.Contains(models, `"data":[]`) || strings.Contains(agents, "from-above") || probed.Load() || len(s.Refused()) > 0 {
		t.Errorf("probed: %t; refused: %v\nmodels: %.300s\nagents: %.300s", probed.Load(), s.Refused(), models, agents)
	}
	models, _ = catalogue(t, s, launcher.Options{Program: program, Env: map[string]string{
		"OPENCODE_CONFIG_CONTENT": "", "OPENCODE_DISABLE_MODELS_FETCH": "", "OPENCODE_DISABLE_FREE_MODELS": "",
	}})
	reached := sealtest.Eventually(func() bool { return probed.Load() && len(s.Refused()) > 0 })
	if !reached || strings.Contains(models, `"data":[]`) {
		t.Errorf("the control: probed: %t; refused: %v\nmodels: %.300s", probed.Load(), s.Refused(), models)
	}
}

// catalogue starts a server and opens a location; listing models waits for its plugins.
func catalogue(t *testing.T, s *seal.Seal, o launcher.Options) (models, agents string) {
	t.Helper()
	server, err := launcher.Start(t.Context(), s, o)
	if err != nil {
		t.Fatal(err)
	}
	get := func(path string) string {
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, server.URL+path, nil)
		request.SetBasicAuth(launcher.User, server.Password)
		response, err := s.Transport().RoundTrip(request)
		if err != nil || response.StatusCode != http.StatusOK {
			t.Fatalf("%s: %v, %v", path, response, err)
		}
		defer func() { _ = response.Body.Close() }()
		body, _ := io.ReadAll(response.Body)
		return string(body)
	}
	return get("/api/model"), get("/api/agent")
}
