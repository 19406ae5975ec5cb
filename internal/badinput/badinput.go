// Package badinput marks the errors that the caller can fix by changing a
// flag or a file. Any other error means that ocsnap could not decide.
package badinput

import (
	"errors"
	"fmt"
)

type marked struct{ error }

func (m marked) Unwrap() error { return m.error }

// Errorf is fmt.Errorf for bad input.
func Errorf(format string, args ...any) error {
	return marked{fmt.Errorf(format, args...)}
}

// Mark returns err as bad input. It returns nil for nil.
func Mark(err error) error {
	if err == nil {
		return nil
	}
	return marked{err}
}

// Is reports whether err, or an error it wraps, is bad input.
func Is(err error) bool {
	var m marked
	return errors.As(err, &m)
}
