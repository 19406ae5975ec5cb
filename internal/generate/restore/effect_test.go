package restore

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ocsnap/ocsnap/receipt"
)

func TestEffect(t *testing.T) {
	got, err := EffectOf([]byte(`{"a/b":1,"gone":{},"list":[1,{"x":1}],"grown":[],"same":"1","one":1}`),
		[]byte(`{"same":"1","a/b":"1","list":[1,{"x":2}],"grown":[0],"new":null,"one":1.0}`))
	want := &receipt.Effect{Added: []string{"/new"}, Removed: []string{"/gone"}, Changed: []string{"/a~1b", "/list/1/x", "/grown", "/one"}}
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Errorf("%v\n%s", err, diff)
	}
}
