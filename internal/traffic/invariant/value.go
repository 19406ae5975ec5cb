package invariant

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/document/jsontree"
	"github.com/ocsnap/ocsnap/internal/traffic"
)

type value = jsontree.Value

// maxValue bounds a value that is remembered. A longer one ends in its digest.
const maxValue = 200

// parse returns nil for what is too long, or no JSON. The latter is the checker's to report.
func parse(data []byte) *value {
	if len(data) == 0 || len(data) > maxBody {
		return nil
	}
	v, _ := jsontree.Parse(data)
	return v
}

// text returns the content of a string, and "" for anything else.
func text(v *value) string {
	if !v.Is(jsontree.String) {
		return ""
	}
	return v.Text
}

func items(v *value) []*value {
	if v == nil {
		return nil
	}
	return v.Items
}

func members(v *value) []jsontree.Member {
	if v == nil {
		return nil
	}
	return v.Members
}

func present(v *value) bool { return v != nil && v.Kind != jsontree.Null }

const nothing = "nothing"

// spell returns a short text that is equal for equal values. Null is the same as absent.
func spell(v *value) string {
	if !present(v) {
		return nothing
	}
	if v.Items != nil || v.Members != nil {
		v = v.Clone()
		v.Walk(func(v *value) {
			slices.SortFunc(v.Members, func(a, b jsontree.Member) int { return cmp.Compare(a.Key, b.Key) })
		})
	}
	return traffic.Abridge(string(v.Append(nil)), maxValue)
}

// prefixOf returns the letters before the underscore of an id, or "" for any other text.
func prefixOf(id string) string {
	prefix, rest, _ := strings.Cut(id[:min(len(id), 16)], "_")
	if len(prefix) < 2 || rest == "" || len(id) > maxValue || strings.ContainsFunc(prefix, func(r rune) bool { return r < 'a' || r > 'z' }) {
		return ""
	}
	return prefix
}

func namesID(member string) bool { return member == "id" || strings.HasSuffix(member, "ID") }

// opaque names the members that hold what a client, a model or a tool chose.
var opaque = map[string]bool{"input": true, "native": true, "answer": true, "value": true, "output": true, "settings": true, "variables": true, "env": true}

// walk visits each object that the server built, with its pointer, in which * stands for a position or an id.
// What a visit returns is passed to those of the objects within.
func walk[C any](v *value, pointer string, outer C, visit func(object *value, pointer string, outer C) C) {
	for _, item := range items(v) {
		walk(item, pointer+"/*", outer, visit)
	}
	if !v.Is(jsontree.Object) {
		return
	}
	inner := visit(v, pointer, outer)
	for _, member := range v.Members {
		if !opaque[member.Key] && (member.Value.Is(jsontree.Object) || member.Value.Is(jsontree.Array)) {
			walk(member.Value, pointer+"/"+token(member.Key), inner, visit)
		}
	}
}

func token(key string) string {
	if _, isID := kindByPrefix[prefixOf(key)]; isID {
		return "*"
	}
	return jsontree.Escape(key)
}

var absolute = regexp.MustCompile(`^([A-Za-z]:)?[/\\]`)

// cleanFolder returns "" for a folder that a server may spell as it likes.
func cleanFolder(folder string) string {
	if !absolute.MatchString(folder) {
		return ""
	}
	return path.Clean(strings.ReplaceAll(folder, `\`, "/"))
}

// otherFolder reports whether a server's folder is certainly not the wanted one.
func otherFolder(got, want string) bool {
	want = cleanFolder(want)
	return want != "" && !strings.EqualFold(cleanFolder(got), want)
}
