package location

import (
	"net/http"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
)

var nullCases = []runner.Case{{
	ID:    "location/targeting/null-directory",
	Claim: "If the document lets a location's directory be null, a query that says so names no folder.",
	Run:   nullDirectory,
}}

func nullDirectory(t *runner.T) {
	const operation = "GET /api/location"
	if t.Attached() {
		t.Skipf("would leave the server a project named null")
	}
	// The call comes first, since it skips the case where there is no such operation.
	res := t.Try(operation, runner.NoLocation(), runner.Query("location[directory]", "null"))
	schema := t.Spec().Find(operation).Parameter("query", "location").Get("schema")
	if schema == nil {
		t.Skipf("the document declares no parameter location")
	}
	refusals, err := t.Document().Validate(schema.Pointer(), []byte(`{"directory":null}`))
	t.Must(err)
	if len(refusals) == 0 && res.Status == http.StatusNotFound {
		t.About(operation).Errorf("%s: status 404 for location[directory]=null, although the document allows null", operation)
	}
}
