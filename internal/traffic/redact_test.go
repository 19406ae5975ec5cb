package traffic

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/ocsnap/ocsnap/internal/testrig/testenv"
)

func TestRedactByName(t *testing.T) {
	for _, test := range []struct{ route, text, want string }{
		{"", `{"data":{"ticket":"abc","expires_in":60}}`, `{"data":{"ticket":"REDACTED","expires_in":60}}`},
		{"", `{"settings":{"apiKey": "a\"b"},"ANTHROPIC_API_KEY":"c"}`, `{"settings":{"apiKey": "REDACTED"},"ANTHROPIC_API_KEY":"REDACTED"}`},
		{"", `{"headers":{"Authorization":"Bearer x"}}`, `{"headers":{"Authorization":"REDACTED"}}`},
		{"", `{"password":"cut sho`, `{"password":"REDACTED"`},
		{"", `{"tokens":{"input":1},"key":"q0"}`, `{"tokens":{"input":1},"key":"q0"}`},
		{"/api/credential", `{"type":"key","key":"sk","refresh":"r"}`, `{"type":"key","key":"REDACTED","refresh":"REDACTED"}`},
		{"", "/connect?cursor=1&ticket=abc&auth_token=d%3D", "/connect?cursor=1&ticket=REDACTED&auth_token=REDACTED"},
		{"", "GET /auth/connect/abc?x=1", "GET /auth/connect/REDACTED?x=1"},
		{"", "GET /auth/connect/{code}", "GET /auth/connect/{code}"},
	} {
		if got := new(Redactor).body(test.route, test.text); got != test.want {
			t.Errorf("got %s, want %s", got, test.want)
		}
	}
}

func TestSecretsLeaveNoTraceInAnExchange(t *testing.T) {
	const ticket = "7b1c0f6e-ticket"
	client := clientOf(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Set-Cookie", "session=cookie-value")
		if r.Method == http.MethodPost {
			_, _ = io.WriteString(w, `{"ticket":"`+ticket+`"}`)
			return
		}
		// The password lies across the place where a long body is cut.
		echo := r.Header.Get("Authorization") + " spent " + ticket
		_, _ = io.WriteString(w, echo+strings.Repeat(".", shownBody-len(echo)-len(password)/2)+password)
	})
	client.Checker.Redactor.Add(password)
	// The record comes first and the secret later, as on a shared server.
	res := do(t, client, &Request{Method: http.MethodGet, Path: "/x/" + url.QueryEscape(password)})
	do(t, client, &Request{Method: http.MethodPost, Path: "/mint"})
	exchange := res.Record.Exchange(client.Checker.Redactor)
	shown, _ := json.Marshal(exchange)
	for _, secret := range []string{password[:6], ticket, "cookie-value", "b3BlbmNvZGU6"} {
		if strings.Contains(string(shown), secret) {
			t.Errorf("the exchange shows %q", secret)
		}
	}
	if !exchange.Response.Body.Truncated {
		t.Error("the body is not marked as cut")
	}
}

func TestCurlLineRepeatsTheRequest(t *testing.T) {
	testenv.Program(t, "curl")
	sh := testenv.Program(t, "sh")
	requests := make(chan string, 2)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		requests <- strings.Join([]string{r.Method, r.RequestURI, r.Header.Get("Authorization"), r.Header.Get("Content-Type"), string(body)}, "\n")
	}))
	defer server.Close()
	client := clientOf(t, nil)
	client.URL = server.URL + "/base"
	for _, body := range []string{`{"text":"it's $(id) @x"}`, "\x00\xff\n", "@/etc/passwd"} {
		res := do(t, client, &Request{
			Method: http.MethodPut, Path: "/a/../b", Query: url.Values{"location[directory]": {"/it's here"}},
			MediaType: "application/x-test", Body: []byte(body),
		})
		cmd := exec.Command(sh, "-c", res.Record.Exchange(client.Checker.Redactor).Curl)
		cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "OPENCODE_URL=" + client.URL, "OPENCODE_PASSWORD=" + password}
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v: %s", cmd, err, out)
		}
		if ours, curls := <-requests, <-requests; ours != curls {
			t.Errorf("we sent %q, curl sent %q", ours, curls)
		}
	}
}

func TestARedactorStopsLearningAndStillGoesByNames(t *testing.T) {
	var r Redactor
	var body string
	for i := range 2 * maxLearned / 1000 {
		body = `{"token":"` + strings.Repeat("T", 1000+i) + `"}`
		r.learn("", []byte(body))
	}
	if got := r.Text(body); r.bytes > maxLearned+2000 || got != `{"token":"REDACTED"}` {
		t.Errorf("%d bytes are held, and the last secret is %s", r.bytes, got)
	}
}
