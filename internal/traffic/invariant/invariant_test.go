package invariant_test

import (
	"fmt"
	"net/http"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ocsnap/ocsnap/internal/traffic/invariant"
)

var (
	launched = invariant.Options{Fresh: true, Own: isOwn}
	attached = invariant.Options{Own: isOwn}
	v1       = invariant.Options{Fresh: true, V1: true}
)

func isOwn(folder string) bool { return strings.HasPrefix(folder, "/own/") }

// judge runs in a bubble, where the wait for late events takes no time.
func judge(t *testing.T, o invariant.Options, story string) (found string) {
	synctest.Test(t, func(t *testing.T) {
		tl := newTeller(t, o)
		tl.tell(story)
		found = tl.settle(t.Context(), none)
	})
	return found
}

// A fault replaces the first match of a pattern in the honest story.
type fault struct{ name, pattern, with, want string }

const (
	drop  = ""
	twice = "$0$0"
)

// line matches a whole event of a type.
func line(eventType string) string { return `! ` + eventType + ` .*\n` }

var faults = []fault{
	{"an answer names another session", `("id":"msg_u","sessionID":)"ses_a"`, `$1"ses_b"`, `agreement: POST .*/prompt: status 200 body /data/sessionID: is not the sessionID of the path`},
	{"a read gives another thing", `\{"data":\{"id":"build"`, `{"data":{"id":"plan"`, `agreement: .* /data/id: is not the agentID of the path`},
	{"an error names another thing", `"sessionID":"ses_none"`, `"sessionID":"ses_a"`, `agreement: .* status 404 body /sessionID: is not the sessionID of the path`},
	{"a filter is ignored", `session\?parentID=ses_a`, `session?parentID=null`, `agreement: .* /data/\*/parentID: is not the parentID of the query`},
	{"a folder filter is ignored", `session\?parentID=ses_a`, `session?directory=/own/b`, `agreement: .* /data/\*/location/directory: is not the directory of the query`},
	{"a body's id is not kept", `"two","parentID":"ses_a"`, `"two","parentID":"ses_c"`, `agreement: .* /data/parentID: is not the parentID of the request's body`},
	{"an error names no id of the request", `404 \{"_tag":"SessionNotFoundError","sessionID":"ses_none"`, `409 {"resource":"ses_a"`, `agreement: .* /resource: is not an id of the request`},
	{"a list has an item twice", `\[\{"id":"build"\}`, `$0,{"id":"build"}`, `agreement: GET /api/agent: .* /data/\*/id: is not unique in its list`},
	{"another location answers", `=/own/a/`, `=/own/b`, `agreement: GET /api/agent: .* is not the location that was asked for`},

	{"an event names no known message", `"messageID":"msg_s"`, `"messageID":"msg_x"`, `reference: .* permission.asked: /data/source/messageID: names a message that was never announced`},
	{"an event names another's message", `("id":"per_1","sessionID":)"ses_a"`, `$1"ses_b"`, `reference: .* permission.asked: /data/source/messageID: names a message of another session`},
	{"an answer names no known message", `\{"id":"msg_end"`, `{"id":"msg_x"`, `reference: GET .*/message: .* /data/\*/id: names a message that was never announced`},
	{"an event names no known call", `"messageID":"msg_s","id":"call_1"`, `"messageID":"msg_s","id":"call_2"`, `reference: .* /data/source/id: names a call that its message does not have`},
	{"a fork is of itself", line("gadget.created"), `! session.forked {"sessionID":"ses_f","parentID":"ses_f"} @/own/a` + "\n$0", `reference: .* session.forked: /data/parentID: names the session itself`},
	{"a wrong aggregate", `(! session.execution.started .*)`, `$1 +ses_b`, `reference: .* /durable/aggregateID: is not what the event is about`},
	{"a wrong location", `("agent":"build"\}) @/own/a`, `$1 @/own/b`, `reference: .* session.step.started: /location/directory: is not that of its session`},
	{"a terminal's wrong location", `(7\}) @/own/a`, `$1 @/own/b`, `reference: .* pty.exited: /location/directory: is not that of its terminal`},
	{"an empty location", `(agent.updated \{\}) @/own/a`, `$1 @`, `reference: .* agent.updated: /location/directory: is empty`},
	{"an empty id", `"gadgetID":"gad_1"`, `"gadgetID":""`, `reference: .* gadget.deleted: /data/gadgetID: is empty`},
	{"an empty name", `"branch":"main"`, `"branch":""`, `reference: .* vcs.branch.updated: /data: has an empty branch`},
	{"an event's id is used again", `evt_renamed`, `evt_end`, `reference: .* session.renamed: /id: is that of another event`},

	{"a thing begins twice", line("permission.asked"), twice, `lifecycle: .* begins a permission request that has begun already`},
	{"a thing ends twice", line("session.inbox.delivered"), twice, `lifecycle: .* ends an inbox item that has ended already`},
	{"a process exits twice", line("pty.exited"), twice, `lifecycle: .* pty.exited: ends a terminal that has ended already`},
	{"a thing of a new kind ends twice", line("gadget.deleted"), twice, `lifecycle: .* ends a gadget that has ended already`},
	{"a thing ends that never began", line("permission.asked"), drop, `lifecycle: .* permission.replied: is about a permission request that has not begun`},
	{"a span starts twice", line("session.execution.started"), twice, `lifecycle: .* session.execution.started: comes again before the end of the last`},
	{"a span ends twice", line("session.tool.success"), twice, `lifecycle: .* session.tool.success: comes after the end of its session.tool`},
	{"a span never started", line("session.text.started"), drop, `lifecycle: .* session.text.delta: has no session.text.started before it`},
	{"a span is outside its own", line("session.execution.started"), drop, `lifecycle: .* session.step.started: is outside any session.execution`},
	{"a span outlives its own", line("session.text.ended"), drop, `lifecycle: .* session.step.ended: comes before the end of a session.text`},
	{"a call overtakes its input", line("session.tool.input.ended"), drop, `lifecycle: .* session.tool.called: comes before the end of its session.tool.input`},
	{"an execution never ends", line("session.execution.succeeded"), drop, `lifecycle: GET /api/session/active: .* session.execution has not ended`},
	{"a durable event is lost", line("session.step.ended"), "gap ses_a\n$0", `order: GET /api/event: a durable event is missing`},
	{"a type is doubled", `(` + line("vcs.branch.updated") + `)(.*\n)`, "$1$1$2$2", `order: .* vcs.branch.updated: always comes twice`},

	{"a delta is lost", line("session.text.delta"), drop, `read-back: .* session.text.ended: /data/text: is not what the deltas add up to`},
	{"a delta is repeated", line("session.text.delta"), twice, `read-back: .* is not what the deltas add up to`},
	{"a tool's input is not its text", `"text":"\{.*\}"`, `"text":""`, `read-back: .* session.tool.called: /data/input: differs from the text`},
	{"two events describe a shell differently", `"shell":\{"id":"sh_1","command":"ls"`, `"shell":{"id":"sh_1","command":""`, `read-back: .* session.shell.started: /data/shell/command: differs from the event shell.created`},
	{"a read is stale", `("parentID":"ses_a","title":)"new"`, `$1"two"`, `read-back: GET /api/session: .* /data/\*/title: differs from the event session.renamed`},
	{"an answer differs from a later event", `"title":"one","projectID":"p","slug"`, `"title":"","projectID":"p","slug"`, `read-back: POST /api/session: .* /data/title: differs from the event session.created`},
	{"a tool's result differs", `"text":"file"`, `"text":""`, `read-back: .* /data/\*/content/\*/state/content: differs from the event session.tool.success`},
	{"a part is not kept", `\{"type":"text","text":"hello"\},`, drop, `read-back: .* /data/\*/content: lacks a part of a message that was announced`},
	{"a part was not announced", `\{"type":"text","text":"hello"\},`, twice, `read-back: .* is a part of a message that was never announced`},
	{"a message is not kept", `\{"id":"msg_u","type":"user","text":"hi"\},`, drop, `read-back: .* /data: lacks a message that was announced`},
	{"messages are out of order", `(> GET /api/session/ses_a/inbox)`, "> GET /api/session/ses_a/message\n" + `< 200 {"data":[{"id":"msg_s"},{"id":"msg_u"},{"id":"msg_end"}]}` + "\n$1", `read-back: .* is not in the order of the events`},
	{"a deleted thing stays", `404 \{.*"ses_b"\}`, `200 {"data":{"id":"ses_b"}}`, `read-back: .* /data: is a session that was announced as gone`},
	{"a session vanishes", `> GET /api/session/ses_a/inbox\n.*`, "> GET /api/session/ses_a\n" + `< 404 {"_tag":"SessionNotFoundError"}`, `read-back: .* status 404 is for a session that no event deleted`},
	{"the log differs", `> DELETE`, "> GET /api/experimental/session/ses_b/log\n" + `? session.renamed evt_renamed {"sessionID":"ses_b","title":"old"}` + "\n< 200\n$0", `read-back: .* session.renamed: differs between the live stream and another`},
	{"the log is another's", `> DELETE`, "> GET /api/experimental/session/ses_b/log\n" + `? session.viewed {"sessionID":"ses_a"}` + "\n< 200\n$0", `agreement: .* session.viewed: is of another session`},

	{"a write is not announced", line("pty.created"), drop, `unannounced: POST /api/pty: status 200 is not announced by an event pty.created`},
	{"a write is announced otherwise", `"reply":"once"`, `"reply":"always"`, `unannounced: POST .*/reply: status 204 is not announced by an event permission.replied`},
	{"a creation answers with an old thing", `\{"data":\{"id":"ses_d"`, `{"data":{"id":"ses_a"`, `unannounced: POST /api/session: `},
	{"a catalog is not announced", line("agent.updated"), drop, `unannounced: GET /api/agent: .* no event agent.updated came from its Location`},
}

var faultsOnV1 = []fault{
	{"a delta is lost", line("message.part.delta"), drop, `read-back: .* message.part.updated: /payload/properties/part/text: is not what the deltas add up to`},
	{"a delta is repeated", line("message.part.delta"), twice, `is not what the deltas add up to`},
	{"a delta is of no part", `"partID":"prt_1"`, `"partID":"prt_2"`, `reference: .* /payload/properties/partID: names a part of a message that was never announced`},
	{"an event is of two sessions", `("id":"msg_s","sessionID":)"ses_a"`, `$1"ses_b"`, `reference: .* names two sessions as its own`},
	{"a part is read otherwise", `("parts":\[\{.*)"hello"`, `$1"bye"`, `read-back: .* /\*/parts/\*/text: differs from the event message.part.updated`},
}

func TestEachInvariantCanFail(t *testing.T) {
	for name, test := range map[string]struct {
		options invariant.Options
		story   string
		faults  []fault
	}{"launched": {launched, "v2", faults}, "attached": {attached, "v2", faults}, "1.x": {v1, "v1", faultsOnV1}} {
		honest := storyOf(t, test.story)
		if found := judge(t, test.options, honest); found != "" {
			t.Fatalf("%s, without a fault:\n%s", name, found)
		}
		for _, f := range test.faults {
			pattern := regexp.MustCompile(f.pattern)
			at := pattern.FindStringSubmatchIndex(honest)
			if at == nil {
				t.Fatalf("%s: the story has no %s", f.name, f.pattern)
			}
			story := honest[:at[0]] + string(pattern.ExpandString(nil, f.with, honest, at)) + honest[at[1]:]
			if found := judge(t, test.options, story); !regexp.MustCompile(f.want).MatchString(found) {
				t.Errorf("%s, %s: want %s, got:\n%s", name, f.name, f.want, found)
			}
		}
	}
}

func TestSomebodyElsesWorkIsNotJudged(t *testing.T) {
	const story = `
! session.step.ended {"sessionID":"ses_old","assistantMessageID":"msg_old"} @/theirs
! session.created {"sessionID":"ses_new","title":"t","location":{"directory":"/theirs"}} @/theirs
! session.execution.succeeded {"sessionID":"ses_new"}
> GET /api/session
< 200 {"data":[{"id":"ses_older","parentID":"ses_oldest"},{"id":"ses_new","title":"other"}]}`
	if found := judge(t, attached, story); found != "" {
		t.Errorf("on a server that was attached to:\n%s", found)
	}
	if found := judge(t, launched, story); strings.Count(found, "\n") < 4 {
		t.Errorf("on a fresh server, want each of them:\n%s", found)
	}
}

const renaming = `
! session.created {"sessionID":"ses_a","title":"old","location":{"directory":"/own/a"}}
> PATCH /api/session/ses_a {"title":"new"}
< 204
`

const renamed = `! session.renamed {"sessionID":"ses_a","title":"new"}`

// However far the stream lags, an event that comes before the marker's is in time.
func TestALaggingStreamIsWaitedFor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tl := newTeller(t, launched)
		tl.tell(renaming)
		tl.serve = func(r *http.Request) (int, string) {
			if r.Method == http.MethodPost {
				go func() {
					time.Sleep(50 * time.Second)
					tl.tell(renamed)
					tl.marks(r)
				}()
			}
			return http.StatusOK, "{}"
		}
		if found := tl.settle(t.Context(), none); found != "" {
			t.Error(found)
		}
	})
}

func TestNoClaimIsJudgedWithoutAMarker(t *testing.T) {
	for name, lose := range map[string]func(*teller){
		"the stream ended": func(tl *teller) { tl.live.Ended() },
		"none can be made": func(tl *teller) {
			tl.serve = func(*http.Request) (int, string) { return http.StatusInternalServerError, "" }
		},
		"it never arrives": func(tl *teller) { tl.serve = func(*http.Request) (int, string) { return http.StatusOK, "{}" } },
	} {
		synctest.Test(t, func(t *testing.T) {
			tl := newTeller(t, launched)
			tl.tell(renaming)
			lose(tl)
			if found := tl.settle(t.Context(), none); found != "" {
				t.Errorf("%s: %s", name, found)
			}
		})
	}
}

func TestWhatChangedIsReadBack(t *testing.T) {
	for _, test := range []struct {
		reads func(string) bool
		want  string
	}{{all, "/data/title: differs from the event session.renamed"}, {none, ""}} {
		synctest.Test(t, func(t *testing.T) {
			tl := newTeller(t, launched)
			tl.tell(renaming + renamed)
			tl.serve = func(r *http.Request) (int, string) {
				if r.URL.Opaque == "/api/session/ses_a" {
					return http.StatusOK, `{"data":{"id":"ses_a","title":"old","location":{"directory":"/own/a"}}}`
				}
				return tl.marks(r)
			}
			if found := tl.settle(t.Context(), test.reads); !strings.Contains(found, test.want) || test.want == "" && found != "" {
				t.Errorf("want %q, got %q", test.want, found)
			}
		})
	}
}

func TestAFullMemoryStartsAfresh(t *testing.T) {
	tl := newTeller(t, launched)
	tl.tell(renaming + renamed)
	title := strings.Repeat("x", 200<<10)
	for i := range 700 {
		tl.live.Received(tl.rename(fmt.Sprint(i, title)))
	}
	var stats runtime.MemStats
	runtime.GC()
	if runtime.ReadMemStats(&stats); stats.HeapAlloc > 100<<20 {
		t.Errorf("it holds %d MiB of the 140 that it was told", stats.HeapAlloc>>20)
	}
	tl.tell(strings.ReplaceAll(storyOf(t, "v2"), "ses_a", "ses_c"))
	if found := tl.settle(t.Context(), none); found != "" {
		t.Errorf("what it has forgotten is judged:\n%s", found)
	}
}
