package scenario

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/ocsnap/ocsnap/internal/project/checks"
)

func loaded(t *testing.T) *library {
	t.Helper()
	l, err := load()
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func only(ids ...string) func([]string) ([]string, error) {
	return func([]string) ([]string, error) { return ids, nil }
}

func scored(t *testing.T, fault string, o Options) *Score {
	t.Helper()
	if o.Timeout == 0 {
		o.Timeout = time.Minute
	}
	score, err := run(t.Context(), o, inProcess(fault))
	if err != nil {
		t.Fatal(err)
	}
	return score
}

func TestARightClientFailsNothing(t *testing.T) {
	score := scored(t, "", Options{Name: "right"})
	for i, s := range loaded(t).scenarios {
		want := Pass
		if s.ClientsDiffer {
			want = Reported
		}
		if e := score.Scenarios[i]; e.Outcome != want {
			t.Errorf("%s: %s (%s), want %s", s.ID, e.Outcome, e.Observed, want)
		}
	}
	if score.Outcome != checks.Pass {
		t.Errorf("the outcome is %s", score.Outcome)
	}

	path := filepath.Join(t.TempDir(), FileName)
	text, err := scoreKind.Marshal(score)
	if err == nil {
		err = os.WriteFile(path, text, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	if read, err := Read(path); err != nil || !cmp.Equal(read, score) {
		t.Errorf("the saved score reads back otherwise: %v\n%s", err, cmp.Diff(score, read))
	}
}

// broken has, for each scenario, clients that go wrong in it and what is said of them.
var broken = []struct {
	id, fault string
	outcome   Outcome
	observed  string
}{
	{"stream/plain", "needs an event line", Fail, "delivers 0 of 4 events, and ends silently"},
	{"stream/live", "reads to the end first", Fail, "holds events back"},
	{"stream/split-frame", "parses each chunk alone", Fail, "delivers 1 of 2"},
	{"stream/split-blank-line", "parses each chunk alone", Fail, "in place of session.text.ended"},
	{"stream/split-character", "decodes each chunk alone", Fail, "é\uFFFD"},
	{"stream/line-separator", "splits at any line break", Fail, "in place of"},
	{"stream/crlf", "knows only LF", Fail, "delivers 1 of 3"},
	{"stream/cr", "knows only LF", Fail, "in place of"},
	{"stream/comments", "takes comments for data", Fail, `delivers "heartbeat"`},
	{"stream/data-lines", "keeps the last line", Fail, "in place of"},
	{"stream/split-crlf", "forgets a CR", Fail, "in place of"},
	{"stream/no-space", "needs the space", Fail, "delivers 1 of 2"},
	{"stream/other-fields", "refuses other fields", Fail, "unknown field id"},
	{"stream/byte-order-mark", "keeps the mark", Fail, "in place of session.text.delta"},
	{"stream/huge-frame", "has a small buffer", Fail, "token too long"},
	{"stream/overflow", "has a short queue", Fail, "delivers 1023 of 4096"},
	{"stream/overflow-cut", "hides stream errors", Reported, "ends silently"},
	{"stream/clean-end", "always reconnects", Reported, "reconnects"},
	{"stream/end-in-frame", "delivers the remainder", Fail, "as an event"},
	{"stream/reset", "hides stream errors", Reported, "ends silently"},
	{"stream/failure-frame", "ignores the event line", Fail, `"Die"`},
	{"stream/failure-frame", "hides stream errors", Fail, "ends silently"},
	{"stream/unauthorized", "always reconnects", Fail, "keeps asking"},
	{"stream/web-page", "ignores the type", Fail, "ends silently"},
	{"unknown/event-type", "is strict", Fail, "delivers 1 of 2"},
	{"unknown/event-type", "skips the unknown", Pass, "leaves it out"},
	{"unknown/event-field", "skips the unknown", Fail, "delivers 1 of 2"},
	{"unknown/field", "is strict", Fail, "reports an error"},
	{"unknown/variant", "is strict", Reported, "reports an error"},
	{"unknown/enum-value", "is strict", Reported, "reports an error"},
	{"answer/missing-fields", "is strict", Reported, "reports an error"},
	{"answer/no-content", "always parses", Fail, "reports an error"},
	{"answer/web-page", "falls back to text", Fail, "doctype"},
	{"answer/cut-short", "falls back to text", Fail, "as a success"},
	{"error/400-invalid-request", "loses the tag", Fail, `not "InvalidRequestError"`},
	{"error/400-second-kind", "loses the tag", Fail, `not "InvalidCursorError"`},
	{"error/400-nested-message", "loses the tag", Fail, `not "WorktreeError"`},
	{"error/401-unauthorized", "ignores the status", Fail, "as a success"},
	{"error/403-forbidden", "loses the tag", Fail, `not "ForbiddenError"`},
	{"error/404-not-found", "mistakes the status", Fail, "the status 418, not 404"},
	{"error/409-conflict", "ignores the status", Fail, "as a success"},
	{"error/413-too-large", "loses the tag", Fail, "TooLargeError"},
	{"error/500-internal", "loses the tag", Fail, `not "RpcInternalError"`},
	{"error/501-not-supported", "loses the tag", Fail, "NotSupportedError"},
	{"error/503-unavailable", "loses the tag", Fail, `not "ServiceUnavailableError"`},
	{"error/404-empty", "ignores the status", Fail, "returns null as a success"},
	{"error/404-empty", "asks nothing", Fail, "makes no request"},
	{"error/500-empty", "ignores the status", Fail, "as a success"},
	{"error/415-text", "ignores the status", Fail, "as a success"},
	{"request/credentials", "does not log in", Fail, "does not log in"},
	{"request/base-path", "drops the base path", Fail, "not GET /behind/proxy/api/session/"},
	{"request/body", "misspells", Fail, "titel"},
	{"request/body", "names no type", Fail, "sends JSON as"},
	{"location/encoding", "leaves a plus", Fail, "sends the query"},
	{"location/absent", "sends null", Fail, "=null"},
	{"file/wildcard", "keeps the star", Fail, "asks for GET /api/fs/read/*"},
	{"file/escaping", "escapes as a whole URL", Fail, "asks for"},
	{"file/binary", "reads files as text", Fail, `not "AP8B/jAxMjM="`},
	{"paging/cursor", "folds the cursor's case", Fail, "sends the query"},
	{"paging/cursor", "unwraps the data", Fail, "returns null at /cursor/next"},
	{"paging/empty-page", "refuses null", Fail, "reports an error"},
	{"paging/walk", "repeats the order", Fail, "order=asc"},
	{"paging/walk", "stops at a short page", Fail, "returns null at /3/text"},
	{"paging/filter", "forgets the filter", Fail, "type=user"},
	{"ticket/mint", "sends no ticket header", Fail, "does not send the header"},
	{"ticket/header-by-default", "sends no ticket header", Reported, "ForbiddenError"},
	{"ticket/connect", "prints the cursor", Fail, "cursor"},
	{"ticket/spent", "ignores the status", Fail, "as a success"},
}

func TestEachScenarioShowsABrokenClient(t *testing.T) {
	shown := map[string]bool{}
	for _, c := range broken {
		shown[c.id] = shown[c.id] || c.outcome != Pass
		t.Run(c.id+"/"+c.fault, func(t *testing.T) {
			t.Parallel()
			o := Options{Select: only(c.id)}
			if c.id == "stream/live" {
				o.Timeout = 4 * time.Second // half of it is waited out
			}
			e := scored(t, c.fault, o).Scenarios[0]
			if e.Outcome != c.outcome || !strings.Contains(e.Observed, c.observed) {
				t.Errorf("%s: %s\nwant %s: %s", e.Outcome, e.Observed, c.outcome, c.observed)
			}
			if c.outcome != Fail && e == scored(t, "", o).Scenarios[0] {
				t.Errorf("a right client is reported alike: %s", e.Observed)
			}
		})
	}
	for _, s := range loaded(t).scenarios {
		if !shown[s.ID] {
			t.Errorf("%s has no broken client", s.ID)
		}
	}
}

func TestASplitReachesTheClientEveryTime(t *testing.T) {
	ids := slices.Repeat([]string{"stream/split-crlf"}, 100)
	if score := scored(t, "forgets a CR", Options{Select: only(ids...)}); score.Count(Fail) != len(ids) {
		t.Errorf("the fault showed %d times in %d", score.Count(Fail), len(ids))
	}
}

func TestReasonableHabitsPass(t *testing.T) {
	o := Options{Select: only("stream/plain", "stream/split-crlf", "stream/failure-frame", "request/base-path")}
	for _, fault := range []string{"always reconnects", "asks the version", "unwraps the data"} {
		if score := scored(t, fault, o); score.Count(Pass) != 4 {
			t.Errorf("a client that %s: %+v", fault, score.Scenarios)
		}
	}
}

func TestUnsupportedIsNoPass(t *testing.T) {
	score := scored(t, "supports nothing", Options{})
	if score.Count(Unsupported) != score.Offered || score.Outcome != checks.Error {
		t.Errorf("%d of %d unsupported, and the outcome is %s", score.Count(Unsupported), score.Offered, score.Outcome)
	}
}
