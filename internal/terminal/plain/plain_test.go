package plain

import (
	"fmt"
	"strings"
	"testing"
)

func TestControlCharactersAreSpelledOut(t *testing.T) {
	in := "é\x1b[2J\u009b\u202e\r\n\tb\xff"
	if got, want := Text(in), "é\\u001b[2J\\u009b\\u202e\\r\n\tb\ufffd"; got != want {
		t.Errorf("Text = %q, want %q", got, want)
	}
	if got, want := Line(in), "é\\u001b[2J\\u009b\\u202e\\r\\n\\tb\ufffd"; got != want {
		t.Errorf("Line = %q, want %q", got, want)
	}
}

func TestNoLineIsACommandHoweverItIsSplit(t *testing.T) {
	const in = "a::b\n \u00a0\u200b::error::x\n: é ##[error] ##vso[a] #\u200b#[x]\x1b\n## [fine]\n::"
	const want = "a::b\n \u00a0\u200b\\u003a:error::x\n: é ##\\u005berror] ##vso\\u005ba] #\u200b#\\u005bx]\\u001b\n## [fine]\n\\u003a:"
	for cut := range len(in) {
		var out strings.Builder
		w := NewWriter(&out)
		fmt.Fprint(w, in[:cut])
		fmt.Fprint(w, in[cut:])
		if err := w.Flush(); err != nil || out.String() != want {
			t.Fatalf("cut at %d: got %q, %v, want %q", cut, out.String(), err, want)
		}
	}
	if Output(want) != want {
		t.Errorf("a second pass gave %q", Output(want))
	}
}
