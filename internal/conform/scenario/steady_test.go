package scenario

import (
	"testing"
	"time"
)

func TestSteadyReplacesConsistentlyAndLeavesData(t *testing.T) {
	steady := NewSteady(time.UnixMilli(1798603030000))
	for _, pair := range [][2]string{
		{`/api/session/ses_d3ae7bebeffe8UKF0P3GfBaE8o`, `/api/session/ses_00000000000000000000000001`},
		{`msg_2c5184eec0012m7m4vD408QV88 ses_d3ae7bebeffe8UKF0P3GfBaE8o`, `msg_00000000000000000000000002 ses_00000000000000000000000001`},
		{`file:///var/T/ocsnap-seal-42/location-2274734040/a`, `file:///tmp/scenario/location-1/a`},
		{`%2Ftmp%2Focsnap-seal-42%2Flocation-2274734040`, `%2Ftmp%2Fscenario%2Flocation-1`},
		{`{"at":1798603030870,"expiresAt":1798603090000,"released":1787788800000}`, `{"at":1767225600000,"expiresAt":1767226200000,"released":1787788800000}`},
		{`2026-12-30T03:55:05.960Z 2020-01-01T00:00:00Z`, `2026-01-01T00:00:00.000Z 2020-01-01T00:00:00Z`},
		{`{"pid":91,"url":"http://127.0.0.1:41807","slug":"misty-nebula"}`, `{"pid":1001,"url":"http://127.0.0.1:4101","slug":"slug-1"}`},
		{`"GFI3V62U6TTYCK23Q266D4ZARH"`, `"MARK1"`},
		{`claude-sonnet-20241022 localhost:3000`, `claude-sonnet-20241022 localhost:3000`},
	} {
		if got := steady.Text(pair[0]); got != pair[1] {
			t.Errorf("got %s, want %s", got, pair[1])
		}
	}
}
