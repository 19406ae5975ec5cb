package sourcewatch

import (
	"bytes"
	"regexp"
)

var (
	identifier = regexp.MustCompile(`[A-Za-z_$][\w$]*`)
	// A bundler indents all of a top-level statement but its first and last lines.
	statementStart = regexp.MustCompile(`^[^\s})\]]`)
	declaration    = regexp.MustCompile(`^(?:export\s+)?(?:default\s+)?(?:async\s+)?(?:function[\s*]+|(?:class|const|let|var)\s+)([\w$]+)`)
)

// A statement is one of a bundled file's top level.
type statement struct {
	first, last int // lines
	text        []byte
}

func statementsOf(content []byte) []statement {
	var all []statement
	number := 0
	for line := range bytes.Lines(content) {
		if number++; len(all) == 0 || statementStart.Match(line) {
			all = append(all, statement{first: number})
		}
		s := &all[len(all)-1]
		s.last, s.text = number, append(s.text, line...)
	}
	return all
}

// namesUsed returns the words of the statements that hold an anchor, of those
// that declare one of these words, and so on. It errs towards too many.
func namesUsed(content []byte, anchors []Match) map[string]bool {
	anchored := anchorLines(Observation{Anchors: anchors}, content)
	declared := map[string][]statement{}
	var open []statement
	for _, s := range statementsOf(content) {
		if name := declaration.FindSubmatch(s.text); name != nil {
			declared[string(name[1])] = append(declared[string(name[1])], s)
		}
		for line := s.first; line <= s.last; line++ {
			if anchored[line] {
				open = append(open, s)
				break
			}
		}
	}
	used := map[string]bool{}
	for len(open) > 0 {
		words := identifier.FindAllString(string(open[0].text), -1)
		open = open[1:]
		for _, word := range words {
			if !used[word] {
				used[word], open = true, append(open, declared[word]...)
			}
		}
	}
	return used
}
