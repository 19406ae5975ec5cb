package api_test

import (
	"slices"
	"testing"
)

func TestAWildcardParameterIsATail(t *testing.T) {
	star := withPaths(t, `"/f/*":{"get":{}}`)
	named := withPaths(t, `"/f/{path}":{"get":{"parameters":[{"name":"path","in":"path","x-ocsnap-wildcard":true}]}},
		"/g/{path}":{"get":{"parameters":[{"name":"path","in":"path"}]}}`)
	op := named.Find("GET /f/*")
	if op == nil || star.Find(op.String()) == nil || op.Shape() != star.Operations()[0].Shape() {
		t.Fatalf("the two spellings do not find each other: %v", op)
	}
	if got := op.Fill([]string{"a b/c"}); got != "/f/a%20b/c" {
		t.Errorf("filled as %s", got)
	}
	for _, path := range []string{"/f/a/b", "/f/a%2Fb"} {
		if got, values := named.Match("GET", path); got != op || !slices.Equal(values, []string{"a/b"}) {
			t.Errorf("%s is %v with %q", path, got, values)
		}
	}
	if got, _ := named.Match("GET", "/g/a/b"); got != nil || named.Find("GET /g/*") != nil {
		t.Error("a plain parameter was taken for a wildcard")
	}
}
