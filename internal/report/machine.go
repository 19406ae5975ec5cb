package report

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/ocsnap/ocsnap/internal/sandbox/doctor"
	"github.com/ocsnap/ocsnap/internal/upstream/cache"
)

// doctorFacts has one for each thing that was examined.
func doctorFacts(r doctor.Report) (all facts) {
	add := func(label, format string, args ...any) {
		all = append(all, words(label, strings.Split(fmt.Sprintf(format, args...), "\n")...))
	}
	for _, tool := range r.Tools {
		switch {
		case tool.Available:
			add(tool.Name, "%s (%s)", tool.Version, tool.Path)
		case tool.Required:
			add(tool.Name, "MISSING: %s; install it for %s", tool.Problem, tool.Use)
		default:
			add(tool.Name, "missing: %s; it is only for %s", tool.Problem, tool.Use)
		}
	}
	add("seal", "%s", sealSummary(r.Seal))
	add("cache", "%s", r.Cache)
	add("default", "%s", cmp.Or(r.Default.Server, "none: "+r.Default.Problem))
	if len(r.Programs) == 0 {
		add("opencode", "none installed; ocsnap downloads the servers that it needs")
	}
	for _, p := range r.Programs {
		if p.Problem != "" {
			add("opencode", "%s does not run: %s", p.Path, p.Problem)
		} else {
			add("opencode", "%s, runtime %s (%s)", p.Version, p.Runtime, p.Path)
		}
	}
	if s := r.Server; s != nil && s.Problem != "" {
		add("url", "%s is UNKNOWN: %s", s.URL, s.Problem)
	} else if s != nil {
		add("url", "%s is opencode %s, runtime %s", s.URL, s.Version, s.Runtime)
	}
	return all
}

func sealSummary(s doctor.Seal) string {
	if s.Problem != "" {
		return "UNAVAILABLE: " + s.Problem
	}
	summary := string(s.Kind)
	if s.Processes {
		summary += ", with mount and PID namespaces"
	} else if s.Mounts {
		summary += ", with a mount namespace"
	}
	return strings.Join(append([]string{summary}, s.Limits...), "\n")
}

// Cache is downloads that are in the cache, or were removed from it.
type Cache struct {
	Dir     string        `json:"dir"`
	Bytes   int64         `json:"bytes"`
	Entries []cache.Entry `json:"entries"`
	// Relation is "in" or "removed from".
	Relation string `json:"-"`
}

func (c Cache) outline() outline {
	size := func(bytes int64) string { return fmt.Sprintf("%7.1f MB", float64(bytes)/1e6) }
	var t table
	for _, e := range c.Entries {
		used := e.LastUsed.Format(time.DateOnly)
		if e.Partial {
			used = "unfinished"
		}
		t.add(size(e.Bytes), used, e.Kind, e.Name)
	}
	return outline{Body: parts{t}, Summary: parts{lines(spaced(size(c.Bytes), c.Relation, c.Dir))}}
}
