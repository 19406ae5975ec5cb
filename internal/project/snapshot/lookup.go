package snapshot

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/project"
	"github.com/ocsnap/ocsnap/internal/project/checks"
	"github.com/ocsnap/ocsnap/internal/userfile"
	"github.com/ocsnap/ocsnap/internal/userfile/limit"
	"github.com/ocsnap/ocsnap/receipt"
)

// Two files of the work folder say which candidate is the default.
const (
	// newestFile holds the id of the candidate that was prepared last.
	newestFile = "newest"
	// attemptFile holds the command of a prepare from its start until it gives a candidate.
	attemptFile = "attempt"
)

// attempt runs a prepare. However that ends, a kill included, no older
// candidate is taken for its result.
func (p Project) attempt(ref string, prepare func() (Change, error)) (Change, error) {
	command := strings.TrimSpace("ocsnap prepare " + ref)
	// Without the work folder there is no older candidate.
	if _, err := os.Stat(p.Work()); err == nil {
		if err := userfile.Write(p.Work(attemptFile), []byte(command+"\n")); err != nil {
			return Change{}, err
		}
	}
	change, err := prepare()
	if err != nil || change.Candidate == "" {
		return change, err
	}
	err = userfile.Write(p.Work(newestFile), []byte(change.Candidate+"\n"))
	if err == nil && p.readLine(attemptFile) == command { // unless a later one has begun
		err = os.RemoveAll(p.Work(attemptFile))
	}
	return change, err
}

func (p Project) readLine(name string) string {
	data, _ := limit.Edited.ReadFile(p.Work(name))
	return strings.TrimSpace(string(data))
}

// Candidate finds a candidate by its ID, the start of it, its folder or its
// release. With no name it takes what the last prepare gave.
func (p Project) Candidate(name string) (*Candidate, error) {
	entries, err := os.ReadDir(p.Work(candidatesFolder))
	if err != nil && !isMissing(err) {
		return nil, err
	}
	newest, attempt := p.readLine(newestFile), p.readLine(attemptFile)
	var all, matches []string
	for _, entry := range entries {
		id := entry.Name()
		if !entry.IsDir() {
			continue
		}
		tag := p.tagOfCandidate(id)
		all = append(all, strings.TrimSpace(id+" "+tag))
		byRelease := name != "" && (name == tag || "v"+name == tag)
		if id == newest && (name == "" && attempt == "" || byRelease) {
			return p.readCandidate(id)
		}
		if name == "" || byRelease || strings.HasPrefix(id, filepath.Base(name)) {
			matches = append(matches, id)
		}
	}
	notTheLast := func(subject, fate string) (*Candidate, error) {
		return &Candidate{Unusable: []checks.Finding{{Rule: "candidate-refused", Subject: subject, Message: fmt.Sprintf(
			"%s, and an older one is taken only if you name it: %s", fate, strings.Join(all, ", "))}}}, nil
	}
	switch {
	case len(all) == 0:
		return nil, badinput.Errorf("there is no candidate; run `ocsnap prepare REF` first")
	case name == "" && attempt != "":
		return notTheLast(attempt, "this, the last prepare, has given no candidate")
	case name == "" && newest != "":
		return notTheLast(newest, "the candidate that was prepared last is gone")
	case len(matches) == 1:
		return p.readCandidate(matches[0])
	case len(matches) == 0:
		return nil, badinput.Errorf("there is no candidate %q; prepared are: %s", name, strings.Join(all, ", "))
	}
	return nil, badinput.Errorf("name one of these candidates: %s", strings.Join(matches, ", "))
}

func (p Project) tagOfCandidate(id string) string {
	data, _ := limit.Edited.ReadFile(p.Work(candidatesFolder, id, project.Receipt))
	if r, err := receipt.Parse(project.Receipt, data); err == nil {
		return r.ReleaseTag
	}
	return ""
}
