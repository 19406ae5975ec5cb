package traffic

import (
	"context"
	"errors"
	"sync"
)

// A feed forgets its oldest items beyond these.
const (
	feedBytes = 32 << 20
	feedItems = 50_000
)

// ErrForgotten is the error for a reader that fell behind by more than a feed holds.
var ErrForgotten = errors.New("more arrived than can be held")

// Feed is what has arrived on a connection, numbered from 0. One goroutine
// appends; any number of readers keep their own positions.
type Feed[T any] struct {
	mu      sync.Mutex
	first   int // the position of items[0]
	items   []T
	sizes   []int
	bytes   int
	end     error
	changed chan struct{} // nil while nobody waits
}

func (f *Feed[T]) add(item T, size int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.items, f.sizes, f.bytes = append(f.items, item), append(f.sizes, size), f.bytes+size
	for f.bytes > feedBytes || len(f.items) > feedItems {
		var none T
		f.items[0] = none
		f.bytes -= f.sizes[0]
		f.items, f.sizes, f.first = f.items[1:], f.sizes[1:], f.first+1
	}
	f.wake()
}

func (f *Feed[T]) finish(end error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.end = end
	f.wake()
}

func (f *Feed[T]) wake() {
	if f.changed != nil {
		close(f.changed)
		f.changed = nil
	}
}

// Len returns the position of the next item to arrive.
func (f *Feed[T]) Len() int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.first + len(f.items)
}

// End returns why the connection ended, or nil while it is open.
func (f *Feed[T]) End() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.end
}

// At waits for the item at a position. Where there is none it returns why the
// connection ended, ErrForgotten, or the cause of ctx.
func (f *Feed[T]) At(ctx context.Context, position int) (T, error) {
	for {
		item, changed, err := f.peek(position)
		if changed == nil {
			return item, err
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return item, context.Cause(ctx)
		}
	}
}

func (f *Feed[T]) peek(position int) (item T, changed <-chan struct{}, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	switch i := position - f.first; {
	case i < 0:
		return item, nil, ErrForgotten
	case i < len(f.items):
		return f.items[i], nil, nil
	case f.end != nil:
		return item, nil, f.end
	}
	if f.changed == nil {
		f.changed = make(chan struct{})
	}
	return item, f.changed, nil
}
