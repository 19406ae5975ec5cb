package watchlist_test

import (
	"os"
	"testing"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/suite"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/project"
	"github.com/ocsnap/ocsnap/internal/project/watchlist"
)

func TestEachAnchorNamesCasesThatExist(t *testing.T) {
	doc, err := contract.Load("../../../spec/openapi.json")
	if err != nil {
		t.Fatal(err)
	}
	data, err := os.ReadFile("../../../spec/" + project.Watches)
	if err != nil {
		t.Fatal(err)
	}
	list, err := watchlist.Parse(project.Watches, data)
	if err != nil {
		t.Fatal(err)
	}
	anchors := watchlist.DefaultAnchors()
	for _, source := range list.Sources {
		anchors = append(anchors, source.Anchors...)
	}
	cases := suite.Cases(api.Of(doc), suite.DefaultSeed)
	for _, anchor := range anchors {
		if _, err := runner.Select(cases, anchor.Cases, nil); err != nil {
			t.Errorf("the anchor %q names the cases %q: %v", anchor.Text, anchor.Cases, err)
		}
	}
}
