package v1_test

import (
	"flag"
	"testing"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/suite"
	"github.com/ocsnap/ocsnap/internal/conform/suitetest"
	"github.com/ocsnap/ocsnap/internal/testrig/testenv"
)

var oldReleases = flag.Bool("old-releases", false, "also download and run 1.14.41")

// 1.14.41 has a short /doc, and names a session to the model in an older header.
func TestAnOldReleaseIsNotSkipped(t *testing.T) {
	if testenv.Live(t); !*oldReleases {
		t.Skip("needs -old-releases")
	}
	o, err := suite.Complete(runner.Options{Server: "1.14.41", Run: []string{"v1/server/health", "v1/prompt/sync"}}, suite.Sources{Spec: suite.Served})
	if err != nil {
		t.Fatal(err)
	}
	result, err := runner.Run(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range result.Cases {
		if c.ID == "v1/prompt/sync" && len(c.Mismatches) == 0 && c.Reason == "" && result.Server.ShortDocument && result.Summary.Operations == 127 {
			return
		}
	}
	t.Error(suitetest.Text(result))
}
