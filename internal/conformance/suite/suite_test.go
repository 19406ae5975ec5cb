package suite_test

import (
	"bytes"
	"encoding/base64"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/ocsnap/ocsnap/internal/conformance/runner"
	"github.com/ocsnap/ocsnap/internal/launcher"
	"github.com/ocsnap/ocsnap/internal/runfile"
	"github.com/ocsnap/ocsnap/internal/testenv"
)

const voiceSession = "POST /api/experimental/voice/session"

// This is the only test that runs every case: the families have none of their own.
func TestWholeSuite(t *testing.T) {
	testenv.Live(t)
	for _, test := range []struct {
		version    string
		served     bool
		operations int
		eventTypes int // validated, at least
	}{
		{version: "2.1.2", operations: 144, eventTypes: 70},
		{version: "2.2.5", served: true, operations: 169},
	} {
		t.Run(test.version, func(t *testing.T) {
			o := options(t)
			o.Server = test.version
			if test.served {
				o.Document = nil
			}
			passwords := recordPasswords(&o)
			result, err := runner.Run(t.Context(), o)
			if err != nil {
				t.Fatal(err)
			}
			if result.Verdict() != runfile.Pass {
				t.Fatal(text(result))
			}
			requireNoSecret(t, result, passwords()...)
			requireSchema(t, result)

			if got := len(result.Operations); got != test.operations {
				t.Errorf("the run lists %d operations, want %d", got, test.operations)
			}
			if s := result.Summary; s.EventTypesValidated < test.eventTypes || test.served && (s.EventTypesValidated > 0 || s.EventTypesUnchecked < 70) {
				t.Errorf("event types: %d validated and %d unchecked", s.EventTypesValidated, s.EventTypesUnchecked)
			}
			testenv.Program(t, "node")
			for _, op := range result.Operations {
				if name := op.Method + " " + op.Path; !op.Succeeded && (name != voiceSession || !strings.Contains(op.Why, "voice")) {
					t.Errorf("%s did not succeed: %s", name, op.Why)
				}
			}
		})
	}
}

func TestDerivedCasesOnTheFirstRuntime(t *testing.T) {
	testenv.Live(t)
	o := options(t, "derived", "document")
	o.Server, o.Document = "1.18.29", nil
	result, err := runner.Run(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	if result.Verdict() != runfile.Pass {
		t.Fatal(text(result))
	}
	refused := slices.DeleteFunc(result.Operations, func(op runfile.Operation) bool { return !slices.Contains(op.Statuses, 401) })
	if len(refused) != 188 {
		t.Errorf("%d operations were seen to want a credential, want all 188", len(refused))
	}
}

func TestNewerServerDriftsFromTheSnapshot(t *testing.T) {
	testenv.Live(t)
	o := options(t, "identity/info", "document/matches-snapshot")
	o.Server = "2.2.5"
	result := run(t, o)
	requireCaught(t, fault{mismatch: `GET /api/info: status 200 body /hostname: is not a property`}, result)
	requireCaught(t, fault{mismatch: `schedule`}, result)
}

func recordPasswords(o *runner.Options) func() []string {
	var mu sync.Mutex
	var passwords []string
	o.Front = func(server *launcher.Server) (string, error) {
		mu.Lock()
		defer mu.Unlock()
		passwords = append(passwords, server.Password)
		return server.URL, nil
	}
	return func() []string { return passwords }
}

func saved(t *testing.T, result *runfile.Run) []byte {
	t.Helper()
	var b bytes.Buffer
	if err := runfile.Write(&b, result); err != nil {
		t.Fatal(err)
	}
	return b.Bytes()
}

var plainSecret = regexp.MustCompile(`(?i)((ticket|password|apiKey|token)\\?":\\?"|[?&](ticket|auth_token)=|"Basic )[\w+/=-]{12,}`)

func requireNoSecret(t *testing.T, result *runfile.Run, passwords ...string) {
	t.Helper()
	all := saved(t, result)
	for _, password := range passwords {
		basic := base64.StdEncoding.EncodeToString([]byte(launcher.User + ":" + password))
		if bytes.Contains(all, []byte(password)) || bytes.Contains(all, []byte(basic)) {
			t.Error("the saved run holds a server's password")
		}
	}
	if leak := plainSecret.Find(all); leak != nil {
		t.Errorf("the saved run holds %s", leak)
	}
}
