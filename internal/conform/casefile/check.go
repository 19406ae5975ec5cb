package casefile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/document/jsontree"
	"github.com/ocsnap/ocsnap/internal/sandbox/mockmodel"
	"github.com/ocsnap/ocsnap/internal/userfile"
)

// A checker finds the mistakes that a schema cannot, going through a case's steps in order.
type checker struct {
	*Case
	names, sockets map[string]bool
	holds          map[string]*mockmodel.Hold
	unsure         map[string]bool // the names that may have no value
	atOnce         []*step         // the calls that the next may be sent with
	// awaited is set while nothing has been done since an event was awaited.
	awaited bool
}

func (c *Case) check() error {
	for _, name := range slices.Sorted(maps.Keys(c.Files)) {
		at := "/files/" + jsontree.Escape(name)
		if err := c.checkFileName(at, name); err != nil {
			return err
		}
		if name == configFile && c.Config.Is(jsontree.Object) {
			return c.file.Errorf(at, `"config" is written to %s too; keep one of them`, configFile)
		}
		for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
			if _, isFile := c.Files[folder]; isFile {
				return c.file.Errorf(at, "%q cannot be both a file and a folder", folder)
			}
		}
	}
	k := checker{
		Case: c, names: map[string]bool{dirName: true, uniqueName: true}, unsure: map[string]bool{},
		sockets: map[string]bool{}, holds: map[string]*mockmodel.Hold{},
	}
	for i, s := range c.Steps {
		s.pointer, s.tree = fmt.Sprintf("/steps/%d", i), c.tree.Get("steps").Items[i]
		for _, check := range []func(*step) error{k.verb, k.keys, k.dollars, k.request, k.together, k.openness, k.model, k.order, k.socket, k.keeps} {
			if err := check(s); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkFileName refuses on every system what would leave the folder on any.
func (c *Case) checkFileName(at, name string) error {
	if !fs.ValidPath(name) || name == "." || strings.ContainsAny(name, "\\:\x00") {
		return c.file.Errorf(at, "%q is not a path within the case's folder, such as docs/guide.md", name)
	}
	return nil
}

func (k *checker) errorf(s *step, key, format string, args ...any) error {
	return k.file.Errorf(s.pointer+"/"+key, format, args...)
}

func (k *checker) verb(s *step) error {
	var all []string
	for _, verb := range verbs {
		if all = append(all, verb.name); !s.has(verb.name) {
			continue
		}
		s.verb = verb.name
		for _, m := range s.tree.Members {
			switch {
			case m.Key != s.verb && !slices.Contains(strings.Fields(verb.keys), m.Key):
				return k.errorf(s, m.Key, "%q does not go with %q; to start another step, put - before it", m.Key, s.verb)
			case m.Value.Kind == jsontree.Null && m.Key != "body":
				return k.errorf(s, m.Key, "%q has no value; check the indentation of what follows it", m.Key)
			}
		}
		if s.is("session", "prompt", "settle", "quiet") && k.runtime() != runner.V2 {
			return k.errorf(s, s.verb, `%q is for opencode 2.x; on %s use "call"`, s.verb, k.Runtime)
		}
		if s.is("write", "read") {
			return k.checkFileName(s.pointer+"/"+s.verb, s.Write+s.Read)
		}
		return nil
	}
	return k.file.Errorf(s.pointer, "this step does nothing; give it a value for one of %s", strings.Join(all, ", "))
}

var (
	validName   = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	validHeader = regexp.MustCompile(`^[\w-]+$`)
)

// keys checks those that are data. A schema's validator would not tell their lines.
func (k *checker) keys(s *step) error {
	for _, group := range s.tree.Members {
		for _, m := range group.Value.Members {
			var want string
			switch _, isPointer := jsontree.Tokens(m.Key); group.Key {
			case "where", "expect", "differs", "contains", "lacks", "count":
				if !isPointer {
					want = "a JSON Pointer, such as /data/id"
				}
			case "keep":
				if !validName.MatchString(m.Key) || m.Value.Kind == jsontree.Null {
					want = "a name with its pointer, as in id: /data/id"
				}
			case "headers", "expectHeaders":
				if !validHeader.MatchString(m.Key) || strings.ContainsAny(m.Value.Text, "\r\n\x00") {
					want = "the name of a header with a value of one line"
				}
			}
			if want != "" {
				return k.errorf(s, group.Key+"/"+jsontree.Escape(m.Key), "%q is not %s", m.Key, want)
			}
		}
	}
	return nil
}

// literalKeys hold no $name.
var literalKeys = strings.Fields("call connect await absent sequence write read content release as on")

func (k *checker) dollars(s *step) (err error) {
	text := func(at, text string) {
		for _, name := range namesIn(text) {
			if err == nil && !k.names[name] {
				err = k.errorf(s, at, "no earlier step keeps $%s%s", name, k.hint(name))
			}
		}
	}
	var walk func(at string, v *jsontree.Value)
	walk = func(at string, v *jsontree.Value) {
		text(at, v.Text)
		for i, item := range v.Items {
			walk(fmt.Sprintf("%s/%d", at, i), item)
		}
		for _, m := range v.Members {
			text(at+"/"+jsontree.Escape(m.Key), m.Key)
			walk(at+"/"+jsontree.Escape(m.Key), m.Value)
		}
	}
	for _, m := range s.tree.Members {
		if !slices.Contains(literalKeys, m.Key) {
			walk(m.Key, m.Value)
		}
	}
	implied := s.is("prompt", "settle", "asked") || s.is("replies") && !s.has("when")
	if err == nil && implied && s.Of == "" && !k.names[sessionName] {
		return k.errorf(s, s.verb, `%q needs a session: make one with the step "session", or name one with "of"`, s.verb)
	}
	return err
}

func (k *checker) hint(name string) string {
	var known []string
	for _, kept := range slices.Sorted(maps.Keys(k.names)) {
		if kept != uniqueName {
			known = append(known, "$"+kept)
		}
	}
	return cmp.Or(userfile.DidYouMean("$"+name, known), "; known here: "+strings.Join(known, ", ")+"; write $$ for a dollar sign")
}

func (k *checker) request(s *step) error {
	switch {
	case s.has("raw") && s.Body.Value != nil:
		return k.errorf(s, "raw", `a request has "body" or "raw", not both`)
	case s.is("prompt") && s.has("body") && !s.Body.Is(jsontree.Object):
		return k.errorf(s, "body", `the "body" of a prompt must be an object, with its other fields`)
	}
	if !s.is("call", "connect") {
		return nil
	}
	if s.has("path") {
		return nil // its length is checked once the operation is known to exist
	}
	for _, name := range s.slots() {
		if !k.names[name] {
			return k.errorf(s, s.verb, `the step needs "path", or an earlier step that keeps $%s`, name)
		}
	}
	return nil
}

func (k *checker) model(s *step) error {
	if s.is("release") && k.holds[s.Release] == nil {
		return k.errorf(s, "release", "no earlier reply has the hold %q%s", s.Release, userfile.DidYouMean(s.Release, slices.Sorted(maps.Keys(k.holds))))
	}
	if !s.has("replies") {
		return nil
	}
	var kind mockmodel.Kind
	if written := s.When.Get("kind"); written.Is(jsontree.String) {
		kind = mockmodel.Kind(written.Text)
	}
	_, err := mockmodel.Replies(kind, s.Replies.Append(nil), k.holds)
	if mistake, ok := errors.AsType[*mockmodel.Mistake](err); ok {
		return k.errorf(s, "replies"+mistake.Pointer, "%w", err)
	}
	if err != nil {
		return k.errorf(s, "replies", "%w", err)
	}
	return nil
}

// order refuses an absence that nothing bounds, which would hold for an event that is only late.
func (k *checker) order(s *step) error {
	if s.is("absent") && !k.awaited {
		return k.errorf(s, "absent", `"absent" must follow the "await", "sequence" or "settle" of an event that would come later`)
	}
	k.awaited = s.is("await", "sequence", "absent") || s.has("settle")
	return nil
}

func (k *checker) socket(s *step) error {
	switch {
	case s.is("connect") && (s.Status == 0 || s.Status == 101):
		k.sockets[s.As] = true
	case !s.is("send", "receive", "skipTo", "binary", "ping", "close", "closed") || k.sockets[s.On]:
	case s.On == "":
		return k.errorf(s, s.verb, `%q needs a socket: open one with "connect", or name one with "on"`, s.verb)
	default:
		return k.errorf(s, "on", "no earlier step connects as %q%s", s.On, userfile.DidYouMean(s.On, slices.Sorted(maps.Keys(k.sockets))))
	}
	return nil
}

func (k *checker) keeps(s *step) error {
	if s.is("session") && s.As == dirName || s.Keep.Get(dirName) != nil {
		return k.errorf(s, "keep/"+dirName, "$%s is the case's folder; choose another name", dirName)
	}
	if s.is("session") {
		k.names[s.keptSession()] = true
	}
	for _, m := range s.Keep.members() {
		k.names[m.Key] = true
	}
	return nil
}
