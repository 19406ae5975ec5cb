package invariant_test

import (
	"strings"
	"testing"
)

func TestALostInfinityExcusesNoOtherDifference(t *testing.T) {
	const story = `> POST /api/session {"title":"one","location":{"directory":"/own/a"}}
< 200 {"data":{"id":"ses_a","title":"one","projectID":"p","location":{"directory":"/own/a"}}}
! session.created {"sessionID":"ses_a","title":"one","projectID":"p","slug":"s","location":{"directory":"/own/a"}} @/own/a
! form.created {"form":{"id":"frm_1","sessionID":"ses_a","title":"t","fields":[{"key":"n","maximum":null}]}} @/own/a
> GET /api/session/ses_a/form/frm_1
< 200 {"data":{"id":"frm_1","sessionID":"ses_a","title":"t","fields":[{"key":"KEY","maximum":"Infinity"}]}}
`
	for key, want := range map[string]string{"n": "has a number that is not finite", "other": "differs from the event form.created"} {
		if found := judge(t, launched, strings.Replace(story, "KEY", key, 1)); !strings.Contains(found, want) {
			t.Errorf("got %q, want %q", found, want)
		}
	}
}
