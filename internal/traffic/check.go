package traffic

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/document/api"
)

// maxViolations is how many of one value's violations are worth reading.
const maxViolations = 5

var arrayIndex = regexp.MustCompile(`/\d+(/|$)`)

// violations validates JSON text, and words each violation without array
// positions, so that a defect reads the same in every item of a list.
func (s *Spec) violations(schema *contract.Node, value []byte) []string {
	switch {
	case !utf8.Valid(value):
		return []string{"is not UTF-8"}
	case !json.Valid(value):
		return []string{"is not JSON"}
	case schema == nil:
		return nil
	}
	found, err := s.Document.Validate(schema.Pointer(), value)
	if err != nil {
		return []string{"cannot be checked: " + err.Error()}
	}
	var lines []string
	for _, v := range found {
		line := v.Message
		if v.Pointer != "" {
			line = arrayIndex.ReplaceAllString(v.Pointer, "/*$1") + ": " + line
		}
		if line = cutAtRune(line, 300); len(lines) < maxViolations && !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return lines
}

// checkResponse fills in how an answer differs from the document.
func (s *Spec) checkResponse(op *api.Operation, res *Response) {
	declared := op.Response(res.Status)
	if declared == nil {
		res.Undeclared = true
		return
	}
	content := declared.Get("content")
	got := res.MediaType()
	media := api.Media(content, res.Header.Get("Content-Type"))
	mismatch := func(format string, args ...any) {
		res.Mismatches = append(res.Mismatches, fmt.Sprintf("status %d ", res.Status)+fmt.Sprintf(format, args...))
	}
	switch {
	case op.Method == "HEAD":
	case content.Len() == 0:
		if len(res.Body) > 0 {
			mismatch("has a body of type %s, the document declares none", orNone(got))
		}
	case len(res.Body) == 0 && (media == nil || api.IsJSON(got)):
		mismatch("has an empty body, the document declares %s", mediaTypes(content))
	case media == nil && got == "text/html" && api.Media(content, "application/json") != nil:
		mismatch("is text/html, which looks like the web page fallback; the document declares %s", mediaTypes(content))
	case media == nil:
		mismatch("has media type %s, the document declares %s", orNone(got), mediaTypes(content))
	case api.IsJSON(got):
		for _, line := range s.violations(media.Get("schema"), res.Body) {
			mismatch("body %s", line)
		}
	}
	for name, header := range declared.Get("headers").Members() {
		if header.Resolve().Get("required").IsTrue() && res.Header.Get(name) == "" {
			mismatch("lacks the required header %s", name)
		}
	}
}

func mediaTypes(content *contract.Node) string {
	var names []string
	for name := range content.Members() {
		names = append(names, name)
	}
	return strings.Join(names, " or ")
}

func orNone(mediaType string) string {
	if mediaType == "" {
		return "none"
	}
	return short(mediaType)
}
