package casefile

import (
	"fmt"
	"regexp"

	"github.com/ocsnap/ocsnap/internal/document/jsontree"
	"github.com/ocsnap/ocsnap/internal/userfile/limit"
)

var dollar = regexp.MustCompile(`\$(?:\$|([A-Za-z_]\w*)|\{([A-Za-z_]\w*)\})`)

func namesIn(text string) (names []string) {
	for _, match := range dollar.FindAllStringSubmatch(text, -1) {
		if name := match[1] + match[2]; name != "" {
			names = append(names, name)
		}
	}
	return names
}

// soleName returns the name that is all of a value, or "".
func soleName(v *jsontree.Value) string {
	if match := dollar.FindStringSubmatch(v.Text); match != nil && match[0] == v.Text {
		return match[1] + match[2]
	}
	return ""
}

func holdsName(v *jsontree.Value) (found bool) {
	if v != nil {
		v.Walk(func(v *jsontree.Value) { found = found || namesIn(v.Text) != nil })
	}
	return found
}

// kept returns the value of a name. What a server sent is never expanded again.
func (p *player) kept(name string) *jsontree.Value {
	if name == dirName {
		return jsontree.NewString(p.t.Dir())
	}
	v := p.names[name]
	if p.expanded += len(textOf(v)); p.expanded > limit.Message.Bytes {
		p.t.Must(fmt.Errorf("the names of one step stand for more than the limit of %d MiB", limit.Message.Bytes>>20))
	}
	return v
}

// text fills in the names within a text.
func (p *player) text(written string) string {
	return dollar.ReplaceAllStringFunc(written, func(match string) string {
		if match == "$$" {
			return "$"
		}
		return textOf(p.kept(namesIn(match)[0]))
	})
}

// value fills in the names within a value. One that stands alone keeps its type.
func (p *player) value(written *jsontree.Value) *jsontree.Value {
	if name := soleName(written); name != "" {
		return p.kept(name)
	}
	v := &jsontree.Value{Kind: written.Kind, Text: p.text(written.Text)}
	for _, item := range written.Items {
		v.Items = append(v.Items, p.value(item))
	}
	for _, m := range written.Members {
		v.Members = append(v.Members, jsontree.Member{Key: p.text(m.Key), Value: p.value(m.Value)})
	}
	return v
}

// textOf returns a string's content, and any other value as JSON.
func textOf(v *jsontree.Value) string {
	if v.Kind == jsontree.String {
		return v.Text
	}
	return string(v.Append(nil))
}
