package runner

import (
	"cmp"
	"strings"
	"sync"
	"time"

	"github.com/ocsnap/ocsnap/internal/sandbox/launcher"
	"github.com/ocsnap/ocsnap/internal/traffic"
	"github.com/ocsnap/ocsnap/internal/traffic/recorded"
)

// maxExplained bounds the failures of one server that get its log. The most seen on a real one is under 300.
const maxExplained = 3000

// explainFailures gives each 5xx and unanswered request of a launched server its
// entries of the server's log. That is done as the grounds close, since the
// server writes them late, and a case should not wait.
func (s *site) explainFailures() {
	var mu sync.Mutex
	var records []*traffic.Record
	var failures []launcher.Failure
	s.client.OnFailure = func(record *traffic.Record) {
		x := record.Exchange(s.run.redactor)
		answer := cmp.Or(x.Response, new(recorded.Response))
		path, _, _ := strings.Cut(strings.TrimPrefix(x.Request.URL, s.client.URL), "?")
		mu.Lock()
		defer mu.Unlock()
		if len(records) < maxExplained {
			records = append(records, record)
			failures = append(failures, launcher.Failure{
				Method: x.Request.Method, Path: path, Status: answer.Status, Body: cmp.Or(answer.Body, new(recorded.Body)).Text,
				Sent: x.Started, Ended: time.Now(),
			})
		}
	}
	s.atClose(func() {
		mu.Lock()
		defer mu.Unlock()
		if len(failures) == 0 {
			return
		}
		for i, logged := range s.server.LogOf(s.run.ctx, failures) {
			records[i].Logged(recorded.Log{Tie: string(logged.Tie), Entries: logged.Entries})
		}
	})
}
