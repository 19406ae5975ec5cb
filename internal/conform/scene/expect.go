package scene

import (
	"encoding/json"
	"slices"

	"github.com/gowebpki/jcs"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
)

// SameJSON compares two JSON texts whatever their spacing and key order.
func SameJSON(t *runner.T, what string, got json.RawMessage, want string) {
	if g, w := canonical(got), canonical([]byte(want)); g != w {
		t.Errorf("%s: got %s, want %s", what, g, w)
	}
}

func canonical(text []byte) string {
	if len(text) == 0 {
		return "nothing"
	}
	if sorted, err := jcs.Transform(text); err == nil {
		return string(sorted)
	}
	return string(text)
}

// Refuses expects a typed error.
func Refuses(t *runner.T, status int, tag, op string, opts ...runner.Option) {
	t.Equal("error of "+op, t.Call(status, op, opts...).Tag(), tag)
}

// Sequence expects that the session's events of the wanted types, so far, came
// exactly so: none lost, repeated or out of order. Other types may come between.
func (s *Session) Sequence(want ...string) {
	got := slices.DeleteFunc(runner.Types(s.Seen()), func(eventType string) bool {
		return !slices.Contains(want, eventType)
	})
	s.t.Equal("the session's events in order", got, want)
}
