package seal

import (
	"context"
	"fmt"
)

// A Tether runs the user's own programs with the user's network and files. All
// that it takes from a seal is the supervisor: they and their descendants end
// when it closes, or when this program is killed.
type Tether struct{ bare *Seal }

// OpenTether makes a tether. The context bounds the opening, not the tether's life.
func OpenTether(ctx context.Context) (*Tether, error) {
	temp, err := tempFolder()
	if err != nil {
		return nil, fmt.Errorf("start a supervisor: %w; set TMPDIR to a folder that you can write to", err)
	}
	bare, err := open(ctx, temp, false, nil)
	if err != nil {
		return nil, fmt.Errorf("start a supervisor in %s: %w", temp, err)
	}
	return &Tether{bare}, nil
}

// Start starts a process. The command must name its Dir and Env.
func (t *Tether) Start(c Command) (*Process, error) { return t.bare.Start(c) }

// Close kills every process that is left.
func (t *Tether) Close() error { return t.bare.Close() }
