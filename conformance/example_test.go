package conformance_test

import (
	"context"
	"fmt"
	"log"

	"github.com/ocsnap/ocsnap/conformance"
)

// This launches the real server, which the first run downloads through npm.
func Example() {
	type location struct {
		Directory string `json:"directory"`
	}
	type session struct {
		ID       string    `json:"id,omitempty"`
		Title    string    `json:"title"`
		Location *location `json:"location,omitempty"`
	}
	rename := conformance.Case{
		ID:    "myclient/rename",
		Claim: "A renamed session has its new title, and says so on the live stream.",
		Run: func(t *conformance.T) {
			var answer struct{ Data session }
			t.Call(200, "POST /api/session", conformance.Request{
				Body: session{Title: "old", Location: &location{t.Dir()}},
			}).Decode(&answer)
			id := answer.Data.ID

			t.Call(204, "PATCH /api/session/{sessionID}", conformance.Request{Path: []string{id}, Body: session{Title: "new"}})
			t.Await("session.renamed", id)

			t.Call(200, "GET /api/session/{sessionID}", conformance.Request{Path: []string{id}}).Decode(&answer)
			t.Equal("title", answer.Data.Title, "new")
		},
	}

	result, err := conformance.Run(context.Background(), conformance.Options{
		Cases: []conformance.Case{rename},
		Run:   []string{"myclient", "identity/info"},
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, c := range result.Cases {
		fmt.Println(c.ID, c.Outcome)
	}
	// Output:
	// identity/info pass
	// myclient/rename pass
}
