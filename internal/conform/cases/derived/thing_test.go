package derived

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ocsnap/ocsnap/internal/testrig/testdocs"
)

func describe(places []place) string {
	var all []string
	for _, at := range places {
		all = append(all, fmt.Sprintf("%s=%s", at.input, at.noun))
	}
	return strings.Join(all, " ")
}

func TestAnOperationOfTomorrowFindsItsThings(t *testing.T) {
	const lookedUp = `"responses":{"404":{"description":"MessageNotFoundError | LocationNotFoundError"}}`
	const body = `"requestBody":{"content":{"application/json":{"schema":{"type":"object","properties":{
		"id":{"type":"string","pattern":"^msg_"},"since":{"type":"string","pattern":"^msg_"},"projectID":{"type":"string"}}}}}}`
	spec := specOf(t, []byte(`{"openapi":"3.1.0","info":{"title":"","version":""},"paths":{
		"/api/session/{id}/pin/{messageID}":{"put":{`+lookedUp+`}},
		"/api/session/{sessionID}/summary":{"post":{`+lookedUp+`,`+body+`}},
		"/api/session/{sessionID}/launch":{"post":{"responses":{},`+body+`}},
		"/api/shell/{id}/signal/{name}":{"delete":{"responses":{}}}}}`))
	for name, want := range map[string][2]string{ // all, and those that may be damaged
		"PUT /api/session/{id}/pin/{messageID}": {"id=session messageID=message", "id=session messageID=message"},
		"POST /api/session/{sessionID}/summary": {"sessionID=session since=message", "sessionID=session since=message"},
		"POST /api/session/{sessionID}/launch":  {"sessionID=session", ""},
		"DELETE /api/shell/{id}/signal/{name}":  {"id=shell", "id=shell"},
	} {
		op := spec.Find(name)
		places := placesOf(op, thingsFor(spec, op))
		if got := [2]string{describe(places), describe(damageable(op, places))}; got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestEveryPathParameterOf2xHasAThing(t *testing.T) {
	for _, name := range []string{"served-2.1.2", "served-2.2.5"} {
		spec := specOf(t, testdocs.Read(t, name))
		for _, op := range spec.Operations() {
			inPaths := slices.DeleteFunc(placesOf(op, thingsFor(spec, op)), func(at place) bool { return at.in != inPath })
			// A real pairing code is meant to need no credential.
			if len(inPaths) != len(op.Slots()) && op.Path != "/auth/connect/{code}" {
				t.Errorf("%s: %s has only %s", name, op, describe(inPaths))
			}
		}
	}
}

func TestWitnesses(t *testing.T) {
	spec := specOf(t, testdocs.Read(t, "served-2.1.2"))
	for write, want := range map[string]string{
		"POST /api/experimental/session/{sessionID}/skill":  "[GET /api/session/{sessionID} GET /api/session/{sessionID}/inbox GET /api/session/{sessionID}/message]",
		"POST /api/session/{sessionID}/form/{formID}/reply": "[GET /api/session/{sessionID}/form/{formID}]",
		"DELETE /api/experimental/mcp/{server}":             "[GET /api/mcp]",
		"POST /api/experimental/fs/write":                   "[GET /api/fs/list]",
		"POST /api/pair":                                    "[]",
	} {
		if got := fmt.Sprint(witnesses(spec, spec.Find(write))); got != want {
			t.Errorf("%s: got %s, want %s", write, got, want)
		}
	}
}
