package launcher

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestTheEntriesOfARequest(t *testing.T) {
	start := time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)
	at := func(millis int) time.Time { return start.Add(time.Duration(millis) * time.Millisecond) }
	entry := func(millis int, level, rest string) string {
		return fmt.Sprintf("timestamp=%s level=%s run=1 %s", at(millis).Format("2006-01-02T15:04:05.000Z"), level, rest)
	}
	var (
		earlier    = entry(15, "INFO", `cause="first" http.method=POST http.url=/api/pty http.status=500`)
		routed     = entry(55, "INFO", `cause="second" http.method=POST http.url="/api/pty?a=b" http.status=500`)
		referenced = entry(40, "ERROR", `message=failed ref=err_1 error="bad"`)
		warning    = entry(45, "WARN", `message=odd`)
		named      = entry(46, "INFO", `message=sharing sessionID=ses_12345678`)
		old        = "ERROR 2026-01-02T03:04:15 +10ms service=server error=denied\n    at list (file.js:1)"
	)
	log := []string{
		entry(1, "ERROR", "message=before"), earlier, referenced, entry(41, "ERROR", "message=failed ref=err_2"),
		entry(42, "INFO", "message=chatter"), warning, named, entry(47, "INFO", strings.Repeat("x", 100<<10)), routed,
		entry(70, "ERROR", "message=after"), old,
	}
	for i := range 20 {
		log = append(log, entry(20000+i, "ERROR", "message=flood"))
	}
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "opencode.log"), []byte(strings.Join(log, "\n")+"\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	got := searchLog(t.Context(), folder, folder, nil, []Failure{
		{"POST", "/api/pty", 500, "", at(10), at(50)},
		{"POST", "/log", 500, `{"data":{"ref":"err_1"}}`, at(10), at(50)},
		{"POST", "/session/ses_12345678/share", 500, "", at(10), at(50)},
		{"GET", "/file", 500, "", at(10300), at(10400)},
		{"GET", "/silent", 500, "", at(5000), at(5100)},
		{"GET", "/hangs", 0, "", at(19000), at(21000)},
	})
	want := []Logged{
		{ByRoute, []string{routed}}, {ByReference, []string{referenced}}, {ByTime, []string{warning, named}},
		{ByTime, []string{old}}, {Tie: ByTime}, {ByTime, log[len(log)-keptEntries:]},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
