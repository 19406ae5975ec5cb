package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
)

// GitHub refuses a pull request body over 65,536 characters and a step summary
// over 1 MiB. These leave room for what a workflow adds.
const (
	pullRequestLimit = 60_000
	stepSummaryLimit = 900_000
)

// An mdSection is part of a markdown page. Items can be left out to make the
// page fit; the rest is always written.
type mdSection struct {
	head string
	// fold, if set, is the title under which the items are folded.
	fold string
	// minor sections get only the room that the others leave.
	minor bool
	// tableHead stands before the items.
	tableHead string
	items     []string
}

// omissionRoom is enough for the line that counts what was left out.
const omissionRoom = 120

func (s mdSection) itemBytes() int {
	n := 0
	for _, item := range s.items {
		n += len(item)
	}
	return n
}

// render writes the items that fit in room, and says how many did not.
func (s mdSection) render(room int) string {
	var body strings.Builder
	body.WriteString(s.tableHead)
	omitted := 0
	for _, item := range s.items {
		if len(item) > room {
			omitted++
			continue
		}
		room -= len(item)
		body.WriteString(item)
	}
	if omitted > 0 {
		fmt.Fprintf(&body, "\n**%d more did not fit.** `--format html` shows everything.\n", omitted)
	}
	if s.fold != "" {
		return s.head + mdFold(s.fold, body.String()) + "\n"
	}
	return s.head + body.String() + "\n"
}

// writeFitted writes sections in at most limit bytes. Each gets an equal share,
// and what a short one leaves goes to the longer ones.
func writeFitted(w io.Writer, limit int, sections []mdSection) error {
	var major, minor []int
	for i, s := range sections {
		limit -= len(s.render(0)) + omissionRoom
		if s.minor {
			minor = append(minor, i)
		} else {
			major = append(major, i)
		}
	}
	rendered := make([]string, len(sections))
	for _, rank := range [][]int{major, minor} {
		slices.SortStableFunc(rank, func(a, b int) int { return cmp.Compare(sections[a].itemBytes(), sections[b].itemBytes()) })
		for done, i := range rank {
			room := min(sections[i].itemBytes(), max(limit, 0)/(len(rank)-done))
			rendered[i], limit = sections[i].render(room), limit-room
		}
	}
	_, err := io.WriteString(w, strings.TrimRight(strings.Join(rendered, ""), "\n")+"\n")
	return err
}

// clip shortens foreign text that would crowd out the rest of a page.
func clip(s string, most int) string {
	if len(s) <= most {
		return s
	}
	return strings.ToValidUTF8(s[:most], "") + " [cut]"
}
