package reproduce

import (
	"cmp"
	_ "embed"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"math"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/conform/scenario"
	"github.com/ocsnap/ocsnap/internal/sandbox/mockmodel"
	"github.com/ocsnap/ocsnap/internal/terminal/plain"
	"github.com/ocsnap/ocsnap/internal/traffic"
)

// maxScript is what fits an issue, and what a person will still read before running it.
const maxScript = 16 << 10

// Why a mismatch has no script.
const (
	needsProcess = "the case starts, stops or looks into a process"
	needsModel   = "the case needs a model, and more of it than a script can stand in for"
	aboutModel   = "it may lie in what the model was asked, which no answer shows"
	aboutFiles   = "it may lie in the files, which no answer shows"
	sendsFrames  = "the case writes to a WebSocket, which not every curl can"
	races        = "the case sends requests at the same time"
	altered      = "it takes a real id or secret that is slightly altered"
	unchained    = "a request holds a value whose place in an earlier answer is not certain"
	unprintable  = "a request holds text that cannot be printed"
	tooLong      = "the case sends too much for a script that a person would read"
	noEvidence   = "no answer of the server's shows it"
)

// A Trail is how a case came to a mismatch on a launched server that had no configuration but the mock model.
type Trail struct {
	Case, Claim string
	Mismatch    runfile.Mismatch
	// Steps are those before the mismatch, which was found At that time in or after Record.
	Steps  []scenario.Step
	At     time.Time
	Record *traffic.Record
	// Judged says that the mismatch is in that exchange alone, and not a claim of the case's.
	Judged bool
	// Prompted says that the server took a request for which it needs a model, even if it asks nothing of it.
	Prompted bool
	// Asked is what the mock model got from the case's sessions.
	Asked []mockmodel.Request

	// Env is what the server was started with.
	Env map[string]string

	// Root is the seal's folder, with forward slashes. Live and Document are paths on the server.
	Root, URL, Password, ModelURL, Live, Document string
	Redact                                        func(string) string
}

type script struct {
	Trail
	run   *runfile.Run
	lines []string
	why   string // there is no script

	values             []*value
	variables, folders int
	sent               strings.Builder
	servers            map[string]bool // by token: the server said it before the case did

	channels []*channel
	live     *channel
	session  string // of the last awaited event
}

func (s *script) giveUp(why string) { s.why = cmp.Or(s.why, why) }

func (s *script) say(format string, args ...any) {
	s.lines = append(s.lines, fmt.Sprintf(format, args...))
}

func (s *script) has(kinds ...scenario.Kind) bool {
	return slices.ContainsFunc(s.Steps, func(step scenario.Step) bool { return slices.Contains(kinds, step.Kind) })
}

// Script returns a script for sh, curl and jq that takes a plain server through
// a case's steps, and prints what was expected and what it got. The error says why there is none.
func Script(run *runfile.Run, t Trail) (string, error) {
	s := &script{Trail: t, run: run, servers: map[string]bool{}}
	if s.vet(); s.why != "" {
		return "", errors.New(s.why)
	}
	login := base64.StdEncoding.EncodeToString([]byte(traffic.User + ":" + t.Password))
	s.values = []*value{
		{text: t.Root, word: `"$work"`},
		{text: t.URL, word: `"$OPENCODE_URL"`},
		{text: t.Password, word: `"$OPENCODE_PASSWORD"`, secret: true},
		{text: login, word: `"$(jq -rn --arg v "$login" '$v | @base64')"`, secret: true},
	}
	s.prepare()
	for _, step := range s.Steps {
		s.take(step)
	}
	s.conclude()
	text := s.assemble()
	if len(text) > maxScript {
		s.giveUp(tooLong)
	}
	if s.why != "" {
		return "", errors.New(s.why)
	}
	return text, nil
}

// vet gives up on what HTTP cannot do or show, and drops the steps that do not matter.
func (s *script) vet() {
	if shown := slices.IndexFunc(s.Steps, func(step scenario.Step) bool { return step.Record == s.Record }); s.Judged && s.Record != nil && shown >= 0 {
		s.Steps = slices.Clone(s.Steps[:shown+1])
		s.Steps[shown].Kind = scenario.Exchange // even if it was a poll's
	} else if s.Judged {
		s.giveUp(noEvidence)
	}
	switch {
	case s.has(scenario.UsedProcess):
		s.giveUp(needsProcess)
	case s.has(scenario.Raced):
		s.giveUp(races)
	case s.has(scenario.Altered):
		s.giveUp(altered)
	case s.has(scenario.Cut):
		s.giveUp(tooLong)
	case !s.Judged && s.has(scenario.ReadFiles):
		s.giveUp(aboutFiles)
	case !s.Judged && s.lookedAtModel():
		s.giveUp(aboutModel)
	}
}

// lookedAtModel reports whether the case used the mock after it last sent
// something, or read the answer that the mismatch is about.
func (s *script) lookedAtModel() bool {
	for _, step := range slices.Backward(s.Steps) {
		if step.Kind == scenario.UsedModel {
			return true
		}
		if step.Kind == scenario.Exchange {
			if x := step.Record.Verbatim(); x.Request.Method != http.MethodGet || x.Operation == s.Mismatch.Operation {
				return false
			}
		}
	}
	return false
}

var namesMock = regexp.MustCompile(`["/]` + mockmodel.ProviderID + `\b`)

// prepare names the folders, and opens what has to be there before the first step.
func (s *script) prepare() {
	model := s.Prompted || len(s.Asked) > 0 || s.has(scenario.UsedModel)
	for _, step := range s.Steps {
		if step.Kind == scenario.Folder {
			s.folders++
			s.values = append(s.values, &value{text: step.Path, word: fmt.Sprintf(`"$work/project%d"`, s.folders)})
		}
		if step.Kind == scenario.Exchange {
			req := step.Record.Verbatim().Request
			model = model || namesMock.MatchString(req.Target()+req.Body.Content())
		}
	}
	if model {
		s.standInModel()
	}
	s.openLive()
}

func (s *script) take(step scenario.Step) {
	switch step.Kind {
	case scenario.Exchange:
		x := step.Record.Verbatim()
		s.hear(x.Started)
		s.exchange(step.Record, x)
	case scenario.Event:
		s.event(step)
	case scenario.Folder:
		s.say("mkdir %s", s.word(step.Path))
		for _, name := range slices.Sorted(maps.Keys(step.Files)) {
			s.write(step.Path+"/"+name, step.Files[name])
		}
	case scenario.Write:
		s.write(step.Path, step.Content)
	case scenario.Remove:
		s.say("rm %s", s.word(step.Path))
	case scenario.Git:
		words := []string{"git -C", s.word(step.Path), "-c user.name=test -c user.email=test@example.invalid"}
		for _, arg := range step.Args {
			words = append(words, s.word(arg))
		}
		s.say("%s >/dev/null", strings.Join(words, " "))
	case scenario.Pause:
		s.hear(step.At)
		s.say("sleep %.0f", math.Ceil(step.Pause.Seconds()))
	default:
	}
}

func (s *script) write(file, content string) {
	if !strings.HasPrefix(file, s.Root+"/") {
		s.giveUp(needsProcess)
	}
	if folder := s.word(path.Dir(file)); !strings.HasSuffix(folder, `"`) && !slices.Contains(s.lines, "mkdir -p "+folder) {
		s.say("mkdir -p %s", folder)
	}
	s.say("%s >%s", s.printf(content), s.word(file))
	if strings.HasPrefix(content, "#!") {
		s.say("chmod +x %s", s.word(file))
	}
}

// conclude prints the expectation, and then whatever the case had looked at.
func (s *script) conclude() {
	s.hear(s.At)
	m := s.Mismatch
	var shows []string
	switch last := s.lastRecord(); {
	case !s.has(scenario.Exchange, scenario.Event, scenario.ReadEvents):
		shows = s.showDocument()
	case last != nil && !slices.ContainsFunc(s.channels, func(c *channel) bool { return c.record == last }):
		shows = []string{`printf '%s\n' "$answer" | text`, "body"}
		if m.In == traffic.InHeader {
			shows[1] = `text <"$work/.head"`
		} else if m.Pointer != "" && m.In != traffic.InEvent {
			shows[1] = fmt.Sprintf(`jq -c %s "$work/.body" | sort -u | text`, s.literal(pointerFilter(m.Pointer)))
		}
	}
	if !s.Judged {
		shows = append(shows, s.showChannels()...)
	}
	// A claim about the document takes both sides to see.
	if !s.Judged && len(shows) > 0 && s.has(scenario.ReadDocument) && s.has(scenario.Exchange) {
		shows = append(shows, s.showDocument()...)
	}
	if len(shows) == 0 {
		s.giveUp(noEvidence)
	}
	s.say("echo\nprintf '%%s\\n' %s \\\n  %s 'actual:'", s.literal("reported: "+m.Message), s.literal("expected: "+expected(s.run, s.Claim, m)))
	s.lines = append(s.lines, shows...)
}

func (s *script) lastRecord() *traffic.Record {
	for _, step := range slices.Backward(s.Steps) {
		if step.Kind == scenario.Exchange {
			return step.Record
		}
	}
	return nil
}

// literal quotes text that is only shown.
func (s *script) literal(text string) string { return plain.Word(plain.Output(plain.Line(text))) }

var unescapePointer = strings.NewReplacer("~1", "/", "~0", "~")

// pointerFilter spells a JSON Pointer, in which * stands for each item, for jq.
func pointerFilter(pointer string) string {
	var steps string
	for _, name := range strings.Split(pointer, "/")[1:] {
		switch {
		case name == "*":
			steps += "[]"
		case name != "" && strings.Trim(name, "0123456789") == "":
			steps += "[" + name + "]"
		default:
			steps += member(unescapePointer.Replace(name))
		}
	}
	return filter(steps)
}

var inList = regexp.MustCompile(`^(/\S+)/\d+[: ]`)

// showDocument returns the lines that print the part of the served document which a mismatch is about.
func (s *script) showDocument() []string {
	method, route, isOperation := strings.Cut(s.Mismatch.Operation, " ")
	var part string
	if place := inList.FindStringSubmatch(s.Mismatch.Message); place != nil {
		part = pointerFilter(place[1] + "/*")
	} else if isOperation {
		part = ".paths" + member(route) + member(strings.ToLower(method))
	} else {
		return nil
	}
	return []string{fmt.Sprintf(`call GET %s -u "$login"; need 200`, s.Document), fmt.Sprintf(`jq -c %s "$work/.body" | text`, s.literal(part))}
}

//go:embed helpers.sh
var helpers string

// The parentheses keep a pasted script from ending the shell.
const opening = `#!/bin/sh
# %s, as seen on opencode %s. Run it on the server's machine; it needs %s.
# It may change the server, so start one to throw away, with no XDG_ variables set:
#   HOME=$(mktemp -d) %sOPENCODE_SERVER_PASSWORD=secret opencode serve --port 4096
#   export OPENCODE_URL=http://127.0.0.1:4096 OPENCODE_PASSWORD=secret
(
set -eu
: "${OPENCODE_URL:?}"
login=opencode:${OPENCODE_PASSWORD:?} readers=
work=$(mktemp -d /tmp/opencode.XXXXXX); work=$(cd "$work" && pwd -P)
trap 'kill $readers 2>/dev/null || :; rm -rf "$work"' EXIT
text() { LC_ALL=C tr -d '\000-\010\013-\037\177'; }
`

// assemble puts before the steps the helpers that they call.
func (s *script) assemble() string {
	steps := strings.Join(s.lines, "\n")
	var used string
	for _, helper := range slices.Backward(strings.Split("\n"+strings.TrimSpace(helpers), "\n# ")[1:]) {
		name, definition, _ := strings.Cut(helper, "\n")
		if regexp.MustCompile(`(?m)(^ *|; |\$\(|patiently )` + name + `( |$)`).MatchString(steps + "\n" + used) {
			used = definition + "\n" + used
		}
	}
	tools := "curl and jq"
	if s.has(scenario.Git) {
		tools = "curl, jq and git"
	}
	var env string
	for _, name := range slices.Sorted(maps.Keys(s.Env)) {
		env += s.word(name) + "=" + s.word(s.Env[name]) + " "
	}
	return fmt.Sprintf(opening, plain.Line(s.Case), plain.Line(s.run.Server.Version), tools, env) + used + "\n" + steps + "\n)\n"
}
