// Package reproduce says how to see a mismatch again: a command for those who
// have ocsnap, and a script and an issue's text for those who do not. Where it
// cannot be sure that a line works, it gives none.
package reproduce

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/terminal/plain"
	"github.com/ocsnap/ocsnap/internal/traffic/withhold"
	"github.com/ocsnap/ocsnap/spec"
)

// The words that --spec takes in place of a file.
const (
	Served  = "served"
	Builtin = "builtin"
)

var builtinSHA256 = sync.OnceValue(func() string { return fmt.Sprintf("%x", sha256.Sum256(spec.Document())) })

// Spec returns what names a document from any folder: a word where one will do,
// since that works on any machine, and otherwise its absolute path, if it has one.
func Spec(doc runfile.Document, path string) string {
	switch {
	case doc.Name == Served:
		return Served
	case doc.SHA256 == builtinSHA256():
		return Builtin
	}
	return path
}

// Conform returns "ocsnap conform" with the run's server and document, then args.
// It returns "" if the run does not say what those were.
func Conform(run *runfile.Run, args ...string) string {
	given := run.Arguments
	if given == nil || given.Spec == "" || given.Server == "" && run.Server.URL == "" {
		return ""
	}
	line, rest := "ocsnap conform", []string{"--spec", given.Spec}
	switch url := run.Server.URL; {
	case url == "":
		rest = append([]string{"--server", given.Server}, rest...)
	case strings.Contains(url, withhold.Placeholder):
		line += ` --url "${OPENCODE_URL:?}"`
	default:
		rest = append([]string{"--url", url}, rest...)
	}
	if run.Server.URL != "" && !run.Selection.ReadOnly {
		rest = append(rest, "--allow-writes")
	}
	if given.Timeout != "" {
		rest = append(rest, "--timeout", given.Timeout)
	}
	return command(line, append(rest, args...))
}

// Serve returns the command that starts the run's server for a client, or "".
func Serve(run *runfile.Run) string {
	if run.Arguments == nil || run.Arguments.Server == "" {
		return ""
	}
	return command("ocsnap serve", []string{"--server", run.Arguments.Server})
}

func command(line string, args []string) string {
	for _, arg := range args {
		line += " " + plain.Word(arg)
	}
	if !plain.Survives(line) {
		return ""
	}
	return line
}

// A Need is what has to run for a mismatch to occur.
type Need struct {
	Case string
	// Company is set if it may take what the run's other cases did.
	Company bool
	// Seeded and Slow say which of the run's flags matter.
	Seeded, Slow bool
	// Files are the absolute paths of the user's case files.
	Files []string
}

// Command returns a shell command that prints a mismatch from any folder, or "".
func Command(run *runfile.Run, m runfile.Mismatch, need Need) string {
	var args []string
	add := func(flag string, values ...string) {
		for _, value := range values {
			args = append(args, flag, value)
		}
	}
	add("--cases", need.Files...)
	if need.Seeded || need.Company {
		add("--seed", strconv.FormatUint(run.Selection.Seed, 10))
	}
	if run.Selection.Slow && (need.Slow || need.Company) {
		args = append(args, "--slow")
	}
	patterns, skipped := []string{need.Case}, []string(nil)
	if need.Company {
		patterns, skipped = run.Selection.Run, run.Selection.Skip
	}
	if len(patterns) == 0 && len(need.Files) > 0 {
		patterns = []string{"**"} // or the files' cases would run alone
	}
	add("--run", asItems(patterns)...)
	add("--skip", asItems(skipped)...)
	// Without tolerances a whole run would bury the line, and an attached server's would be withheld.
	if need.Company || run.ValuesWithheld && m.Tolerance != nil {
		return Conform(run, append(args, "--verbose")...)
	}
	return Conform(run, append(args, "--tolerances", "none")...)
}

// asItems spells patterns for a flag that reads its value as a line of CSV.
func asItems(patterns []string) []string {
	items := slices.Clone(patterns)
	for i, item := range items {
		if strings.ContainsAny(item, `",`) {
			items[i] = `"` + strings.ReplaceAll(item, `"`, `""`) + `"`
		}
	}
	return items
}
