package report

import (
	"html/template"
	"regexp"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
)

// A term is a word of ours that a reader cannot be expected to know.
type term struct {
	Word, Meaning string
	// linked is set for one so far from its everyday sense that our sentences link to it.
	linked bool
}

var glossary = []term{
	{"acknowledge", "To tell apply, with --ack, that you have read an item of a review and accept it.", false},
	{"admission", "What a project has decided about an operation: whether its client supports it.", true},
	{"anchor", "A piece of text in a watched file, marking a behaviour that the client relies on.", true},
	{"borrowed", "Said of an event schema that is taken from a release's generated document, since the one that the server is checked against has none.", true},
	{"candidate", "A snapshot that has been prepared for review, and is not yet accepted.", false},
	{"case", "One test of a real server: a claim, and the requests that check it.", false},
	{"derived", "Said of a case that is made from the document by a rule, such as “a request without a credential is refused”, once for each operation.", true},
	{"difference", "One way in which the server departs from its document or from a case's claim. A known one has a tolerance.", false},
	{"document", "The OpenAPI description of the API that the server is checked against.", false},
	{"fingerprint", "The hash that a pin stores.", false},
	{"gate", "The check for CI: the snapshot is what upstream produces, and the server keeps it.", false},
	{"invariant", "Something that must hold across all of a server's traffic, whichever case sends it, such as that what starts ends once.", false},
	{"mismatch", "One line that says what a case saw and what it expected.", false},
	{"pin", "A stored hash of an operation or schema that hand-written code relies on. It moves when anything in it changes.", true},
	{"receipt", "The record of where a snapshot came from, with the hashes that prove it.", false},
	{"restore", "Said of a patch that puts back into the document what upstream's generator loses.", false},
	{"seal", "What keeps the server under test from the network: a network namespace, a proxy that refuses everything, or none if ocsnap did not launch it.", true},
	{"snapshot", "The document that a project has accepted, and builds its client against.", false},
	{"stand-in", "A released server that is tested in place of a revision that has none.", true},
	{"tolerance", "A recorded reason to accept one mismatch on some versions. It is stale, and fails, once the mismatch is gone.", true},
	{"witness", "An example value that one document allows and the other refuses.", true},
}

var termPattern = regexp.MustCompile(`(?i)\b(` + strings.Join(each(glossary, func(t term) string { return t.Word }), "|") + `)(?:e?s)?\b`)

// A phrase is a piece of a sentence, which may be a term.
type phrase struct {
	Text string
	Term *term
}

// defined divides a sentence at the first use of each linked term.
func defined(sentence string) (phrases []phrase) {
	done := 0
	for _, at := range termPattern.FindAllStringSubmatchIndex(sentence, -1) {
		t := &glossary[slices.IndexFunc(glossary, func(t term) bool { return strings.EqualFold(t.Word, sentence[at[2]:at[3]]) })]
		if t.linked && !slices.ContainsFunc(phrases, func(p phrase) bool { return p.Term == t }) {
			phrases, done = append(phrases, phrase{Text: sentence[done:at[0]]}, phrase{sentence[at[0]:at[1]], t}), at[1]
		}
	}
	return append(phrases, phrase{Text: sentence[done:]})
}

// termsIn returns the terms that a page uses.
func termsIn(page ...template.HTML) []term {
	used := map[string]bool{}
	for _, markup := range page {
		for word := range strings.FieldsFuncSeq(strings.ToLower(string(markup)), func(r rune) bool { return r < 'a' || r > 'z' }) {
			used[word] = true
		}
	}
	return where(glossary, func(t term) bool {
		word, _, _ := strings.Cut(t.Word, "-")
		return used[word] || used[word+"s"] || used[word+"es"]
	})
}

// A legend says what each badge means.
type legend []stateMeaning

type stateMeaning struct {
	state
	Meaning string
}

var stateMeanings = legend{
	{caseState(runfile.Case{Outcome: runfile.Pass}), "The server did as the case claims."},
	{caseState(runfile.Case{Outcome: runfile.Tolerated}), "It differed in a way that is known."},
	{caseState(runfile.Case{Outcome: runfile.Fail}), "It differed in a new way, or a known difference is gone."},
	{caseState(runfile.Case{Outcome: runfile.Error}), "The case could not be set up, so it shows nothing."},
	{caseState(runfile.Case{Outcome: runfile.Skipped}), "The case was not run."},
	{succeeded, "The operation gave a success that fits the document."},
	{noSuccess, "It was called, but gave no such success."},
	{failed, "It differed in a way that no tolerance explains."},
	{validated, "Every event of the type fitted the document."},
	{borrowed, "Every event of the type fitted a schema from elsewhere, since the document has none."},
	{mixed, "Some of its events fitted, and some did not."},
	{invalid, "Events of the type came, and none fitted."},
	{undeclared, "It came, though the document does not list it."},
	{unchecked, "It came, but the document has no schema for it."},
	{untested, "Never called or seen, which is not the same as passed."},
	{absent, "Not in that run's document, or not among its cases."},
}

func (l legend) items() items {
	return each(l, func(s stateMeaning) item { return item{state: s.state, Title: s.Meaning} })
}

func (l legend) text(t *terminal)   { l.items().text(t) }
func (l legend) markdown(m *mdPage) { fold{Title: "Legend", Body: parts{l.items()}}.markdown(m) }
