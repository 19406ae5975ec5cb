package main

import (
	"cmp"
	"runtime/debug"
	"strings"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"
)

// version is set by the release build.
var version string

func toolVersion() string {
	info, _ := debug.ReadBuildInfo()
	return cmp.Or(version, versionOf(cmp.Or(info, &debug.BuildInfo{})))
}

// versionOf names a build by its commit, unless it is exactly a tagged release.
// Go records neither under `go run` or -buildvcs=false.
func versionOf(info *debug.BuildInfo) string {
	var commit, modified string
	for _, setting := range info.Settings {
		switch {
		case setting.Key == "vcs.revision":
			commit = setting.Value
		case setting.Key == "vcs.modified" && setting.Value == "true":
			modified = ", with uncommitted changes"
		}
	}
	tag := strings.Trim(info.Main.Version, "()")
	if commit == "" || semver.IsValid(tag) && !module.IsPseudoVersion(tag) && modified == "" {
		return cmp.Or(tag, "devel")
	}
	return "commit " + commit + modified
}
