// Package reread holds the cases that read something, change it, and read it again
// at the same URL, where the story of no other family does. A server that keeps
// an answer for too long keeps every schema.
package reread

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
)

// Cases returns the family.
func Cases() []runner.Case { return slices.Concat(folderCases, sessionCases, processCases) }

func body(text string) runner.Option { return runner.JSON(json.RawMessage(text)) }

// A view is a read at one URL. Its answer has the text before until the change,
// and the text after from then on. Either may be "".
type view struct {
	op            string
	url           runner.Option
	before, after string
}

// shows reports whether the answer has one text, and not the other.
func (v view) shows(t *runner.T, has, lacks string) bool {
	var opts []runner.Option
	if v.url != nil {
		opts = append(opts, v.url)
	}
	res := t.Try(v.op, opts...)
	answer := string(res.Body)
	return res.Status == http.StatusOK && strings.Contains(answer, has) && (lacks == "" || !strings.Contains(answer, lacks))
}

// atOnce checks views around a change that is complete when it returns.
func atOnce(t *runner.T, what string, change func(), views ...view) {
	for _, v := range views {
		t.About(v.op).True(v.shows(t, v.before, v.after), "%s: does not show what there is before %s", v.op, what)
	}
	change()
	for _, v := range views {
		t.About(v.op).True(v.shows(t, v.after, v.before), "%s: does not show %s", v.op, what)
	}
}

// inTime is atOnce where the server learns of things in the background.
func inTime(t *runner.T, what string, change func(), views ...view) {
	for _, v := range views {
		t.About(v.op).Eventually(v.op+" shows what there is before "+what, func() bool { return v.shows(t, v.before, v.after) })
	}
	change()
	for _, v := range views {
		t.About(v.op).Eventually(v.op+" shows "+what, func() bool { return v.shows(t, v.after, v.before) })
	}
}
