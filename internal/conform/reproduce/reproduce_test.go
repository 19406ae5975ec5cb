package reproduce

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/google/go-cmp/cmp"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/conform/scenario"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/project/tolerance"
	"github.com/ocsnap/ocsnap/internal/testrig/testenv"
	"github.com/ocsnap/ocsnap/internal/traffic"
)

func TestCommand(t *testing.T) {
	launched := func(server, spec string) runfile.Run {
		return runfile.Run{Arguments: &runfile.Arguments{Server: server, Spec: spec}, Selection: runfile.Selection{Seed: 7, Slow: true, Run: []string{"a/*"}, Skip: []string{"b"}}}
	}
	attached := func(url string, readOnly bool) runfile.Run {
		return runfile.Run{Arguments: &runfile.Arguments{Spec: Served, Timeout: "5s"}, Server: runfile.Server{URL: url}, ValuesWithheld: true, Selection: runfile.Selection{ReadOnly: readOnly}}
	}
	for _, test := range []struct {
		run  runfile.Run
		need Need
		want string
	}{
		{launched("2.2.5", Served), Need{Case: "a/b"}, "--server 2.2.5 --spec served --run a/b --tolerances none"},
		{launched("/my bin/oc", "/it's.json"), Need{Case: `d/"$(x)`, Seeded: true, Slow: true},
			`--server '/my bin/oc' --spec '/it'\''s.json' --seed 7 --slow --run '"d/""$(x)"' --tolerances none`},
		{launched("2.1.2", Builtin), Need{Case: "stream/frames", Company: true, Files: []string{"/p/c.yaml"}},
			"--server 2.1.2 --spec builtin --cases /p/c.yaml --seed 7 --slow --run 'a/*' --skip b --verbose"},
		{attached("http://127.0.0.1:1", true), Need{Case: "a"}, "--url http://127.0.0.1:1 --spec served --timeout 5s --run a --verbose"},
		{attached("https://WITHHELD", false), Need{Case: "a"}, `--url "${OPENCODE_URL:?}" --spec served --allow-writes --timeout 5s --run a --verbose`},
		{launched("2.1.2", ""), Need{Case: "a"}, ""},
		{launched("2.1.2", Served), Need{Case: "a\x1b"}, ""},
		{runfile.Run{}, Need{Case: "a"}, ""},
	} {
		got := Command(&test.run, runfile.Mismatch{Tolerance: new(tolerance.Tolerance)}, test.need)
		if strings.TrimPrefix(got, "ocsnap conform ") != test.want {
			t.Errorf("got %s\nwant %s", got, test.want)
		}
	}
}

const (
	hostile  = "'\"$(touch pwned)`touch pwned`\\"
	password = "the-password-1"
)

// fake makes up another id for each instance, and notes what it gets with that left out.
func fake(t *testing.T, id, answer string) (*httptest.Server, *[]string) {
	var got []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		seen := strings.Join([]string{r.Method, r.RequestURI, r.Header.Get("Authorization"), r.Header.Get("Content-Type"), r.Header.Get("X-Odd"), string(body)}, " ")
		got = append(got, strings.ReplaceAll(seen, id, "ID"))
		_, _ = io.WriteString(w, strings.ReplaceAll(answer, "ID", id))
	}))
	t.Cleanup(server.Close)
	return server, &got
}

func clientOf(t *testing.T, server *httptest.Server) traffic.Client {
	doc, err := contract.Parse("empty", []byte(`{"openapi":"3.1.0","info":{"title":"t","version":"1"},"paths":{}}`))
	if err != nil {
		t.Fatal(err)
	}
	redactor := &traffic.Redactor{}
	redactor.Add(password)
	return traffic.Client{URL: server.URL, Password: password, Transport: http.DefaultTransport, Checker: traffic.NewChecker(api.Of(doc), redactor)}
}

func trail(t *testing.T, answer string) (Trail, []string) {
	const id = "ses_0123456789abcdefABCDEF0001"
	server, got := fake(t, id, answer)
	client := clientOf(t, server)
	tr := Trail{
		Case: "a\n" + hostile, Claim: hostile, Mismatch: runfile.Mismatch{Message: hostile}, Root: "/tmp/ocsnap-seal-1", URL: server.URL,
		Password: password, Redact: client.Checker.Redactor.Text,
	}
	for _, req := range []traffic.Request{
		{Method: "POST", Path: "/things", MediaType: "application/json", Body: []byte(hostile), Header: http.Header{"X-Odd": {hostile}}},
		{Method: "PUT", Path: "/things/" + id + "?a[b]=%zz", Body: []byte("\x00\xff\n%s\\n" + id + "\n\n")},
	} {
		res, err := client.Do(t.Context(), &req)
		if err != nil {
			t.Fatal(err)
		}
		tr.Steps, tr.Record = append(tr.Steps, scenario.Step{Record: res.Record}), res.Record
	}
	tr.At = time.Now()
	return tr, *got
}

func TestScriptRepeatsTheRequestsWithItsOwnIDsAndKeepsTextText(t *testing.T) {
	testenv.Program(t, "curl")
	testenv.Program(t, "jq")
	const answer = `{"$(touch pwned)'":{"PATH":"ID"}}` + "\n"
	tr, want := trail(t, answer)
	script, err := Script(&runfile.Run{}, tr)
	if err != nil || strings.Contains(script, password) {
		t.Fatalf("%v\n%s", err, script)
	}
	other, got := fake(t, "ses_0123456789abcdefABCDEF0002", answer)
	cmd := exec.CommandContext(t.Context(), testenv.Program(t, "sh"), "-c", script)
	cmd.Dir, cmd.Env = t.TempDir(), append(os.Environ(), "OPENCODE_URL="+other.URL, "OPENCODE_PASSWORD="+password)
	out, err := cmd.CombinedOutput()
	if diff := cmp.Diff(want, *got); err != nil || diff != "" || !strings.Contains(string(out), "expected: "+hostile+"\nactual:\nstatus 200") {
		t.Errorf("%v %s\n%s\n%s", err, diff, script, out)
	}
	if _, err := os.Stat(filepath.Join(cmd.Dir, "pwned")); err == nil {
		t.Errorf("text ran as a command:\n%s", script)
	}
}

func TestScriptReadsAWebSocketAndWritesToNone(t *testing.T) {
	testenv.Program(t, "curl")
	testenv.Program(t, "jq")
	long := strings.Repeat("x", 255)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		conn, err := websocket.Accept(w, r, nil)
		if err == nil {
			_ = conn.Write(r.Context(), websocket.MessageText, []byte("it's\n"))
			_ = conn.Write(r.Context(), websocket.MessageText, []byte(long))
			_, _, _ = conn.Read(r.Context())
			_ = conn.CloseNow()
		}
	}))
	defer server.Close()
	client := clientOf(t, server)
	socket, res, err := client.Dial(t.Context(), &traffic.Request{Method: "GET", Path: "/echo"})
	if err != nil {
		t.Fatal(err)
	}
	defer socket.Drop()
	socket.Resume()
	_, _ = socket.At(t.Context(), 1)
	tr := Trail{Steps: []scenario.Step{{Record: res.Record}}, At: time.Now(), Root: "/r", URL: server.URL, Password: password, Redact: client.Checker.Redactor.Text}
	script, err := Script(&runfile.Run{}, tr)
	cmd := exec.CommandContext(t.Context(), testenv.Program(t, "sh"), "-c", script)
	cmd.Env = append(os.Environ(), "OPENCODE_URL="+server.URL, "OPENCODE_PASSWORD="+password)
	if out, _ := cmd.CombinedOutput(); !strings.HasSuffix(string(out), `"it's\n"`+"\n\""+long+"\"\n") {
		t.Errorf("%v\n%s\n%s", err, script, out)
	}
	_ = socket.Send(t.Context(), traffic.Message{Data: []byte("typed")})
	tr.At = time.Now()
	if _, err := Script(&runfile.Run{}, tr); err == nil || err.Error() != sendsFrames {
		t.Errorf("after a write: %v", err)
	}
}

func TestNoScriptWhereItMightNotWork(t *testing.T) {
	for kind, want := range map[scenario.Kind]string{
		scenario.UsedProcess: needsProcess, scenario.UsedModel: aboutModel, scenario.Raced: races, scenario.ReadFiles: aboutFiles, scenario.Cut: tooLong,
		scenario.Pause: unchained,
	} {
		tr, _ := trail(t, `["other","ID"]`)
		tr.Steps = append(tr.Steps, scenario.Step{Kind: kind})
		if script, err := Script(&runfile.Run{}, tr); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s\n%s", err, want, script)
		}
	}
}

func TestNoScriptForARequestThatWasNotSent(t *testing.T) {
	tr := Trail{Judged: true, Steps: []scenario.Step{{Kind: scenario.Folder, Path: "/r/a"}}}
	if _, err := Script(&runfile.Run{}, tr); err == nil || err.Error() != noEvidence {
		t.Error(err)
	}
}

func TestIssueKeepsTextInItsFenceAndNamesNoFolder(t *testing.T) {
	m := runfile.Mismatch{Message: "GET /a: status 500 (```), want 400", In: traffic.InStatus, Reproduce: "ocsnap conform --server 2.1.2 --spec /home/me/a.json"}
	text := Issue(&runfile.Run{}, "", m)
	if !strings.Contains(text, "\n````\nversion") || !strings.Contains(text, "expected: status 400\n") || strings.Contains(text, "/home/me") {
		t.Error(text)
	}
}
