package suite_test

import (
	"bytes"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/ocsnap/ocsnap/internal/conformance/suite"
	"github.com/ocsnap/ocsnap/internal/runfile"
)

func validate(t *testing.T, format string, data []byte) error {
	t.Helper()
	schema, err := jsonschema.NewCompiler().Compile("../../../schemas/" + format + ".schema.json")
	if err != nil {
		t.Fatal(err)
	}
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	return schema.Validate(value)
}

func requireSchema(t *testing.T, result *runfile.Run) {
	t.Helper()
	if err := validate(t, "run", saved(t, result)); err != nil {
		t.Error(err)
	}
}

func TestSchemasRefuseWhatOcsnapRefuses(t *testing.T) {
	known, err := suite.TolerancesFile()
	if err != nil {
		t.Fatal(err)
	}
	if err := validate(t, "tolerances", known); err != nil {
		t.Error(err)
	}
	draft := `{"tolerances":[{"case":"a","mismatch":"b","servers":["2.1.2"],"reason":" "}]}`
	if validate(t, "tolerances", []byte(draft)) == nil {
		t.Error("the schema allows a tolerance without a reason")
	}
	if validate(t, "run", saved(t, &runfile.Run{})) == nil {
		t.Error("the schema allows an empty run")
	}
}
