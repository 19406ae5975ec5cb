package launcher

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/ocsnap/ocsnap/internal/terminal/plain"
)

const (
	tailLines = 15
	tailWidth = 400
)

func logFolder(env map[string]string) string {
	return filepath.Join(cmp.Or(env["XDG_DATA_HOME"], filepath.Join(env["HOME"], ".local", "share")), "opencode", "log")
}

// logTail shows the end of what a process with this environment has written.
func logTail(root string, env map[string]string, stdout, stderr []byte) string {
	log := readEnd(root, newestLog(logFolder(env)))
	tail := section("stdout", stdout) + section("stderr", stderr) + section("log", log)
	return cmp.Or(strings.TrimSuffix(tail, "\n"), "it wrote nothing to stdout, stderr or its log")
}

func section(name string, content []byte) string {
	text := strings.TrimSpace(string(content[max(0, len(content)-outputLimit):]))
	if text == "" {
		return ""
	}
	lines := strings.Split(text, "\n")
	var b strings.Builder
	fmt.Fprintf(&b, "last lines of its %s:\n", name)
	for _, line := range lines[max(0, len(lines)-tailLines):] {
		shown := []rune(plain.Text(strings.TrimSuffix(line, "\r")))
		if len(shown) > tailWidth {
			shown = append(shown[:tailWidth], '…')
		}
		fmt.Fprintf(&b, "  %s\n", string(shown))
	}
	return b.String()
}

func newestLog(dir string) string {
	entries, _ := os.ReadDir(dir)
	var newest string
	var written time.Time
	for _, entry := range entries {
		info, err := entry.Info()
		if err == nil && info.Mode().IsRegular() && filepath.Ext(entry.Name()) == ".log" && !info.ModTime().Before(written) {
			newest, written = filepath.Join(dir, entry.Name()), info.ModTime()
		}
	}
	return newest
}

// openLog follows no link that leads out of the seal's root.
func openLog(root, path string) (*os.File, error) {
	within, err := filepath.Rel(root, path)
	if err != nil {
		return nil, err
	}
	return os.OpenInRoot(root, within)
}

// readEnd returns nothing for a file that cannot be read: the tail only ever
// adds to another error.
func readEnd(root, path string) []byte {
	file, err := openLog(root, path)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	_, _ = file.Seek(-outputLimit, io.SeekEnd)              // fails in a shorter file, which is then read whole
	end, _ := io.ReadAll(io.LimitReader(file, outputLimit)) //nolint:forbidigo // a growing log is cut, not refused
	return end
}
