package traffic

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/changes"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/inventory"
)

const eventStream = "text/event-stream"

func TestStreamIsOneHoweverItsKeyIsSpelled(t *testing.T) {
	load := func(status, key, count string) *contract.Document {
		doc, err := contract.Parse("doc", []byte(`{"openapi":"3.1.0","paths":{"/e":{"get":{"responses":{"`+status+`":{"content":{"`+key+`":{"schema":
			{"required":["type"],"properties":{"type":{"const":"tick"},"count":{"type":"`+count+`"}}}}}}}}}}}`))
		if err != nil {
			t.Fatal(err)
		}
		return doc
	}
	for _, spelled := range []string{"200 text/event-stream; charset=utf-8", "200 Text/Event-Stream;Charset=UTF-8", "2XX text/event-stream"} {
		status, key, _ := strings.Cut(spelled, " ")
		doc := load(status, key, "integer")

		inv, err := inventory.Of(doc)
		if err != nil || inv.Operations[0].Transport != inventory.SSE || len(inv.Events) != 1 {
			t.Errorf("%s: the inventory is %+v, %v", spelled, inv, err)
		}

		for count, want := range map[string]string{"integer": "", "string": "type-changed"} {
			report, err := changes.Compare(load(status, eventStream, count), doc)
			got := ""
			for _, finding := range report.Findings {
				got += finding.Rule
			}
			if err != nil || got != want {
				t.Errorf("%s: the diff from a count of type %s finds %q, %v; want %q", spelled, count, got, err, want)
			}
		}

		client := clientOf(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", eventStream)
			_, _ = io.WriteString(w, `data: {"type":"tick","count":"many"}`+"\n\n")
		})
		client.Checker = NewChecker(api.Of(doc), &Redactor{})
		stream, _, err := client.Subscribe(t.Context(), &Request{Operation: client.Checker.Model.Find("GET /e")})
		if err != nil {
			t.Fatal(err)
		}
		stream.Resume()
		_, err = stream.At(t.Context(), 0)
		stream.Close()
		if got := seenEvents(client.Checker)["tick"]; err != nil || got != [3]int{0, 1, 0} {
			t.Errorf("%s: a wrong frame counts as validated, invalid, unchecked: %v, %v", spelled, got, err)
		}
	}
}
