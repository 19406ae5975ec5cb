package seal

import (
	"bytes"
	"os"
	"strconv"
	"strings"
)

// strays needs no memory on Linux: the supervisor is a subreaper, so every
// orphan below it becomes its child.
type strays struct{}

func watchStrays() *strays { return &strays{} }

// list returns this process's children.
func (*strays) list() []int {
	self := strconv.Itoa(os.Getpid())
	if link, _ := os.Readlink("/proc/self"); link != self {
		return nil // this /proc counts in another namespace's ids
	}
	entries, _ := os.ReadDir("/proc")
	var children []int
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil && statField(statOf(pid), fieldParent) == self {
			children = append(children, pid)
		}
	}
	return children
}

// Fields of /proc/PID/stat, numbered as in proc(5).
const (
	fieldState  = 3
	fieldParent = 4
)

// statOf returns the fields after the name, which may itself contain anything.
func statOf(pid int) []string {
	data, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat") //nolint:forbidigo // one line from the kernel
	return strings.Fields(string(data[bytes.LastIndexByte(data, ')')+1:]))
}

func statField(stat []string, field int) string {
	if field-fieldState >= len(stat) {
		return ""
	}
	return stat[field-fieldState]
}
