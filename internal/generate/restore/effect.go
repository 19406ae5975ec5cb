package restore

import (
	"github.com/ocsnap/ocsnap/internal/document/treediff"
	"github.com/ocsnap/ocsnap/receipt"
)

// EffectOf lists every place where two documents differ. It judges nothing,
// so a receipt that holds it stays reproducible whatever rules judge changes.
func EffectOf(before, after []byte) (*receipt.Effect, error) {
	differences, err := treediff.AsWritten(before, after)
	if err != nil {
		return nil, err
	}
	effect := &receipt.Effect{Added: []string{}, Removed: []string{}, Changed: []string{}}
	for _, d := range differences {
		switch {
		case d.Old == nil:
			effect.Added = append(effect.Added, d.Pointer())
		case d.New == nil:
			effect.Removed = append(effect.Removed, d.Pointer())
		default:
			effect.Changed = append(effect.Changed, d.Pointer())
		}
	}
	return effect, nil
}
