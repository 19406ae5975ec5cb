// Package sealtest looks at seals from outside, for tests that prove that
// nothing is left of them. It reads /proc, so it works on Linux only.
package sealtest

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// patience is for an event that nobody can be notified of.
const patience = time.Minute

// Temp is a folder to use as TMPDIR. Its name is in the environment of every
// process of a seal made there, which is how they are recognised.
type Temp string

// NewTemp returns a new Temp that any user may write to.
func NewTemp(t testing.TB) Temp {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("reads /proc")
	}
	// t.TempDir's own parent is closed to other users.
	dir, err := os.MkdirTemp("", "sealtest-*-end")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	if err := os.Chmod(dir, 0o777); err != nil {
		t.Fatal(err)
	}
	return Temp(dir)
}

// Process is a living process, by its id outside any seal.
type Process struct {
	PID     int
	Command string
}

// Processes lists the others whose environment or command line names the folder.
func (temp Temp) Processes() []Process {
	var found []Process
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil || pid == os.Getpid() {
			continue
		}
		environ, _ := os.ReadFile(filepath.Join("/proc", entry.Name(), "environ"))
		command, _ := os.ReadFile(filepath.Join("/proc", entry.Name(), "cmdline"))
		if bytes.Contains(append(environ, command...), []byte(filepath.Base(string(temp)))) {
			found = append(found, Process{pid, strings.TrimSpace(strings.ReplaceAll(string(command), "\x00", " "))})
		}
	}
	return found
}

// Running reports whether some process has this text in its command line.
func (temp Temp) Running(text string) bool {
	return slices.ContainsFunc(temp.Processes(), func(p Process) bool { return strings.Contains(p.Command, text) })
}

// Leftovers lists the processes, and the files in the folder.
func (temp Temp) Leftovers() []string {
	var left []string
	for _, p := range temp.Processes() {
		left = append(left, "process "+p.Command)
	}
	entries, _ := os.ReadDir(string(temp))
	for _, entry := range entries {
		left = append(left, "file "+entry.Name())
	}
	return left
}

// Eventually reports whether the condition became true within a minute.
func Eventually(condition func() bool) bool {
	for deadline := time.Now().Add(patience); !condition(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}
