package snapshot

import (
	"strconv"

	"github.com/ocsnap/ocsnap/internal/document/jsontree"
	"github.com/ocsnap/ocsnap/receipt"
)

// effectOf lists every place where two documents differ. It judges nothing,
// so a receipt that holds it stays reproducible whatever rules judge changes.
func effectOf(before, after []byte) (*receipt.Effect, error) {
	old, err := jsontree.Parse(before)
	if err != nil {
		return nil, err
	}
	new, err := jsontree.Parse(after)
	if err != nil {
		return nil, err
	}
	effect := &receipt.Effect{Added: []string{}, Removed: []string{}, Changed: []string{}}
	recordEffect(effect, "", old, new)
	return effect, nil
}

func recordEffect(effect *receipt.Effect, pointer string, old, new *jsontree.Value) {
	switch {
	case old == nil:
		effect.Added = append(effect.Added, pointer)
	case new == nil:
		effect.Removed = append(effect.Removed, pointer)
	case old.Kind != new.Kind || old.Text != new.Text || len(old.Items) != len(new.Items):
		effect.Changed = append(effect.Changed, pointer)
	default:
		for i := range old.Items {
			recordEffect(effect, pointer+"/"+strconv.Itoa(i), old.Items[i], new.Items[i])
		}
		for _, m := range old.Members {
			recordEffect(effect, pointer+"/"+jsontree.Escape(m.Key), m.Value, new.Get(m.Key))
		}
		for _, m := range new.Members {
			if old.Get(m.Key) == nil {
				recordEffect(effect, pointer+"/"+jsontree.Escape(m.Key), nil, m.Value)
			}
		}
	}
}
