package progress

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestLongStepSaysItIsAlive(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		done := Step(To(t.Context(), &out), "downloading %s", "x")
		time.Sleep(reminder + time.Second)
		done()
		time.Sleep(2 * reminder)
		if got, want := out.String(), "downloading x\ndownloading x (15s so far)\n"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
