package jsontree

import "testing"

func TestOrderAndLiteralsSurvive(t *testing.T) {
	const text = `{"z":[1.0,1e3,null,true],"a/~":{"<é>":"\u0001\n\""}}`
	v, err := Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	edited := v.Clone()
	edited.Set("z", NewString("first"))
	edited.At("/" + Escape("a/~")).Delete("<é>")
	if got := string(v.Append(nil)); got != text {
		t.Errorf("got %s, want %s", got, text)
	}
	if got, want := string(edited.Append(nil)), `{"z":"first","a/~":{}}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	for _, pointer := range []string{"z", "/z/4", "/z/01", "/z/-1", "/z/0/x"} {
		if v.At(pointer) != nil {
			t.Errorf("%q names a value", pointer)
		}
	}
}

func TestPlacesCountCharacters(t *testing.T) {
	v, err := Parse([]byte("{\r\n \"é\": [\"€\", 2]}"))
	if err != nil {
		t.Fatal(err)
	}
	if got, want := v.At("/é/1").Place, (Place{2, 13}); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}
