package receipt_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/ocsnap/ocsnap/receipt"
	"github.com/ocsnap/ocsnap/spec"
)

func TestAReceiptIsWrittenAsItWasRead(t *testing.T) {
	r, err := receipt.Parse("receipt.json", spec.Receipt())
	if err != nil {
		t.Fatal(err)
	}
	if data, err := r.Marshal(); err != nil || !bytes.Equal(data, spec.Receipt()) {
		t.Errorf("%v; wrote:\n%s", err, data)
	}
}

// The manual's recipe: drop three members, sort the keys, leave out spaces.
func TestTheDigestCanBeRecomputedByHand(t *testing.T) {
	var members map[string]any
	if err := json.Unmarshal(spec.Receipt(), &members); err != nil {
		t.Fatal(err)
	}
	want := members["contentSha256"]
	for _, name := range []string{"format", "formatVersion", "contentSha256"} {
		delete(members, name)
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(members); err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprintf("%x", sha256.Sum256([]byte(strings.TrimSpace(text.String())))); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestParseRefusesWhatItDoesNotKnow(t *testing.T) {
	text := bytes.Replace(spec.Receipt(), []byte(`"releaseTag"`), []byte(`"releaseTog"`), 1)
	if _, err := receipt.Parse("receipt.json", text); err == nil || !strings.Contains(err.Error(), "receipt.json:6") {
		t.Errorf("got %v", err)
	}
}

func ExampleParse() {
	r, err := receipt.Parse("receipt.json", spec.Receipt())
	if err != nil {
		panic(err)
	}
	fmt.Println(r.ReleaseTag, r.OperationCount, r.Patches[0].Patch)
	// Output: v2.1.2 144 001-sse-payloads.patch
}
