package traffic

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ocsnap/ocsnap/contract"
)

const (
	// maxViolations bounds the findings in one value. The most seen in a real one is 9.
	maxViolations = 100
	// maxText bounds a pointer or a problem, in which a peer can put what it likes.
	maxText = 4 << 10
)

// checkValue validates JSON text, which is at the place of the finding at. A nil schema allows any value.
func checkValue(doc *contract.Document, at Finding, schema *contract.Node, value []byte) []Finding {
	var found []Finding
	if !utf8.Valid(value) {
		found, value = append(found, at.about(RuleSyntax, "is not UTF-8")), bytes.ToValidUTF8(value, []byte("\uFFFD"))
	}
	if !json.Valid(value) {
		return append(found, at.about(RuleSyntax, "is not JSON"))
	}
	if schema == nil {
		return found
	}
	violations, err := doc.Validate(schema.Pointer(), value)
	if err != nil {
		return append(found, at.about(RuleUnchecked, "cannot be checked: %v", err))
	}
	for _, v := range violations {
		f := at.about(RuleSchema, "%s", Abridge(v.Message, maxText))
		f.Pointer = Abridge(withoutPositions(v.Pointer), maxText)
		if v.Keyword == "json" || v.Keyword == "size" {
			// The parser refused it, as for a repeated key, or the list is not whole.
			f.Rule = RuleUnchecked
		}
		if slices.Contains(found, f) {
			continue
		}
		if len(found) == maxViolations {
			return append(found, at.about(RuleUnchecked, "has more than %d violations, and the rest are unchecked", maxViolations))
		}
		found = append(found, f)
	}
	return found
}

func withoutPositions(pointer string) string {
	tokens := strings.Split(pointer, "/")
	for i, token := range tokens {
		if token != "" && strings.Trim(token, "0123456789") == "" {
			tokens[i] = "*"
		}
	}
	return strings.Join(tokens, "/")
}
