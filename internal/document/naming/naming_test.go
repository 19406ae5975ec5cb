package naming

import "testing"

func TestOperation(t *testing.T) {
	for _, c := range []struct {
		id, method string
		bound      bool
		name       string
		rule       Rule
	}{
		{"session.list", "GET", false, "ListSessions", ByVerb},
		{"session.get", "GET", true, "Get", ByVerb},
		{"session.message.list", "GET", true, "ListMessages", ByVerb},
		{"session.remove", "POST", false, "RemoveSession", ByVerb},
		{"session.delete", "DELETE", false, "", ByNone},
		{"session.fork", "POST", false, "", ByNone},
		{"session.diff", "GET", false, "GetDiff", ByGet},
		{"vcs.branch.list", "GET", false, "ListBranches", ByVerb},
		{"a.instructions.entry.list", "GET", false, "ListInstructionsEntries", ByVerb},
		{"a.key.list", "GET", false, "ListKeys", ByVerb},
		{"a.status.list", "GET", false, "ListStatuses", ByVerb},
		{"a.artifacts.list", "GET", false, "ListArtifacts", ByVerb},
		{"experimental.persistentPty.list", "GET", false, "ListPersistentPtys", ByVerb},
		{"session.inbox.list", "GET", false, "ListInbox", ByVerb},
		{"permission.saved.list", "GET", false, "ListSaved", ByVerb},
		{"a..list", "GET", true, "List", ByVerb},
		{"", "GET", false, "", ByNone},
	} {
		if name, rule := Operation(c.id, c.method, c.bound); name != c.name || rule != c.rule {
			t.Errorf("%s %s: got %q by %s, want %q by %s", c.method, c.id, name, rule, c.name, c.rule)
		}
	}
}

func TestWellFormed(t *testing.T) {
	for id, want := range map[string]bool{
		"server.info": true, "a.b.c": true, "server.a.b": false, "list": false, "a.": false, "a. .b": false, "": false,
	} {
		if WellFormed(id) != want {
			t.Errorf("WellFormed(%q) is not %v", id, want)
		}
	}
}

func TestOtherNames(t *testing.T) {
	for _, c := range [][2]string{
		{Member("2026-07-28"), "Value20260728"}, {Member("-Infinity"), "NegativeInfinity"}, {Member("tool_calls"), "ToolCalls"}, {Member("*"), ""},
		{Parameter("sessionID"), "sessionId"}, {Parameter("location[directory]"), "locationDirectory"}, {Parameter("URLPath"), "urlPath"},
		{Type("Session.Inbox.MovePayload_1"), "SessionInboxMovePayload1"}, {Type("über.größe"), "ÜberGröße"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
