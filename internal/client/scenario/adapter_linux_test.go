package scenario

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/ocsnap/ocsnap/internal/client"
	"github.com/ocsnap/ocsnap/internal/project/checks"
)

func shell(t *testing.T, script string, timeout time.Duration, ids ...string) Options {
	return Options{Adapter: client.Command{Args: []string{"sh", "-c", script}, Dir: t.TempDir()}, Timeout: timeout, Select: only(ids...)}
}

func TestAFaultyAdapterGetsAnError(t *testing.T) {
	for script, want := range map[string]string{
		`echo oops >&2; exit 7`:           "7 before its last line",
		`sleep 600 & exit 0`:              "before its last line",
		`echo starting; sleep 600`:        `printed "starting": it is not JSON`,
		`cat`:                             `unknown field "protocol"`,
		`echo '{}'`:                       "a line has one of",
		`echo '{"end":true,"result":1}'`:  "a line has one of",
		`echo '{"result":1}'`:             "printed a result for a stream",
		`yes '{"event":{"type":"x"}}'`:    "printed more than",
		`yes ''`:                          "printed more than",
		`head -c 40000000 /dev/zero; cat`: "printed more than",
	} {
		t.Run(script, func(t *testing.T) {
			t.Parallel()
			score, err := Run(t.Context(), shell(t, script, time.Minute, "stream/plain"))
			if err != nil {
				t.Fatal(err)
			}
			e := score.Scenarios[0]
			if score.Outcome != checks.Error || e.Outcome != Error || !strings.Contains(e.Observed, want) {
				t.Errorf("%s: %s\nwant an error with: %s", e.Outcome, e.Observed, want)
			}
			if strings.Contains(script, "oops") && e.Log != "oops" {
				t.Errorf("the log is %q", e.Log)
			}
		})
	}
}

func TestLinesMayHaveAMarkAndCRLF(t *testing.T) {
	score, err := Run(t.Context(), shell(t, `printf '\357\273\277\r\n{"unsupported":"no"}\r\n'`, time.Minute, "stream/plain"))
	if err != nil || score.Count(Unsupported) != 1 {
		t.Errorf("%+v, %v", score, err)
	}
}

func TestAnAdapterThatHangsIsGivenUp(t *testing.T) {
	score, err := Run(t.Context(), shell(t, `trap '' TERM; sleep 600`, 50*time.Millisecond, "stream/plain", "stream/live", "stream/cr", "stream/crlf"))
	if err != nil {
		t.Fatal(err)
	}
	if score.Count(Error) != 4 || !strings.Contains(score.Scenarios[2].Observed, "hung: no request") || !strings.Contains(score.Scenarios[3].Observed, "not played") {
		t.Errorf("%+v", score.Scenarios)
	}
}

func TestNothingOfAnAdapterIsLeft(t *testing.T) {
	score, err := Run(t.Context(), shell(t, `setsid sleep 600 & echo $! >&2; echo junk; wait`, time.Minute, "stream/plain"))
	if err != nil {
		t.Fatal(err)
	}
	pid, err := strconv.Atoi(score.Scenarios[0].Log)
	if err != nil || !errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) {
		t.Errorf("process %q is left (%v)", score.Scenarios[0].Log, err)
	}
}

func TestAnInterruptGivesNoScore(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	o := Options{Timeout: time.Minute}
	score, err := run(ctx, o, func(ctx context.Context) (*adapter, error) {
		defer cancel()
		return inProcess("")(ctx)
	})
	if score != nil || !errors.Is(err, context.Canceled) {
		t.Errorf("%+v, %v", score, err)
	}
}
