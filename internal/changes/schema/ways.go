package schema

import "github.com/ocsnap/ocsnap/internal/changes/serial"

// Way returns a way as a View holds it: one pointer for equal ways, and nil for JSON.
func (r *Reader) Way(w serial.Way) *serial.Way {
	if w.Layout == serial.JSON {
		return nil
	}
	if r.ways[w] == nil {
		r.ways[w] = new(w)
	}
	return r.ways[w]
}

func (r *Reader) memberView(v View, name string) View {
	if v.Way != nil {
		v.Way = r.Way(v.Way.Member(name))
	}
	return v
}

func (r *Reader) itemView(v View) View {
	if v.Way != nil {
		v.Way = r.Way(v.Way.Item())
	}
	return v
}
