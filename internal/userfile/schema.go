package userfile

import (
	"errors"
	"io/fs"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/tailscale/hujson"

	"github.com/ocsnap/ocsnap/schemas"
)

var (
	schemaFiles fs.FS = schemas.Files
	// A compiler compiles each schema once, on first use, and is not safe for
	// concurrent use.
	compiler  = sync.OnceValue(newCompiler)
	compiling sync.Mutex
)

type embedded struct{}

func (embedded) Load(url string) (any, error) {
	f, err := schemaFiles.Open(strings.TrimPrefix(url, schemaRoot))
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	return jsonschema.UnmarshalJSON(f)
}

const schemaRoot = "ocsnap:///"

func newCompiler() *jsonschema.Compiler {
	c := jsonschema.NewCompiler()
	c.UseLoader(embedded{})
	// A schema's \S leaves out all of Unicode's spaces, and Go's only ASCII's.
	c.UseRegexpEngine(func(pattern string) (jsonschema.Regexp, error) {
		return regexp.Compile(strings.ReplaceAll(pattern, `\S`, `[^\s\v\p{Z}]`))
	})
	return c
}

func schemaAt(url string) (*jsonschema.Schema, error) {
	compiling.Lock()
	defer compiling.Unlock()
	return compiler().Compile(url)
}

// check holds the file against its kind's schema.
func (f *File) check(k Kind) error {
	schema, err := schemaAt(schemaRoot + k.Name + ".schema.json#" + k.Part)
	if err != nil {
		return err
	}
	found := faults{file: f, shapeOnly: k.ShapeOnly, members: map[*hujson.Value]map[string]*hujson.ObjectMember{}}
	content := found.instance(&f.tree).(map[string]any)
	for _, header := range []string{"$schema", "format", "formatVersion"} {
		delete(content, header)
	}
	var failure *jsonschema.ValidationError
	if errors.As(schema.Validate(content), &failure) {
		found.gather(failure, nil)
	}
	// A key that is null was left out above, and must be a known one all the same.
	for _, null := range found.nulls {
		null.object[null.key] = nil
	}
	if found.keysOnly = true; found.nulls != nil && errors.As(schema.Validate(content), &failure) {
		found.gather(failure, nil)
	}
	return found.err()
}

type null struct {
	object map[string]any
	key    string
}

// instance returns a value as the validator takes it, and notes repeated keys,
// which it cannot see. As for encoding/json, null stands for a key left out.
func (found *faults) instance(v *hujson.Value) any {
	switch v := v.Value.(type) {
	case *hujson.Object:
		object, first := make(map[string]any, len(v.Members)), map[string]int{}
		for i := range v.Members {
			m := &v.Members[i]
			key := keyOf(*m)
			if offset, repeated := first[key]; repeated {
				found.repeated(&m.Name, offset)
				continue
			}
			if first[key] = m.Name.StartOffset; m.Value.Value.Kind() == 'n' {
				found.nulls = append(found.nulls, null{object, key})
			} else {
				object[key] = found.instance(&m.Value)
			}
		}
		return object
	case *hujson.Array:
		list := make([]any, len(v.Elements))
		for i := range v.Elements {
			list[i] = found.instance(&v.Elements[i])
		}
		return list
	}
	switch literal := v.Value.(hujson.Literal); literal.Kind() {
	case '"':
		return literal.String()
	case '0':
		// The validator would expand 1e999999999 exactly, and cannot take infinity.
		number, _ := strconv.ParseFloat(string(literal), 64)
		return max(-math.MaxFloat64, min(number, math.MaxFloat64))
	case 'n':
		return nil
	default:
		return literal.Bool()
	}
}
