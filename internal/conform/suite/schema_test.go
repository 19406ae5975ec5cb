package suite_test

import (
	"testing"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/conform/suite"
	"github.com/ocsnap/ocsnap/internal/conform/suitetest"
)

func TestSchemasRefuseWhatOcsnapRefuses(t *testing.T) {
	known, err := suite.TolerancesFile()
	if err != nil {
		t.Fatal(err)
	}
	if err := suitetest.Validate(t, "tolerances", known); err != nil {
		t.Error(err)
	}
	draft := `{"tolerances":[{"case":"a","mismatch":"b","servers":["2.1.2"],"reason":" "}]}`
	if suitetest.Validate(t, "tolerances", []byte(draft)) == nil {
		t.Error("the schema allows a tolerance without a reason")
	}
	if suitetest.Validate(t, "run", suitetest.Saved(t, &runfile.Run{})) == nil {
		t.Error("the schema allows an empty run")
	}
}
