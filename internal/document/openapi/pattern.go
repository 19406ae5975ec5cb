package openapi

import (
	"regexp"
	"time"

	"github.com/dlclark/regexp2"
)

// matchTimeout ends a pattern that backtracks without bound; the text then
// counts as not matching.
const matchTimeout = 5 * time.Second

// Pattern is a compiled schema pattern.
type Pattern interface {
	MatchString(string) bool
	String() string
}

// CompilePattern compiles a pattern as ECMAScript reads it, which is what JSON
// Schema prescribes. Go's syntax is the fallback, for documents written for it.
func CompilePattern(source string) (Pattern, error) {
	re, err := regexp2.Compile(source, regexp2.ECMAScript|regexp2.Unicode)
	if err == nil {
		re.MatchTimeout = matchTimeout
		return ecmaScript{re}, nil
	}
	if native, nativeErr := regexp.Compile(source); nativeErr == nil {
		return native, nil
	}
	return nil, err
}

type ecmaScript struct{ *regexp2.Regexp }

func (e ecmaScript) MatchString(s string) bool {
	matched, err := e.Regexp.MatchString(s)
	return err == nil && matched
}
