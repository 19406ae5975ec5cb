package main

import (
	"runtime/debug"
	"testing"
)

func TestABuildFromACloneNamesItsCommit(t *testing.T) {
	for _, tt := range []struct{ module, commit, modified, want string }{
		{"v0.0.0-20261230025149-0123456789ab", "0123456789abcdef", "false", "commit 0123456789abcdef"},
		{"(devel)", "0123456789abcdef", "false", "commit 0123456789abcdef"},
		{"v1.2.0+dirty", "0123456789abcdef", "true", "commit 0123456789abcdef, with uncommitted changes"},
		{"v1.2.0", "0123456789abcdef", "false", "v1.2.0"},
		{"v1.2.0", "", "", "v1.2.0"},
		{"(devel)", "", "", "devel"},
	} {
		got := versionOf(&debug.BuildInfo{
			Main:     debug.Module{Version: tt.module},
			Settings: []debug.BuildSetting{{Key: "vcs.revision", Value: tt.commit}, {Key: "vcs.modified", Value: tt.modified}},
		})
		if got != tt.want {
			t.Errorf("%+v: %q", tt, got)
		}
	}
}
