package seal

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// isolatedPlans lists what to try, strongest first. Containers often refuse a
// new /proc, which a PID namespace needs, or any mount at all.
func isolatedPlans(temp string, confinedTo []string) []plan {
	uid := unusedUID()
	plans := []plan{
		{Temp: temp, UID: uid, Programs: confinedTo, Isolation: Isolation{Network: true, Mounts: true, Processes: true, Files: true}},
		{Temp: temp, UID: uid, Isolation: Isolation{Network: true, Mounts: true, Processes: true}},
		{Temp: temp, UID: uid, Isolation: Isolation{Network: true, Mounts: true}},
		{Temp: temp, Isolation: Isolation{Network: true}},
	}
	if confinedTo == nil {
		return plans[1:]
	}
	return plans
}

// unusedUID picks what the user's own id is called inside the seal. Being
// someone else keeps a server out of the user's folder of daemon sockets, and
// makes it behave for root as it does for anyone.
func unusedUID() int {
	for {
		uid := 1<<20 + rand.IntN(1<<30)
		if _, err := os.Lstat(daemonFolder(uid)); err != nil {
			return uid
		}
	}
}

// ownProgram works even after the file has been replaced or removed.
func ownProgram() (string, error) { return "/proc/self/exe", nil }

func supervisorAttributes(p plan) *syscall.SysProcAttr {
	// Its own session keeps it alive through whatever is sent to our group.
	attributes := &syscall.SysProcAttr{Setsid: true}
	if !p.Isolation.Network {
		return attributes
	}
	uid, gid := os.Geteuid(), os.Getegid()
	if p.UID != 0 {
		uid, gid = p.UID, p.UID
	}
	attributes.Cloneflags = unix.CLONE_NEWUSER | unix.CLONE_NEWNET
	attributes.UidMappings = []syscall.SysProcIDMap{{ContainerID: uid, HostID: os.Geteuid(), Size: 1}}
	attributes.GidMappings = []syscall.SysProcIDMap{{ContainerID: gid, HostID: os.Getegid(), Size: 1}}
	attributes.AmbientCaps = []uintptr{unix.CAP_NET_ADMIN, unix.CAP_SYS_ADMIN}
	if p.Isolation.Files {
		attributes.AmbientCaps = append(attributes.AmbientCaps, unix.CAP_SYS_CHROOT)
	}
	if p.Isolation.Mounts {
		attributes.Cloneflags |= unix.CLONE_NEWNS
	}
	if p.Isolation.Processes {
		attributes.Cloneflags |= unix.CLONE_NEWPID
	}
	return attributes
}

// isolate runs in the supervisor, and furnishes its new namespaces.
func isolate(p plan, root string) error {
	// Without this, ps would call the supervisor "exe".
	_ = os.WriteFile("/proc/self/comm", []byte(supervisorName), 0)
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return fmt.Errorf("adopt orphans: %w", err)
	}
	if p.Isolation.Network {
		if err := raiseLoopback(); err != nil {
			return fmt.Errorf("bring up the loopback: %w", err)
		}
	}
	if !p.Isolation.Mounts {
		return nil
	}
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_SLAVE, ""); err != nil {
		return fmt.Errorf("keep mounts to the seal: %w", err)
	}
	if p.Isolation.Processes {
		if err := unix.Mount("proc", "/proc", "proc", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, ""); err != nil {
			return fmt.Errorf("mount /proc: %w", err)
		}
	}
	account := fmt.Sprintf("ocsnap:x:%d:%[1]d:ocsnap:%s:/bin/sh\n", p.UID, filepath.Join(root, "home"))
	if err := cover("/etc/passwd", account, root); err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	for _, path := range append(systemConfig(), ancestorConfig(root)...) {
		if err := hide(path, root); err != nil {
			return fmt.Errorf("hide %s: %w", path, err)
		}
	}
	if p.Isolation.Files {
		return confine(p.Programs, root)
	}
	return nil
}

func raiseLoopback() error {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer func() { _ = unix.Close(fd) }()
	loopback, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	loopback.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK | unix.IFF_RUNNING)
	return unix.IoctlIfreq(fd, unix.SIOCSIFFLAGS, loopback)
}

// hide makes a file or folder of configuration look empty.
func hide(path, root string) error {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return err
	case strings.HasPrefix(root, path+"/"):
		return errors.New("the seal's root is inside it")
	case filepath.Base(path) == ".opencode" && len(existing(path, "bin")) > 0:
		return hideAllButBin(path, root)
	case info.IsDir():
		return unix.Mount("tmpfs", path, "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, "mode=0700")
	case strings.HasPrefix(filepath.Ext(path), ".json"):
		return cover(path, "{}\n", root)
	default:
		return cover(path, "", root)
	}
}

// hideAllButBin spares the folder where opencode's installer puts the program.
func hideAllButBin(dir, root string) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.Name() != "bin" {
			err = errors.Join(err, hide(filepath.Join(dir, entry.Name()), root))
		}
	}
	return err
}

// cover gives a file other content, inside the seal only.
func cover(path, content, root string) error {
	file, err := os.CreateTemp(root, ".cover-")
	if err != nil {
		return err
	}
	_, err = file.WriteString(content)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.NewSyscallError("mount", unix.Mount(file.Name(), path, "", unix.MS_BIND, ""))
}

// spawn starts a child that has none of the supervisor's capabilities.
func spawn(argv []string, attributes *syscall.ProcAttr) (int, error) {
	// Capabilities belong to a thread.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	_ = unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0) // a kernel that fails this gave none
	attributes.Sys.Pdeathsig = syscall.SIGKILL
	return syscall.ForkExec(argv[0], argv, attributes)
}
