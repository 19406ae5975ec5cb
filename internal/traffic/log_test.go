package traffic

import (
	"strings"
	"testing"

	"github.com/ocsnap/ocsnap/internal/traffic/recorded"
)

func TestALogIsRedactedAndBounded(t *testing.T) {
	redactor := new(Redactor)
	redactor.Add("hush-known")
	record := &Record{uri: "/api/credential"}
	record.Logged(recorded.Log{Entries: []string{
		`message=failed password=hush-1 event.data.apiKey="hush 2" key=hush-3 tokens=12 cause="Error: no hush-known\n    at f"`,
		`cause="bad body {\"token\":\"hush-4\"} with Bearer hush-567890" http.url="/x?ticket=hush-6"`,
		strings.Repeat("x", shownEntry-5) + "hush-known" + strings.Repeat("x", 9000),
	}})
	entries := record.Exchange(redactor).Log.Entries
	if all := strings.Join(entries, "\n"); strings.Contains(all, "hush") || !strings.Contains(all, "tokens=12 cause=\"Error: no REDACTED\n    at f") {
		t.Errorf("got %s", all)
	}
	if len(entries[2]) > shownEntry+len("…") {
		t.Errorf("an entry has %d bytes", len(entries[2]))
	}
}
