package seal

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/ocsnap/ocsnap/internal/sandbox/seal/sealtest"
	"github.com/ocsnap/ocsnap/internal/testrig/testenv"
)

// stubborn leaves a read-only folder, and children that ignore polite signals:
// one in its group, one orphaned in a session of its own, and that one's child.
const stubborn = `
trap "" HUP INT TERM
mkdir -p locked/inner && touch locked/inner/file && chmod 0 locked/inner locked
sleep 601 &
(setsid sh -c 'setsid sleep 602 & exec sleep 603' &)
exec sleep 604`

const endingVariable = "SEAL_TEST_ENDING"

func TestMain(m *testing.M) {
	if ending := os.Getenv(endingVariable); ending != "" {
		os.Exit(own(ending))
	}
	// Under nohup an owner would inherit an ignored hangup, and never end.
	// A handler is not inherited.
	if signal.Ignored(syscall.SIGHUP) {
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	}
	os.Exit(m.Run())
}

// own plays ocsnap: it fills a seal, says so, and ends when stdin closes.
func own(ending string) int {
	ctx := context.Background()
	if ending == "handled Ctrl-C" {
		ctx, _ = signal.NotifyContext(ctx, os.Interrupt)
	}
	s, err := Open(ctx)
	if err != nil {
		panic(err)
	}
	if _, err := s.Start(Command{Path: "/bin/sh", Args: []string{"-c", stubborn}}); err != nil {
		panic(err)
	}
	fmt.Fprintln(os.Stdout, s.Kind(), s.Isolation().Processes)
	if ending == "handled Ctrl-C" {
		<-ctx.Done()
	} else {
		_, _ = os.Stdin.Read(make([]byte, 1))
	}
	switch ending {
	case "failure":
		return 3
	case "panic":
		go panic("on purpose")
		select {}
	}
	if err := s.Close(); err != nil {
		panic(err)
	}
	return 0
}

type owner struct {
	*exec.Cmd
	temp sealtest.Temp
	// release lets the owner go on to its ending.
	release func() error
	said    string
}

func startOwner(t *testing.T, kind, ending string, user *syscall.Credential) owner {
	t.Helper()
	temp := sealtest.NewTemp(t)
	cmd := exec.Command("/proc/self/exe")
	cmd.Dir = "/"
	cmd.Env = []string{"PATH=/usr/bin:/bin", "TMPDIR=" + string(temp), Variable + "=" + kind, endingVariable + "=" + ending}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Credential: user}
	stdin, _ := cmd.StdinPipe()
	stdout, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		if user != nil {
			testenv.Missing(t, "a second user who may run the test: "+err.Error())
		}
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Process.Kill() })
	said, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		t.Fatalf("the owner ended early: %v", cmd.Wait())
	}
	running := func() bool {
		count := 0
		for _, p := range temp.Processes() {
			if strings.HasPrefix(p.Command, "sleep 60") {
				count++
			}
		}
		return count == 4
	}
	if !sealtest.Eventually(running) {
		t.Fatalf("the children never ran: %v", temp.Leftovers())
	}
	return owner{cmd, temp, stdin.Close, said}
}

func TestNothingIsLeft(t *testing.T) {
	endings := map[string]syscall.Signal{
		"success": 0, "failure": 0, "panic": 0,
		"handled Ctrl-C": syscall.SIGINT, "hangup": syscall.SIGHUP, "SIGKILL to the group": syscall.SIGKILL,
	}
	users := map[string]*syscall.Credential{"this user": nil}
	if os.Getuid() == 0 {
		users["nobody"] = &syscall.Credential{Uid: 65534, Gid: 65534}
	}
	for _, kind := range []string{"auto", "proxy"} {
		for name, user := range users {
			for ending, signal := range endings {
				t.Run(kind+"/"+name+"/"+ending, func(t *testing.T) {
					o := startOwner(t, kind, ending, user)
					t.Log(o.said)
					if signal != 0 {
						_ = syscall.Kill(-o.Process.Pid, signal)
					} else {
						_ = o.release()
					}
					err := o.Wait()
					// An owner that closes its seal has waited for the cleaning.
					if closes := ending == "success" || ending == "handled Ctrl-C"; closes != (err == nil) {
						t.Errorf("the owner's end: %v", err)
					} else if !closes {
						sealtest.Eventually(func() bool { return len(o.temp.Leftovers()) == 0 })
					}
					if left := o.temp.Leftovers(); len(left) > 0 {
						t.Errorf("left: %q", left)
					}
				})
			}
		}
	}
}

func TestALaterSealRemovesTheRootWhenOwnerAndSupervisorWereKilled(t *testing.T) {
	o := startOwner(t, "auto", "killed", nil)
	if !strings.HasSuffix(o.said, "true\n") {
		t.Skip("needs a PID namespace")
	}
	for _, p := range o.temp.Processes() {
		if p.Command == supervisorName {
			_ = syscall.Kill(p.PID, syscall.SIGKILL)
		}
	}
	_ = o.Process.Kill()
	_ = o.Wait()
	if !sealtest.Eventually(func() bool { return len(o.temp.Processes()) == 0 }) {
		t.Fatalf("left: %q", o.temp.Leftovers())
	}
	t.Setenv("TMPDIR", string(o.temp))
	inUse := openSeal(t)
	locks, _ := filepath.Glob(filepath.Join(string(o.temp), "*", lockName))
	if len(locks) != 2 {
		t.Fatalf("a young root must be spared; locks: %v", locks)
	}
	for _, lock := range locks {
		age(t, lock)
	}
	if err := openSeal(t).Close(); err != nil {
		t.Fatal(err)
	}
	if roots, _ := filepath.Glob(filepath.Join(string(o.temp), "*")); len(roots) != 1 || roots[0] != inUse.Root() {
		t.Errorf("roots: %v, want only %s", roots, inUse.Root())
	}
}

// The weaker plans are what containers grant.
func TestEveryPlanCleansUp(t *testing.T) {
	temp := sealtest.NewTemp(t)
	for _, p := range isolatedPlans(string(temp), nil) {
		t.Run(fmt.Sprintf("%+v", p.Isolation), func(t *testing.T) {
			s, err := supervise(t.Context(), p)
			if err != nil {
				t.Skipf("not granted: %v", err)
			}
			if err := s.furnish(); err != nil {
				t.Fatal(err)
			}
			if _, err := s.Start(Command{Path: "/bin/sh", Args: []string{"-c", stubborn}}); err != nil {
				t.Error(err)
			}
			sealtest.Eventually(func() bool { return len(temp.Processes()) >= 5 && !temp.Running("/bin/sh") })
			if err := s.Close(); err != nil || len(temp.Leftovers()) > 0 {
				t.Errorf("Close: %v; left: %q", err, temp.Leftovers())
			}
		})
	}
}

func TestNamespaceHasOnlyItsOwnLoopback(t *testing.T) {
	s := openNamespace(t)
	if devices := shell(t, s, "tail -n +3 /proc/net/dev | cut -d: -f1"); !strings.Contains(devices, "lo") {
		t.Errorf("interfaces: %q", devices)
	}
	if routes := shell(t, s, "tail -n +2 /proc/net/route"); routes != "" {
		t.Errorf("routes: %q", routes)
	}
	if held := shell(t, s, "grep -E 'Cap(Eff|Prm|Amb)' /proc/self/status | grep -v 0000000000000000; true"); s.isolation.Mounts && held != "" {
		t.Errorf("a sealed process has capabilities: %s", held)
	}
	t.Setenv(Variable, "proxy")
	outside, err := openSeal(t).Listen(0)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = outside.Close() }()
	if conn, err := s.DialContext(t.Context(), "tcp", outside.Addr().String()); err == nil {
		_ = conn.Close()
		t.Error("the seal reached a listener on the host's loopback")
	}
}

func TestConfigAboveTheRootIsHiddenOrReported(t *testing.T) {
	above := t.TempDir()
	files := []string{"opencode.json", "AGENTS.md", ".claude/skill.md", ".opencode/plugins/p.js", ".opencode/bin/opencode", "tmp/keep"}
	for _, name := range files {
		write(t, filepath.Join(above, name), name+"\n")
	}
	t.Setenv("TMPDIR", filepath.Join(above, "tmp"))
	read := "cd '" + above + "'; cat " + strings.Join(files, " ") + " 2>/dev/null; true"

	t.Setenv(Variable, "proxy")
	if exposed := openSeal(t).ExposedAncestorConfig(); len(exposed) < 4 {
		t.Errorf("exposed: %v", exposed)
	}
	s := openNamespace(t)
	if !s.isolation.Mounts {
		t.Skip("needs a mount namespace")
	}
	if got, want := shell(t, s, read), "{}\n.opencode/bin/opencode\ntmp/keep"; got != want || s.ExposedAncestorConfig() != nil {
		t.Errorf("a sealed process read %q, want %q", got, want)
	}
	if kept, _ := os.ReadFile(filepath.Join(above, "opencode.json")); string(kept) != "opencode.json\n" {
		t.Errorf("outside, the file now reads %q", kept)
	}
}

func openNamespace(t *testing.T) *Seal {
	t.Helper()
	t.Setenv(Variable, "auto")
	s := openSeal(t)
	if s.Kind() != Namespace {
		t.Skip(s.Denied())
	}
	return s
}
