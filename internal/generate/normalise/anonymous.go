package normalise

import (
	"crypto/sha256"
	"fmt"
	"regexp"

	"github.com/ocsnap/ocsnap/internal/document/jsontree"
)

var (
	countedName = regexp.MustCompile(`^((?:Union|Objects|Arrays)_)\d*$`)
	encodedName = regexp.MustCompile(`^(.+Encoded)_\d+$`)
)

// nameAnonymous renames each anonymous component to its family and a hash of
// its shape, so that adding a schema upstream does not renumber the others.
func nameAnonymous(root *jsontree.Value, encoded bool) error {
	bodies := bodiesOf(root)
	s := shapes{bodies: bodies, families: families(bodies, encoded), known: map[string]*jsontree.Value{}}
	schemas := schemasOf(root)
	names := map[string]string{}
	taken := map[string]string{}
	var kept []jsontree.Member
	for _, m := range schemas.Members {
		family, anonymous := s.families[m.Key]
		if !anonymous {
			kept = append(kept, m)
			continue
		}
		shape, err := s.of(m.Key)
		if err != nil {
			return err
		}
		text := shape.Append(nil)
		name := fmt.Sprintf("%s%.6x", family, sha256.Sum256(text))
		names[m.Key] = name
		switch other, seen := taken[name]; {
		case seen && other == string(text):
		case seen || bodies[name] != nil:
			return fmt.Errorf("%s and another component would both be named %s", m.Key, name)
		default:
			taken[name] = string(text)
			kept = append(kept, jsontree.Member{Key: name, Value: m.Value})
		}
	}
	schemas.Members = kept
	rewriteReferences(root, names)
	return nil
}

// families maps each anonymous component to the start of its new name.
func families(bodies map[string]*jsontree.Value, encoded bool) map[string]string {
	found := map[string]string{}
	for name := range bodies {
		if match := countedName.FindStringSubmatch(name); match != nil && bodies[match[1]] != nil {
			found[name] = match[1]
		}
		if match := encodedName.FindStringSubmatch(name); match != nil && encoded {
			found[name] = match[1] + "_"
			if bodies[match[1]] != nil {
				found[match[1]] = match[1] + "_"
			}
		}
	}
	return found
}

// A shape is a body with sorted members and its anonymous references inlined.
type shapes struct {
	bodies   map[string]*jsontree.Value
	families map[string]string
	known    map[string]*jsontree.Value // nil while under way
}

func (s shapes) of(name string) (*jsontree.Value, error) {
	if shape, started := s.known[name]; started {
		if shape == nil {
			return nil, fmt.Errorf("the anonymous component %s is recursive, so it has no shape to be named by", name)
		}
		return shape, nil
	}
	s.known[name] = nil
	shape := sorted(s.bodies[name])
	var references []*jsontree.Value
	shape.Walk(func(v *jsontree.Value) {
		if target, ok := referent(v); ok && s.families[target] != "" {
			references = append(references, v)
		}
	})
	for _, reference := range references {
		target, _ := referent(reference)
		inner, err := s.of(target)
		if err != nil {
			return nil, err
		}
		*reference = *inner
	}
	s.known[name] = shape
	return shape, nil
}
