package seal

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// view is where the supervisor assembles what a confined process takes for the
// top of the file system. Any folder would do that exists, that the supervisor
// does not need, and that is not under the root, which it has to remove.
const view = "/sys"

// systemPaths is what programs need to run. The rest of /etc and /usr may hold
// secrets or the user's work.
var systemPaths = strings.Fields(`/bin /sbin /lib /lib32 /lib64 /nix/store
	/usr/bin /usr/sbin /usr/lib /usr/lib32 /usr/lib64 /usr/libexec /usr/share
	/usr/local/bin /usr/local/lib /usr/local/libexec /usr/local/share
	/etc/alternatives /etc/hosts /etc/ld.so.cache /etc/nsswitch.conf /etc/passwd /etc/shells`)

var devices = strings.Fields("/dev/null /dev/zero /dev/random /dev/urandom /dev/tty")

// confine builds the view. Children enter it by chroot, and cannot leave: they
// have no capability, and the kernel gives a process under chroot no user namespace.
func confine(programs []string, root string) error {
	const inert = unix.MS_NOSUID | unix.MS_NODEV
	err := errors.Join(
		mountInView("tmpfs", "/", inert, "mode=0755,size=64m"),
		mountInView("proc", "/proc", inert|unix.MS_NOEXEC|unix.MS_RDONLY, ""),
		mountInView("devpts", "/dev/pts", unix.MS_NOSUID|unix.MS_NOEXEC, "newinstance,ptmxmode=0666"),
		os.Symlink("pts/ptmx", view+"/dev/ptmx"),
		os.Symlink("/proc/self/fd", view+"/dev/fd"),
		os.Mkdir(view+"/tmp", 0o777),
	)
	for i, stream := range []string{"stdin", "stdout", "stderr"} {
		err = errors.Join(err, os.Symlink(fmt.Sprintf("fd/%d", i), view+"/dev/"+stream))
	}
	for _, path := range devices {
		err = errors.Join(err, lend(path, unix.MOUNT_ATTR_RDONLY))
	}
	const readOnly = unix.MOUNT_ATTR_RDONLY | unix.MOUNT_ATTR_NODEV
	for _, path := range systemPaths {
		err = errors.Join(err, lend(path, readOnly))
	}
	for _, path := range programs {
		err = errors.Join(err, lendProgram(path, readOnly))
	}
	return errors.Join(err, lend(root, unix.MOUNT_ATTR_NODEV))
}

func mountInView(kind, path string, flags uintptr, options string) error {
	if err := os.MkdirAll(view+path, 0o755); err != nil {
		return err
	}
	return os.NewSyscallError("mount "+path, unix.Mount(kind, view+path, kind, flags, options))
}

// lend shows a file or folder at its own path in the view, if it exists.
func lend(path string, attributes uint64) error {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	if info.IsDir() {
		err = os.MkdirAll(view+path, 0o755)
	} else if err = os.MkdirAll(filepath.Dir(view+path), 0o755); err == nil {
		err = os.WriteFile(view+path, nil, 0o600)
	}
	if err == nil {
		err = unix.Mount(path, view+path, "", unix.MS_BIND|unix.MS_REC, "")
	}
	if err == nil {
		err = unix.MountSetattr(-1, view+path, unix.AT_RECURSIVE, &unix.MountAttr{Attr_set: attributes | unix.MOUNT_ATTR_NOSUID})
	}
	return os.NewSyscallError("lend "+path, err)
}

// lendProgram lends a program's file or, since npm's are scripts that load their
// neighbours, the node_modules that it is in.
func lendProgram(path string, attributes uint64) error {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	whole := target
	if above, _, found := strings.Cut(target, "/node_modules/"); found {
		whole = above + "/node_modules"
	}
	if !inView(target) {
		err = lend(whole, attributes)
	}
	if err != nil || inView(path) {
		return err
	}
	return errors.Join(os.MkdirAll(filepath.Dir(view+path), 0o755), os.Symlink(target, view+path))
}

func inView(path string) bool {
	_, err := os.Lstat(view + path)
	return err == nil
}
