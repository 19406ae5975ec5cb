// Package overlaytest applies an OpenAPI Overlay with a library that has no part in writing ours.
package overlaytest

import (
	"encoding/json"
	"errors"
	"reflect"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/pb33f/libopenapi"
	"github.com/pb33f/libopenapi/overlay"
	"go.yaml.in/yaml/v3"
)

// Diff says how a source with an Overlay applied differs from the wanted
// document, the order of members aside. An action that finds no target fails the test.
func Diff(t testing.TB, source, actions, want []byte) string {
	t.Helper()
	parsed, err := libopenapi.NewOverlayDocument(actions)
	if err != nil {
		t.Fatal(err)
	}
	result, err := overlay.Apply(source, parsed)
	if err != nil {
		t.Fatal(err)
	}
	for _, warning := range result.Warnings {
		t.Errorf("%s: %s", warning.Target, warning.Message)
	}
	var applied, got, wanted any
	if err := yaml.Unmarshal(result.Bytes, &applied); err != nil {
		t.Fatal(err)
	}
	text, err := json.Marshal(applied)
	if err = errors.Join(err, json.Unmarshal(text, &got), json.Unmarshal(want, &wanted)); err != nil {
		t.Fatal(err)
	}
	if reflect.DeepEqual(wanted, got) {
		return ""
	}
	return cmp.Diff(wanted, got)
}
