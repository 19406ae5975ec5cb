package withhold

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A word is all that lies between separators, less a sentence's full stop.
const wordPattern = `[^\s/:,;()\[\]{}<>?&="]*[^\s/:,;()\[\]{}<>?&=".]`

var (
	word = regexp.MustCompile(wordPattern)
	// A quotation may be cut short by the end of the line.
	wordOrQuotation = regexp.MustCompile(`(?s)"(?:[^"\\]|\\.)*(?:"|\\?$)|` + wordPattern)
	number          = regexp.MustCompile(`^\d+$`)
	// figure matches a status, a count or one of ocsnap's time limits.
	figure = regexp.MustCompile(`^(\d{1,3}|(\d{1,2}m)?\d{1,3}(\.\d)?m?s)$`)
)

// Line returns a message without its values. A word stays only as part of a
// whole phrase of the vocabulary, and a quotation only if all of it is one text.
func (v *Vocabulary) Line(line string) string {
	spans := wordOrQuotation.FindAllStringIndex(line, -1)
	words := make([]string, len(spans))
	for i, span := range spans {
		words[i] = line[span[0]:span[1]]
	}
	var b strings.Builder
	end, phraseEnd, last := 0, 0, ""
	for i, w := range words {
		for _, phrase := range v.phrases[w] {
			if len(phrase) <= len(words)-i && slices.Equal(phrase, words[i:i+len(phrase)]) {
				phraseEnd = max(phraseEnd, i+len(phrase))
			}
		}
		gap := line[end:spans[i][0]]
		end = spans[i][1]
		shown := w
		switch {
		case strings.HasPrefix(w, `"`):
			shown = v.quotation(w)
		case number.MatchString(w) && strings.Contains(gap, ":") && strings.HasSuffix(last, `"`):
			shown = "0" // in JSON
		case number.MatchString(w) && i > 0 && (!strings.HasSuffix(gap, " ") || number.MatchString(words[i-1]) || last == Placeholder):
			shown = Placeholder // one of a row, which may spell bytes
		case i < phraseEnd, figure.MatchString(w):
		default:
			shown = v.own(w)
		}
		if shown != Placeholder || last != Placeholder {
			b.WriteString(gap + shown)
		}
		last = shown
	}
	return b.String() + line[end:]
}

func (v *Vocabulary) quotation(quoted string) string {
	text, err := strconv.Unquote(quoted)
	if err != nil {
		return strconv.Quote(Placeholder)
	}
	if shown := v.own(text); shown != text {
		return strconv.Quote(shown)
	}
	return quoted
}
