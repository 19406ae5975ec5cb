package openapi

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/ocsnap/ocsnap/internal/document/jsontree"
	"github.com/ocsnap/ocsnap/internal/userfile"
	"github.com/ocsnap/ocsnap/internal/userfile/limit"
)

// maxAliasCost bounds what YAML aliases may add to a document: a value costs
// valueCost, and text costs its length.
const (
	maxAliasCost = 32 << 20
	valueCost    = 64
)

var start = jsontree.Place{Line: 1, Column: 1}

// DecodeYAML reads each document of a YAML file that people edit, within a limit
// that also bounds what aliases add. A member has the place of its key.
func DecodeYAML(text []byte, within limit.Limit) (documents []*jsontree.Value, err error) {
	d := decoder{left: within, aliasRoom: within.Bytes, atKeys: true}
	if err := d.spend(len(text), limit.CountYAML(text)); err != nil {
		return nil, err
	}
	for dec := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var doc yaml.Node
		if err := dec.Decode(&doc); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, yamlError(err)
		}
		v, err := d.value(doc.Content[0], 0)
		if err != nil {
			return nil, err
		}
		if v.Kind != jsontree.Null {
			documents = append(documents, v)
		}
	}
}

// A decoder reads the files of one document, which share its limits.
type decoder struct {
	left      limit.Limit
	aliasCost int
	aliasRoom int // zero is maxAliasCost
	atKeys    bool
	alias     *yaml.Node // the outermost alias being copied
}

func (d *decoder) spend(bytes, values int) error {
	d.left = d.left.After(bytes, values)
	return d.left.Check(0, 0)
}

// decode reads JSON or YAML, going by the content and not by the file's name.
func (d *decoder) decode(data []byte) (*jsontree.Value, error) {
	if err := d.spend(len(data), 0); err != nil {
		return nil, err
	}
	data, err := userfile.UTF8(data)
	if err != nil {
		return nil, err
	}
	text := bytes.TrimSpace(data)
	switch {
	case len(text) == 0:
		return nil, jsontree.Errorf(start, "the file is empty")
	case text[0] == '<':
		return nil, jsontree.Errorf(start, "this looks like an HTML page, not an OpenAPI document; check where it was downloaded from")
	case bytes.HasPrefix(text, []byte("//")), bytes.HasPrefix(text, []byte("/*")):
		return nil, jsontree.Errorf(start, "an OpenAPI document in JSON cannot have comments; remove this one")
	case text[0] == '[', text[0] == '{' && !flowYAML.Match(text):
		values, _ := limit.CountJSON(data)
		if err := d.spend(0, values); err != nil {
			return nil, err
		}
		return jsontree.Parse(data)
	default:
		if err := d.spend(0, limit.CountYAML(data)); err != nil {
			return nil, err
		}
		return d.decodeYAML(data)
	}
}

// flowYAML tells {openapi: ...} from JSON, whose first key is quoted.
var flowYAML = regexp.MustCompile(`^\{\s*[\w'#$]`)

func (d *decoder) decodeYAML(data []byte) (*jsontree.Value, error) {
	dec := yaml.NewDecoder(bytes.NewReader(data))
	var doc yaml.Node
	if err := dec.Decode(&doc); errors.Is(err, io.EOF) {
		return nil, jsontree.Errorf(start, "the file holds only comments")
	} else if err != nil {
		return nil, yamlError(err)
	}
	for {
		var more yaml.Node
		if err := dec.Decode(&more); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, yamlError(err)
		}
		if more.Content[0].ShortTag() != "!!null" {
			return nil, jsontree.Errorf(placeOf(&more), "a second YAML document starts here; keep one to a file")
		}
	}
	return d.value(doc.Content[0], 0)
}

var yamlLine = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)

func yamlError(err error) error {
	at, message := start, err.Error()
	if m := yamlLine.FindStringSubmatch(message); m != nil {
		if line, err := strconv.ParseInt(m[1], 10, 32); err == nil {
			at.Line = int32(line)
		}
		message = message[len(m[0]):]
	}
	return jsontree.Errorf(at, "invalid YAML: %s", message)
}

func placeOf(n *yaml.Node) jsontree.Place {
	return jsontree.Place{Line: int32(n.Line), Column: int32(n.Column)}
}

// value turns YAML into a JSON tree, copying what aliases name.
func (d *decoder) value(n *yaml.Node, depth int) (*jsontree.Value, error) {
	v := &jsontree.Value{Place: placeOf(n)}
	if depth > jsontree.MaxDepth {
		return nil, jsontree.TooDeep(v.Place)
	}
	if err := d.charge(n); err != nil {
		return nil, err
	}
	switch n.Kind {
	case yaml.AliasNode:
		if d.alias == nil {
			d.alias = n
			defer func() { d.alias = nil }()
		}
		return d.value(n.Alias, depth+1)
	case yaml.MappingNode:
		v.Kind = jsontree.Object
		return v, d.members(v, n, depth)
	case yaml.SequenceNode:
		v.Kind = jsontree.Array
		for _, child := range n.Content {
			item, err := d.value(child, depth+1)
			if err != nil {
				return nil, err
			}
			v.Items = append(v.Items, item)
		}
		return v, nil
	default:
		return v, scalar(v, n)
	}
}

func (d *decoder) charge(n *yaml.Node) error {
	if d.alias == nil {
		return nil
	}
	room := cmp.Or(d.aliasRoom, maxAliasCost)
	if d.aliasCost += valueCost + len(n.Value); d.aliasCost > room {
		return jsontree.Errorf(placeOf(d.alias), "YAML aliases expand past the limit of %d MiB", room>>20)
	}
	return nil
}

func (d *decoder) members(v *jsontree.Value, n *yaml.Node, depth int) error {
	seen := make(map[string]bool, len(n.Content)/2)
	var merged []*jsontree.Value
	for i := 0; i < len(n.Content); i += 2 {
		key := n.Content[i]
		if key.Kind != yaml.ScalarNode {
			return jsontree.Errorf(placeOf(key), "a key must be plain text")
		}
		if err := d.charge(key); err != nil {
			return err
		}
		value, err := d.value(n.Content[i+1], depth+1)
		switch {
		case err != nil:
			return err
		case key.ShortTag() == "!!merge" && value.Kind == jsontree.Array:
			merged = append(merged, value.Items...)
		case key.ShortTag() == "!!merge":
			merged = append(merged, value)
		case seen[key.Value]:
			return jsontree.Duplicate(placeOf(key), key.Value)
		default:
			seen[key.Value] = true
			if d.atKeys {
				value.Place = placeOf(key)
			}
			v.Members = append(v.Members, jsontree.Member{Key: key.Value, Value: value})
		}
	}
	for _, from := range merged {
		if from.Kind != jsontree.Object {
			return jsontree.Errorf(from.Place, "only a mapping can be merged with <<")
		}
		for _, m := range from.Members {
			if !seen[m.Key] {
				seen[m.Key] = true
				v.Members = append(v.Members, m)
			}
		}
	}
	return nil
}

var jsonNumber = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?$`)

func scalar(v *jsontree.Value, n *yaml.Node) error {
	switch tag := n.ShortTag(); {
	case tag == "!!null":
		v.Kind, v.Text = jsontree.Null, "null"
	case tag == "!!bool":
		v.Kind, v.Text = jsontree.Bool, strconv.FormatBool(strings.EqualFold(n.Value, "true"))
	case tag != "!!int" && tag != "!!float":
		v.Kind, v.Text = jsontree.String, n.Value
	case jsonNumber.MatchString(n.Value):
		v.Kind, v.Text = jsontree.Number, n.Value
		return jsontree.CheckNumber(v)
	default:
		var f float64
		if err := n.Decode(&f); err != nil || math.IsInf(f, 0) || math.IsNaN(f) {
			return jsontree.Errorf(v.Place, "%s is not a number that JSON can hold", n.Value)
		}
		v.Kind, v.Text = jsontree.Number, strconv.FormatFloat(f, 'f', -1, 64)
	}
	return nil
}
