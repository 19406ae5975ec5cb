package patterns

import "strings"

// ECMAScript's white space and all else, as ranges inside a character class.
const (
	space    = `\t-\r \x{a0}\x{1680}\x{2000}-\x{200a}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}\x{feff}`
	nonSpace = `\x00-\x08\x0e-\x1f!-\x{9f}\x{a1}-\x{167f}\x{1681}-\x{1fff}\x{200b}-\x{2027}\x{202a}-\x{202e}` +
		`\x{2030}-\x{205e}\x{2060}-\x{2fff}\x{3001}-\x{fefe}\x{ff00}-\x{10ffff}`
)

// translate respells the parts of an ECMAScript expression that Go would
// refuse, or would read differently.
func translate(expr string) string {
	var b strings.Builder
	for inClass := false; expr != ""; {
		token := nextToken(expr, inClass)
		expr = expr[len(token):]
		b.WriteString(respell(token, inClass))
		inClass = token == "[" || inClass && token != "]"
	}
	return b.String()
}

func nextToken(expr string, inClass bool) string {
	switch {
	case strings.HasPrefix(expr, `\u{`):
		return expr[:max(strings.IndexByte(expr, '}')+1, 2)]
	case strings.HasPrefix(expr, `\u`) && len(expr) >= 6:
		return expr[:6]
	case expr[0] == '\\' && len(expr) > 1, !inClass && strings.HasPrefix(expr, "[]"):
		return expr[:2]
	case !inClass && strings.HasPrefix(expr, "[^]"):
		return expr[:3]
	}
	return expr[:1]
}

var (
	insideClass  = map[string]string{`\s`: space, `\S`: nonSpace, `\b`: `\x08`, "[": `\[`}
	outsideClass = map[string]string{
		`\s`: "[" + space + "]", `\S`: "[" + nonSpace + "]", ".": `[^\n\r\x{2028}\x{2029}]`,
		"[^]": `[\x00-\x{10ffff}]`, "[]": `[^\x00-\x{10ffff}]`,
	}
)

func respell(token string, inClass bool) string {
	table := outsideClass
	if inClass {
		table = insideClass
	}
	if spelled, ok := table[token]; ok {
		return spelled
	}
	if digits, ok := strings.CutPrefix(token, `\u`); ok {
		return `\x{` + strings.Trim(digits, "{}") + "}"
	}
	return token
}

// SplitLookahead takes apart an expression of the form ^(?=a)b or ^(?!a)b,
// which no automaton reads as it stands. It matches where rest does and ahead
// does, or does not if the lookahead is negative.
func SplitLookahead(expr string) (ahead, rest string, negative, ok bool) {
	negative = strings.HasPrefix(expr, "^(?!")
	if !negative && !strings.HasPrefix(expr, "^(?=") {
		return "", "", false, false
	}
	depth, end := 0, 0
	for i, inClass := 0, false; i < len(expr); {
		token := nextToken(expr[i:], inClass)
		i += len(token)
		switch {
		case inClass || token == "[":
			inClass = token != "]"
		case token == "(":
			depth++
		case token == ")":
			if depth--; depth == 0 && end == 0 {
				end = i
			}
		case token == "|" && depth == 0, len(token) == 2 && token[0] == '\\' && strings.Contains("123456789k", token[1:]):
			return "", "", false, false
		}
	}
	if end == 0 || strings.IndexAny(expr[end:], "*+?{") == 0 {
		return "", "", false, false
	}
	return "^(?:" + expr[len("^(?="):end], "^" + expr[end:], negative, true
}
