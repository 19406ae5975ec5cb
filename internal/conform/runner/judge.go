package runner

import (
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"strings"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/ocsnap/ocsnap/internal/conform/scenario"
	"github.com/ocsnap/ocsnap/internal/terminal/plain"
	"github.com/ocsnap/ocsnap/internal/traffic"
)

const (
	maxShownValue = 400
	maxDetail     = 4000
	maxKey        = 1000
)

var comparison = cmp.Options{cmpopts.EquateEmpty(), cmp.Exporter(func(reflect.Type) bool { return true })}

// Equal records a mismatch unless got and want are deeply equal. An empty slice
// or map equals a nil one.
func (t *T) Equal(what string, got, want any) bool {
	if cmp.Equal(got, want, comparison) {
		return true
	}
	g, w := showValue(got), showValue(want)
	if got != nil && want != nil && reflect.TypeOf(got) != reflect.TypeOf(want) {
		t.giveUp(fmt.Sprintf("%s: the case compares a %T with a %T", what, got, want))
	}
	m := mismatch{message: fmt.Sprintf("%s: got %s, want %s", what, g, w)}
	if len(g) > maxShownValue || len(w) > maxShownValue {
		m.detail = plain.Clip(cmp.Diff(want, got, comparison), maxDetail)
	}
	t.mismatch(m)
	return false
}

// True records a mismatch with the given line unless ok.
func (t *T) True(ok bool, format string, args ...any) bool {
	if !ok {
		t.Errorf(format, args...)
	}
	return ok
}

// TrueOfProcess is True for what a process did, which no exchange shows.
func (t *T) TrueOfProcess(ok bool, format string, args ...any) bool {
	if !ok {
		t.noteUse(scenario.UsedProcess)
		t.mu.Lock()
		t.last, t.cited = nil, ""
		t.mu.Unlock()
	}
	return t.True(ok, format, args...)
}

// TrueOfAltered is True for the answer to a real value that the case altered, which a script would not know how to.
func (t *T) TrueOfAltered(ok bool, format string, args ...any) bool {
	if !ok {
		t.noteUse(scenario.Altered)
	}
	return t.True(ok, format, args...)
}

// Contains records a mismatch unless part occurs in text.
func (t *T) Contains(what, text, part string) bool {
	ok := strings.Contains(text, part)
	if !ok {
		t.mismatch(mismatch{message: fmt.Sprintf("%s: lacks %s", what, showValue(part)), detail: "it is " + plain.Clip(showValue(text), maxShownValue)})
	}
	return ok
}

func showValue(v any) string {
	if raw, ok := v.([]byte); ok {
		return fmt.Sprintf("%q", raw)
	}
	var b strings.Builder
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	// A struct without exported fields would show as {}.
	if err := enc.Encode(v); err != nil || b.String() == "{}\n" && reflect.TypeOf(v).Kind() == reflect.Struct {
		return fmt.Sprintf("%+v", v)
	}
	return strings.TrimSuffix(b.String(), "\n")
}

// masks hide what differs between two runs that saw the same behaviour.
var masks = []struct {
	pattern *regexp.Regexp
	with    string
}{
	{regexp.MustCompile(`\b([a-z]{2,12})_(?:[0-9A-Za-z]{20,}|persistent_\d+)\b`), "${1}_*"},
	{regexp.MustCompile(`\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b`), "<uuid>"},
	{regexp.MustCompile(`\b[0-9a-f]{40}\b`), "<hash>"},
	{regexp.MustCompile(`\b(127\.0\.0\.1|localhost):\d{5}\b`), "${1}:<port>"},
	{regexp.MustCompile(`<root>[/\\]([a-z]+)-?\d+`), "<${1}>"},
}

// key makes a mismatch's message stable, secret-free and one line.
func (t *T) key(message string) string {
	if t.site != nil && t.site.root != "" {
		message = strings.ReplaceAll(message, t.site.root, "<root>")
	}
	return t.run.key(message)
}

func (r *run) key(message string) string {
	message = r.redactor.Text(message)
	for _, mask := range masks {
		message = mask.pattern.ReplaceAllString(message, mask.with)
	}
	return traffic.Abridge(plain.Line(message), maxKey)
}
