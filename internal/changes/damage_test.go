package changes

import (
	"encoding/json"
	"maps"
	"os"
	"regexp"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/badinput"
)

// A slot is one value of a decoded document. Only a member can be removed.
type slot struct {
	key    string
	value  any
	set    func(any)
	remove func()
}

func slots(value any) (all []slot) {
	switch v := value.(type) {
	case object:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			all = append(all, slot{key, v[key], func(to any) { v[key] = to }, func() { delete(v, key) }})
			all = append(all, slots(v[key])...)
		}
	case []any:
		for i := range v {
			all = append(all, slot{"", v[i], func(to any) { v[i] = to }, func() {}})
			all = append(all, slots(v[i])...)
		}
	}
	return all
}

func decode(text string) (value any) {
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		panic(err)
	}
	return value
}

func damaged(t *rapid.T, text string) string {
	root := decode(text)
	for range 1 + upTo(t, 2) {
		all := slots(root)
		target, other := pick(t, all...), pick(t, all...)
		members, isObject := target.value.(object)
		switch kind := upTo(t, 3); {
		case kind == 0:
			target.remove()
		case kind == 1:
			target.set(randomValue(t, 1))
		case kind == 2 && isObject:
			members[other.key] = decode(encode(other.value))
		default:
			target.set(decode(encode(other.value)))
		}
	}
	return encode(root)
}

// Fuzzing bytes seldom gets past the parser. This damages the tree instead.
func TestADamagedDocumentIsRefusedOrCompared(t *testing.T) {
	data, err := os.ReadFile("testdata/everything.yaml")
	if err != nil {
		t.Fatal(err)
	}
	whole := parse(t, string(data))
	text, err := whole.Root().MarshalJSON()
	if err != nil {
		t.Fatal(err)
	}
	position := regexp.MustCompile(`^test:1:\d+: `)
	rapid.Check(t, func(t *rapid.T) {
		text := damaged(t, string(text))
		t.Log(text)
		doc, err := contract.Options{Lenient: true}.Parse("test", []byte(text))
		var same Report
		if err == nil {
			same, err = Compare(doc, parse(t, text))
		}
		if err != nil {
			if !badinput.Is(err) || !position.MatchString(err.Error()) {
				t.Fatalf("no bad input with a position: %v", err)
			}
			return
		}
		if len(same.Findings) > 0 {
			t.Fatalf("it differs from itself: %s", encode(same))
		}
		compare(t, whole, doc)
		compare(t, doc, whole)
	})
}
