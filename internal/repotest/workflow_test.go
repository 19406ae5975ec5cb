package repotest

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/ocsnap/ocsnap/internal/testrig/testenv"
)

func TestNoJobRunsOcsnapWithAWriteTokenOrAccepts(t *testing.T) {
	paths, _ := filepath.Glob(root + "/.github/workflows/*.yml")
	if len(paths) == 0 {
		t.Fatal("no workflows")
	}
	for _, path := range paths {
		var workflow struct {
			Permissions map[string]string
			Jobs        map[string]struct {
				Permissions map[string]string
				Steps       []struct{ Uses, Run string }
			}
		}
		if err := yaml.Unmarshal([]byte(read(t, ".github/workflows/"+filepath.Base(path))), &workflow); err != nil {
			t.Fatal(err)
		}
		if workflow.Permissions == nil {
			t.Errorf("%s takes the default permissions, which may write", path)
		}
		for name, job := range workflow.Jobs {
			writes := false
			for _, permissions := range []map[string]string{workflow.Permissions, job.Permissions} {
				for _, level := range permissions {
					writes = writes || level == "write"
				}
			}
			for _, step := range job.Steps {
				runsUpstream := step.Uses == "./" || regexp.MustCompile(`ocsnap |\.ci/run`).MatchString(step.Run)
				if writes && runsUpstream || strings.Contains(step.Run, "ocsnap apply") {
					t.Errorf("%s: job %s has the step %+v", path, name, step)
				}
			}
		}
	}
}

// The stand-in for sysctl answers as Ubuntu 24.04 does.
func TestTheActionLiftsUbuntusRestrictionOnlyWhereItMay(t *testing.T) {
	bash := testenv.Program(t, "bash")
	script, _ := filepath.Abs(root + "/.github/full-seal.sh")
	const lifted = "sysctl -w kernel.apparmor_restrict_unprivileged_userns=0\n"
	for given, want := range map[[2]string]string{
		{"auto", "github-hosted"}:  lifted,
		{"auto", "self-hosted"}:    "",
		{"false", "github-hosted"}: "",
		{"true", "self-hosted"}:    "OCSNAP_SEAL=namespace\n" + lifted,
	} {
		dir := t.TempDir()
		write(t, filepath.Join(dir, "sysctl"), "#!/bin/sh\necho 1\n")
		write(t, filepath.Join(dir, "sudo"), "#!/bin/sh\necho \"$@\" >> done\n")
		succeed(t, dir, []string{"PATH=" + dir, "RUNNER_ENVIRONMENT=" + given[1], "GITHUB_ENV=done"}, bash, script, given[0])
		if got, _ := os.ReadFile(filepath.Join(dir, "done")); string(got) != want {
			t.Errorf("%s: %q", given, got)
		}
	}
	if out, code := command(t, t.TempDir(), nil, bash, script, "yes"); code != 2 {
		t.Errorf("an unknown value: exit %d, %s", code, out)
	}
}

// The stand-in for gh lists a pull request once one was created.
const fakeGH = `#!/bin/sh
case $2 in
  list) if [ -e ../calls ]; then echo 7; fi ;;
  *) echo "$@" >> ../calls ;;
esac
`

func TestTheRefreshKeepsToOnePullRequest(t *testing.T) {
	bash, dir := testenv.Program(t, "bash"), t.TempDir()
	script, _ := filepath.Abs(root + "/.github/pull-request.sh")
	env := []string{"PATH=" + dir + string(os.PathListSeparator) + os.Getenv("PATH"), "GIT_CONFIG_GLOBAL=" + os.DevNull}
	git := func(args ...string) string {
		return succeed(t, dir, env, append([]string{"git", "-c", "user.name=A", "-c", "user.email=a@example.com"}, args...)...)
	}
	write(t, filepath.Join(dir, "gh"), fakeGH)
	git("init", "--quiet", "--bare", "origin")
	// Each day's job starts from a checkout of its own.
	propose := func(day, title string) {
		git("clone", "--quiet", "origin", day)
		if err := os.Mkdir(filepath.Join(dir, day, "spec"), 0o755); err != nil {
			t.Fatal(err)
		}
		write(t, filepath.Join(dir, "title.txt"), title+"\n")
		write(t, filepath.Join(dir, "verdict.json"), day)
		succeed(t, filepath.Join(dir, day), env, bash, script, "..")
	}
	propose("monday", "First $(false)")
	propose("tuesday", "Second")
	if log := git("-C", "origin", "log", "--format=", "--name-only", "ocsnap/refresh"); log != "spec/verdict.json\n" {
		t.Errorf("the branch is not one commit of the verdict:\n%s", log)
	}
	git("-C", "tuesday", "commit", "--quiet", "--allow-empty", "--message", "Accept")
	git("-C", "tuesday", "push", "--quiet", "origin", "HEAD:ocsnap/refresh")
	propose("wednesday", "Third")

	calls, _ := os.ReadFile(filepath.Join(dir, "calls"))
	want := "pr create --head ocsnap/refresh --title First $(false) --body-file ../body.md\npr edit 7 --title Second --body-file ../body.md\n"
	if verdict := git("-C", "origin", "show", "ocsnap/refresh:spec/verdict.json"); string(calls) != want || verdict != "tuesday" {
		t.Errorf("the branch has %s's verdict, and gh was called with:\n%s", verdict, calls)
	}
}
