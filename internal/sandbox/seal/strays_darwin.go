package seal

import (
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

const (
	strayInterval = 100 * time.Millisecond
	stateZombie   = 5
)

// strays remembers descendants, because macOS hands an orphan to launchd and
// nothing then tells where it came from. One whose parent lives for less than
// the interval can be missed.
type strays struct {
	mu sync.Mutex
	// started tells a descendant from a later process with the same id.
	started map[int]unix.Timeval
}

func watchStrays() *strays {
	s := &strays{}
	go func() {
		for range time.Tick(strayInterval) {
			s.list()
		}
	}()
	return s
}

// list returns the living descendants of this process.
func (s *strays) list() []int {
	s.mu.Lock()
	defer s.mu.Unlock()
	table, err := unix.SysctlKinfoProcSlice("kern.proc.uid", os.Getuid())
	if err != nil {
		return nil
	}
	living := map[int]unix.Timeval{}
	for grew := true; grew; {
		grew = false
		for _, p := range table {
			pid, parent := int(p.Proc.P_pid), int(p.Eproc.Ppid)
			if _, seen := living[pid]; seen || p.Proc.P_stat == stateZombie {
				continue
			}
			start, known := s.started[pid]
			_, descends := living[parent]
			if descends || parent == os.Getpid() || known && start == p.Proc.P_starttime {
				living[pid], grew = p.Proc.P_starttime, true
			}
		}
	}
	s.started = living
	return slices.Collect(maps.Keys(living))
}
