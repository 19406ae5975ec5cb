package invariant_test

import (
	"strings"
	"testing"
)

const made = `> POST /api/session {"title":"one","location":{"directory":"/own/a"}}
< 200 {"data":{"id":"ses_a","title":"one","projectID":"p","location":{"directory":"/own/a"}}}
! session.created {"sessionID":"ses_a","title":"one","projectID":"p","slug":"s","location":{"directory":"/own/a"}} @/own/a
`

func TestALostInfinityExcusesNoOtherDifference(t *testing.T) {
	const story = made + `! form.created {"form":{"id":"frm_1","sessionID":"ses_a","title":"t","fields":[{"key":"n","maximum":null}]}} @/own/a
> GET /api/session/ses_a/form/frm_1
< 200 {"data":{"id":"frm_1","sessionID":"ses_a","title":"t","fields":[{"key":"KEY","maximum":"Infinity"}]}}
`
	for key, want := range map[string]string{"n": "has a number that is not finite", "other": "differs from the event form.created"} {
		if found := judge(t, launched, strings.Replace(story, "KEY", key, 1)); !strings.Contains(found, want) {
			t.Errorf("got %q, want %q", found, want)
		}
	}
}

func TestAnInterruptBeforeTheStartExcusesNoOtherEnd(t *testing.T) {
	const waiting = `! session.inbox.enqueued {"sessionID":"ses_a","inboxID":"msg_u","item":{"type":"user","payload":{"text":"a"},"delivery":"steer"}} @/own/a` + "\n"
	for before, want := range map[string]string{waiting: "took no input and was never announced", "": "has no session.execution.started before it"} {
		if found := judge(t, launched, made+before+`! session.execution.interrupted {"sessionID":"ses_a","reason":"user"}`); !strings.Contains(found, want) {
			t.Errorf("got %q, want %q", found, want)
		}
	}
}

func TestCreatingUnderTheIDOfAForkNeedsNoEvent(t *testing.T) {
	const again = `! session.forked {"sessionID":"ses_f","parentID":"ses_a"} @/own/a
> POST /api/session {"id":"ses_f"}
< 200 {"data":{"id":"ses_f"}}
`
	if found := judge(t, launched, made+again); strings.Contains(found, "not announced") {
		t.Error(found)
	}
}
