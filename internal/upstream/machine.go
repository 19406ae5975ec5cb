package upstream

import (
	"path/filepath"
	"runtime"

	"golang.org/x/sys/cpu"
)

// machine is what decides which build of a program runs.
type machine struct {
	os, arch   string
	avx2, musl bool
}

func thisMachine() machine {
	musl, _ := filepath.Glob("/lib/ld-musl-*")
	glibc, _ := filepath.Glob("/lib*/ld-linux-*")
	return machine{os: runtime.GOOS, arch: runtime.GOARCH, avx2: cpu.X86.HasAVX2, musl: len(musl) > 0 && len(glibc) == 0}
}
