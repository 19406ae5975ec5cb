package report

import (
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
)

// Fixtures says what WriteFixtures wrote.
type Fixtures struct {
	Dir       string `json:"dir"`
	Exchanges int    `json:"exchanges"`
	Events    int    `json:"events"`
}

// WriteFixtures exports a run for SDK tests: its exchanges as exchanges.har,
// and one event of each type seen as events/TYPE.json.
func WriteFixtures(dir, toolVersion string, run *runfile.Run) (Fixtures, error) {
	written := Fixtures{Dir: dir}
	if err := os.MkdirAll(filepath.Join(dir, "events"), 0o755); err != nil {
		return written, err
	}
	har := newHAR(toolVersion, run)
	written.Exchanges = len(har.Log.Entries)
	if err := writeFile(filepath.Join(dir, "exchanges.har"), har, writeJSON); err != nil {
		return written, err
	}
	for _, e := range run.Events {
		if e.Sample == "" {
			continue
		}
		if err := writeFile(filepath.Join(dir, "events", FileName(e.Type)+".json"), e.Sample, writeSample); err != nil {
			return written, err
		}
		written.Events++
	}
	return written, nil
}

func writeSample(w io.Writer, sample string) error {
	_, err := io.WriteString(w, indented(sample)+"\n")
	return err
}

// FileName spells a name that a server chose as one harmless path element.
func FileName(name string) string {
	safe := strings.TrimPrefix(anchor("", name), "-")
	if strings.Trim(safe, ".") == "" {
		return "_" + safe
	}
	return safe
}
