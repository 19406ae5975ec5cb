package report

import (
	"io"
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
	har := newHAR(toolVersion, run)
	files := folder{"exchanges.har": of(har, writeJSON)}
	for _, e := range run.Events {
		if e.Sample != "" {
			files["events/"+FileName(e.Type)+".json"] = of(e.Sample, writeSample)
		}
	}
	return Fixtures{dir, len(har.Log.Entries), len(files) - 1}, files.write(dir)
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
