package launcher_test

import (
	"encoding/json"
	"errors"
	"net/http"
	"testing"

	"github.com/ocsnap/ocsnap/internal/launcher"
	"github.com/ocsnap/ocsnap/internal/seal"
	"github.com/ocsnap/ocsnap/internal/testenv"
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

func TestRealServersOfBothRuntimes(t *testing.T) {
	testenv.Live(t)
	for _, want := range []launcher.Identity{{Runtime: launcher.V2, Version: "2.1.2"}, {Runtime: launcher.V1, Version: "1.18.29"}} {
		t.Run(want.Version, func(t *testing.T) {
			release, err := launcher.Resolve(t.Context(), want.Version)
			if err != nil {
				t.Fatal(err)
			}
			program, err := launcher.Resolve(t.Context(), release.Path)
			if err != nil || program.Version != want.Version || program.Runtime() != want.Runtime {
				t.Fatalf("by path: %+v, %v", program, err)
			}
			s := openSeal(t)
			server, err := launcher.Start(t.Context(), s, launcher.Options{Program: program})
			if err != nil {
				t.Fatal(err)
			}
			client := &http.Client{Transport: s.Transport()}
			if got, err := launcher.Detect(t.Context(), client, server.URL, server.Password); got != want {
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
			exit, err := server.Stop()
			if err != nil || want.Runtime == launcher.V2 && !exit.Success() || server.CPU() == 0 {
				t.Errorf("Stop = %v, %v, after %s of CPU", exit, err, server.CPU())
			}
			t.Logf("%s: %+v, %s of CPU, refused %v", s.Kind(), s.Isolation(), server.CPU(), s.Refused())
		})
	}
}
