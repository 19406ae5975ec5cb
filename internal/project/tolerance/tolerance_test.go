package tolerance_test

import (
	"strings"
	"testing"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/project/tolerance"
)

func TestBadRowsAreRefusedByLine(t *testing.T) {
	const good = `{"case":"a","mismatch":"m","servers":["2.1.2"],"reason":"r"}`
	for _, test := range []struct{ old, new, want string }{
		{`"a"`, `""`, "needs the id of its case"},
		{`"a"`, `"**"`, "too wide"},
		{`"a"`, `"derived/**"`, "too wide"},
		{`"a"`, `"session/fork/*"`, "too wide"},
		{`"m"`, `" "`, "needs the exact line"},
		{`["2.1.2"]`, `[]`, "needs the server versions"},
		{`2.1.2`, `2.1`, "not an exact version"},
		{`2.1.2`, `*`, "not an exact version"},
		{`"r"`, `""`, "has no reason"},
		{`"reason"`, `"raeson"`, `did you mean "reason"`},
		{`"r"`, `"again"`, "repeats the tolerance at line 1"},
	} {
		file := `{"tolerances":[` + good + ",\n" + strings.Replace(good, test.old, test.new, 1) + "]}"
		_, err := tolerance.Parse("t.json", []byte(file))
		if !badinput.Is(err) || !strings.HasPrefix(err.Error(), "t.json:2") || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v, want t.json:2 and %q", test.new, err, test.want)
		}
	}
}
