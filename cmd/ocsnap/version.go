package main

import (
	"cmp"
	"runtime/debug"
)

// version is set by the release build.
var version string

func toolVersion() string {
	built := "devel"
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		built = info.Main.Version
	}
	return cmp.Or(version, built)
}
