//go:build unix

package seal

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/ocsnap/ocsnap/internal/userfile/limit"
)

// removeDaemonSockets removes the one thing that opencode puts outside its
// home: the terminal daemon's socket, in a folder of /tmp named after the
// user id. Only later releases than 2.1.2 can be told another place.
//
// If the seal has a user id of its own, the folder is its own too. Otherwise
// it may hold the sockets of the user's daemons, and only those that a daemon
// registered under the root are removed.
func removeDaemonSockets(root string, p plan) {
	if p.UID != 0 {
		_ = os.RemoveAll(daemonFolder(p.UID))
		return
	}
	folder, used := daemonFolder(os.Getuid()), false
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil
		}
		if entry.Name() == "node_modules" {
			return fs.SkipDir
		}
		used = used || entry.Name() == "opencode-pty"
		if entry.Name() == "service.json" && entry.Type().IsRegular() {
			if socket := registeredSocket(path); filepath.Dir(socket) == folder {
				_ = os.Remove(socket)
			}
		}
		return nil
	})
	if used {
		_ = os.Remove(folder) // only if it is empty
	}
}

func daemonFolder(uid int) string { return fmt.Sprintf("/tmp/opencode-pty-%d", uid) }

func registeredSocket(path string) string {
	var registration struct {
		Socket string `json:"socket"`
	}
	data, err := limit.Upstream.ReadFile(path)
	if err != nil || json.Unmarshal(data, &registration) != nil {
		return ""
	}
	return registration.Socket
}
