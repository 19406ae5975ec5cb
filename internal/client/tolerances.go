package client

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/ocsnap/ocsnap/internal/project/curation"
	"github.com/ocsnap/ocsnap/internal/traffic"
	"github.com/ocsnap/ocsnap/internal/userfile"
)

var tolerancesKind = userfile.Kind{Name: "client-tolerances", Version: 1}

// hintStart begins the part of a message that no tolerance needs to repeat.
const hintStart = "; did you mean "

// A Tolerance excuses a request that a test gets wrong on purpose. In its
// operation and message, * stands for any text.
type Tolerance struct {
	Operation string `json:"operation"`
	Message   string `json:"message"`
	Reason    string `json:"reason"`
}

// Tolerances is a file of them. The zero value excuses nothing.
type Tolerances []tolerated

type tolerated struct {
	Stale
	operation, message *regexp.Regexp
}

// ParseTolerances reads a file's bytes. Errors are bad input, and call the file name.
func ParseTolerances(name string, data []byte) (all Tolerances, err error) {
	var content struct {
		Tolerances []Tolerance `json:"tolerances"`
	}
	file, err := tolerancesKind.Parse(name, data, &content)
	if err != nil {
		return nil, err
	}
	for i, t := range content.Tolerances {
		at := Stale{Tolerance: t, File: name, Line: file.Line(fmt.Sprint("/tolerances/", i))}
		all = append(all, tolerated{at, curation.Pattern(t.Operation), curation.Pattern(withoutHint(t.Message))})
	}
	return all, nil
}

func withoutHint(message string) string {
	message, _, _ = strings.Cut(message, hintStart)
	return message
}

// Excuse returns the tolerance for a finding, but for its reason.
func (f Finding) Excuse() Tolerance {
	return Tolerance{Operation: f.Operation, Message: strings.ReplaceAll(withoutHint(f.Message), traffic.Redacted, "*")}
}

// excusing returns the index of the first tolerance for a finding, or -1. What was not checked has no excuse.
func (all Tolerances) excusing(operation string, f traffic.Finding) int {
	if f.Side != traffic.ClientSide || f.Rule == traffic.RuleUnchecked {
		return -1
	}
	for i, t := range all {
		if (t.operation.MatchString(operation) || t.operation.MatchString(f.Operation)) && t.message.MatchString(f.Message()) {
			return i
		}
	}
	return -1
}
