package recipe

import (
	"errors"
	"fmt"
	"strings"

	"github.com/ocsnap/ocsnap/receipt"
)

// A Result is what one run of a recipe produced.
type Result struct {
	// Baseline is the normalised document before any patch.
	Baseline []byte
	// Document is the normalised document after all of them. It is nil if
	// there are refusals.
	Document []byte
	Patches  []Applied
	// Receipt has the fields that say what went into the document: the revision,
	// the toolchain, and the hash of the document that upstream committed.
	Receipt  receipt.Receipt
	Refusals []Refusal
	// Notes are for a person to read; none stands in the way.
	Notes []string
}

// Applied is a patch that a run applied.
type Applied struct {
	Patch Patch
	// Preimages are the touched files at this revision, before any patch.
	Preimages []receipt.File
	// Document is the normalised document after this patch and those before it.
	Document []byte
}

// A Refusal is a reason why a recipe yields no document.
type Refusal struct {
	// Kind is a stable identifier, such as "patch-hash".
	Kind string `json:"kind"`
	// Subject is the file, tag or commit at fault.
	Subject string `json:"subject"`
	// Message names the subject, the cause and what to do next.
	Message string `json:"message"`
	// Cause and Advice are the message's parts after its subject.
	Cause  string `json:"-"`
	Advice string `json:"-"`
}

func refuse(kind, subject, advice, format string, args ...any) Refusal {
	r := Refusal{Kind: kind, Subject: subject, Cause: fmt.Sprintf(format, args...), Advice: advice}
	if r.Message = subject + ": " + r.Cause; advice != "" {
		r.Message += "; " + advice
	}
	return r
}

// refused carries refusals up to the exported method, which makes them values.
type refused []Refusal

func (r refused) Error() string {
	messages := make([]string, len(r))
	for i, refusal := range r {
		messages[i] = refusal.Message
	}
	return strings.Join(messages, "\n")
}

func refusef(kind, subject, advice, format string, args ...any) error {
	return refused{refuse(kind, subject, advice, format, args...)}
}

func refusalsOf(err error) ([]Refusal, error) {
	if refusals, ok := errors.AsType[refused](err); ok {
		return refusals, nil
	}
	return nil, err
}

// list names the first few of many things.
func list(names []string) string {
	const limit = 8
	if len(names) > limit {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:limit], ", "), len(names)-limit)
	}
	return strings.Join(names, ", ")
}
