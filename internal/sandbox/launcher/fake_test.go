package launcher_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/sandbox/launcher"
	"github.com/ocsnap/ocsnap/internal/sandbox/seal"
	"github.com/ocsnap/ocsnap/internal/sandbox/seal/sealtest"
	"github.com/ocsnap/ocsnap/internal/upstream"
)

func fake(t *testing.T, body string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "opencode")
	if err := os.WriteFile(path, []byte("#!/bin/sh\n"+body+"\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	return path
}

func requireParts(t *testing.T, err error, parts ...string) {
	t.Helper()
	if err == nil || badinput.Is(err) {
		t.Fatalf("error: %v, want one that is not bad input", err)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("the error lacks %q:\n%v", part, err)
		}
	}
	if len(err.Error()) > 20_000 || strings.Contains(err.Error(), "\x1b") {
		t.Errorf("the error is not fit for a terminal: %.200q", err)
	}
}

func TestServersThatDoNotStart(t *testing.T) {
	const litter = `(trap "" HUP TERM; setsid sleep 600 >/dev/null 2>&1 &); touch "$TMPDIR/litter"; `
	const log = `d=$HOME/.local/share/opencode/log; mkdir -p $d; seq 100 >$d/opencode.log; `
	tests := []struct {
		name, version, body, timeout string
		want                         []string
	}{
		{"exits", "2.1.2", log + "echo no database >&2; exit 4", "", []string{"ended with exit code 4", "stderr:\n  no database", "log:\n  86\n", "\n  100"}},
		{"exits in silence", "2.1.2", "exit 0", "", []string{"exit code 0", "wrote nothing"}},
		{"crashes", "2.1.2", "kill -KILL $$", "", []string{"signal 9"}},
		{"hangs", "2.1.2", "trap '' TERM; sleep 600", "300ms", []string{"was not ready after 300ms"}},
		{"closes stdout and hangs", "2.1.2", "exec sleep 600 >&-", "300ms", []string{"was not ready"}},
		{"prints rubbish", "2.1.2", `printf '\033[2Jrubbish\n'; sleep 600`, "", []string{"other than its readiness line", `\u001b[2Jrubbish`}},
		{"floods", "2.1.2", "tr '\\0' x </dev/zero", "", []string{"no readiness line", "xxx…"}},
		{"floods as 1.x", "1.18.29", "yes", "", []string{"no readiness line"}},
		{"announces no loopback", "2.1.2", `echo '{"url":"ftp://127.0.0.1"}'; sleep 600`, "", []string{"not an http address"}},
		{"leaks its password", "2.1.2", `echo $OPENCODE_PASSWORD $OPENCODE_SERVER_PASSWORD; exit 1`, "", []string{"[password] [password]"}},
		{"announces and does not listen", "2.1.2", `echo "{\"url\":\"http://127.0.0.1:$CLOSED\"}"; sleep 600`, "", []string{"does not answer", "refused"}},
		{"announces and stays mute", "2.1.2", `echo "{\"url\":\"http://$MUTE\"}"; sleep 600`, "500ms", []string{"was not ready"}},
	}
	for _, kind := range []string{"auto", "proxy"} {
		for _, test := range tests {
			t.Run(kind+"/"+test.name, func(t *testing.T) {
				program := launcher.Program{Path: fake(t, litter+test.body), Version: test.version}
				temp := sealtest.NewTemp(t)
				t.Setenv("TMPDIR", string(temp))
				t.Setenv(seal.Variable, kind)
				t.Setenv(launcher.TimeoutVariable, test.timeout)
				s := openSeal(t)
				_, err := launcher.Start(t.Context(), s, launcher.Options{Program: program, Env: deadEnds(t, s)})
				requireParts(t, err, append(test.want, "the server did not start")...)
				if err := s.Close(); err != nil || len(temp.Leftovers()) > 0 {
					t.Errorf("Close: %v; left: %q", err, temp.Leftovers())
				}
			})
		}
	}
}

// deadEnds names a port that refuses and an address that never answers.
func deadEnds(t *testing.T, s *seal.Seal) map[string]string {
	mute, err := s.Listen(0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = mute.Close() })
	closed, err := s.Listen(0)
	if err != nil {
		t.Fatal(err)
	}
	_ = closed.Close()
	return map[string]string{"MUTE": mute.Addr().String(), "CLOSED": strings.TrimPrefix(closed.Addr().String(), "127.0.0.1:")}
}

func TestResolveByPath(t *testing.T) {
	sealtest.NewTemp(t)
	for output, want := range map[string]launcher.Runtime{
		"opencode v2.2.5": launcher.V2, "1.18.29": launcher.V1, "2.3.0": launcher.V2,
		"opencode2 v0.0.0-next-17430": launcher.V2, "0.0.0-dev-202609": launcher.V1,
	} {
		program, err := launcher.Resolve(t.Context(), fake(t, "echo "+output))
		if err != nil || program.Runtime() != want || !strings.HasSuffix(output, program.Version) {
			t.Errorf("%s: %+v, %v", output, program, err)
		}
	}
	_, err := launcher.Resolve(t.Context(), fake(t, "echo hello"))
	requireParts(t, err, "printed no version", "hello")
	_, err = launcher.Resolve(t.Context(), fake(t, "echo broken >&2; exit 1"))
	requireParts(t, err, "exit code 1", "broken")
	t.Setenv(launcher.TimeoutVariable, "200ms")
	_, err = launcher.Resolve(t.Context(), fake(t, "sleep 600"))
	requireParts(t, err, "still ran after 200ms")
	for _, name := range []string{"2.1", "/no/such/opencode", t.TempDir(), "./fake_test.go"} {
		if _, err := launcher.Resolve(t.Context(), name); !badinput.Is(err) || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestCommandEnvironment(t *testing.T) {
	s := openSeal(t)
	options := launcher.Options{
		Program: launcher.Program{Version: "2.1.2"},
		Config:  json.RawMessage(`{"model":"a/b","plugins":["mine"]}`),
		Env:     map[string]string{"OPENCODE_DISABLE_AUTOUPDATE": "", "EXTRA": "1"},
		Files:   map[string]string{"a/b.txt": "content"},
	}
	command, err := launcher.Command(s, options)
	if err != nil {
		t.Fatal(err)
	}
	const config = `{"model":"a/b","plugins":["mine","-opencode.provider.ollama","-opencode.provider.lmstudio","-opencode.provider.vllm"]}`
	_, kept := command.Env["OPENCODE_DISABLE_AUTOUPDATE"]
	if env := command.Env; kept || env["EXTRA"] != "1" || env["OPENCODE_CONFIG_CONTENT"] != config || env["OPENCODE_DISABLE_FREE_MODELS"] != "1" {
		t.Errorf("environment: %v", env)
	}
	if content, _ := os.ReadFile(filepath.Join(command.Env["HOME"], "a", "b.txt")); string(content) != "content" {
		t.Errorf("the file holds %q", content)
	}
	for _, bad := range []launcher.Options{{Files: map[string]string{"../out": ""}}, {Config: []byte("[]")}, {Config: []byte("null")}} {
		if _, err := launcher.Command(s, bad); err == nil {
			t.Errorf("accepted %+v", bad)
		}
	}
}

func TestProjectConfigIsRefusedBelowConfigThatCannotBeHidden(t *testing.T) {
	temp := string(sealtest.NewTemp(t))
	if err := os.WriteFile(filepath.Join(temp, "opencode.json"), []byte("{}"), 0o644); err != nil {
		t.Fatal(err)
	}
	t.Setenv("TMPDIR", temp)
	t.Setenv(seal.Variable, "proxy")
	_, err := launcher.Command(openSeal(t), launcher.Options{ProjectConfig: true})
	requireParts(t, err, "opencode.json", "set TMPDIR")
}

func TestAReleaseIsLaunchedAsTheRuntimeThatItIsFetchedAs(t *testing.T) {
	for version, want := range map[string]launcher.Runtime{
		"0.5.29": launcher.V1, "0.0.0-dev-202609212252": launcher.V1, "1.18.29": launcher.V1, "2.1.2": launcher.V2, "10.0.0": launcher.V2,
	} {
		name, err := upstream.ServerPackage(version)
		got := launcher.Program{Version: version}.Runtime()
		if err != nil || got != want || strings.HasPrefix(name, "opencode-") != (want == launcher.V1) {
			t.Errorf("%s is fetched from %s and launched as %s: %v", version, name, got, err)
		}
	}
}
