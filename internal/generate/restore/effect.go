package restore

import (
	"strconv"

	"github.com/ocsnap/ocsnap/internal/document/jsontree"
	"github.com/ocsnap/ocsnap/receipt"
)

// EffectOf lists every place where two documents differ. It judges nothing,
// so a receipt that holds it stays reproducible whatever rules judge changes.
func EffectOf(before, after []byte) (*receipt.Effect, error) {
	old, err := jsontree.Parse(before)
	if err != nil {
		return nil, err
	}
	new, err := jsontree.Parse(after)
	if err != nil {
		return nil, err
	}
	effect := &receipt.Effect{Added: []string{}, Removed: []string{}, Changed: []string{}}
	for _, d := range differences("", old, new) {
		switch {
		case d.old == nil:
			effect.Added = append(effect.Added, d.pointer)
		case d.new == nil:
			effect.Removed = append(effect.Removed, d.pointer)
		default:
			effect.Changed = append(effect.Changed, d.pointer)
		}
	}
	return effect, nil
}

// A difference has nil for a side that is absent.
type difference struct {
	pointer  string
	old, new *jsontree.Value
}

// differences must keep its order, which stored receipts hold.
func differences(pointer string, old, new *jsontree.Value) (found []difference) {
	if old == nil || new == nil || old.Kind != new.Kind || old.Text != new.Text || len(old.Items) != len(new.Items) {
		return []difference{{pointer, old, new}}
	}
	for i := range old.Items {
		found = append(found, differences(pointer+"/"+strconv.Itoa(i), old.Items[i], new.Items[i])...)
	}
	for _, m := range old.Members {
		found = append(found, differences(pointer+"/"+jsontree.Escape(m.Key), m.Value, new.Get(m.Key))...)
	}
	for _, m := range new.Members {
		if old.Get(m.Key) == nil {
			found = append(found, difference{pointer + "/" + jsontree.Escape(m.Key), nil, m.Value})
		}
	}
	return found
}
