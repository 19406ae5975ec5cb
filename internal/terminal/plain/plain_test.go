package plain

import "testing"

func TestControlCharactersAreSpelledOut(t *testing.T) {
	in := "é\x1b[2J\u009b\u202e\r\n\tb\xff"
	if got, want := Text(in), "é\\u001b[2J\\u009b\\u202e\\r\n\tb\ufffd"; got != want {
		t.Errorf("Text = %q, want %q", got, want)
	}
	if got, want := Line(in), "é\\u001b[2J\\u009b\\u202e\\r\\n\\tb\ufffd"; got != want {
		t.Errorf("Line = %q, want %q", got, want)
	}
}
