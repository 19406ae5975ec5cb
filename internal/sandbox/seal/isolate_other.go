//go:build unix && !linux

package seal

import (
	"os"
	"syscall"
)

// view is unused, since no seal is confined here.
const view = ""

func isolatedPlans(string, []string) []plan { return nil }

func ownProgram() (string, error) { return os.Executable() }

func supervisorAttributes(plan) *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

func isolate(plan, string) error { return nil }

func spawn(argv []string, attributes *syscall.ProcAttr) (int, error) {
	return syscall.ForkExec(argv[0], argv, attributes)
}
