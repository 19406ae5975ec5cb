package launcher

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	// logDelay is how long after an answer its lines may reach the file. Most
	// releases write their log once a second.
	logDelay = 2500 * time.Millisecond
	logPoll  = 50 * time.Millisecond
	// answerLead is how long before its line is stamped an answer may arrive.
	answerLead = time.Second

	keptEntries = 6
	// keptOfEntry leaves the caller room to redact an entry before cutting it.
	keptOfEntry = 16 << 10
)

// A Failure is a request that the server answered with a 5xx, or not at all.
type Failure struct {
	Method, Path string
	Status       int    // 0 if there was no answer
	Body         string // of the answer
	Sent, Ended  time.Time
}

// A Tie says how entries of the log are known to belong to a request.
type Tie string

// The ties, from the surest.
const (
	ByReference Tie = "reference" // the answer names the entry
	ByRoute     Tie = "route"     // the entry names the method, path and status
	// ByTime is for warnings, errors, and entries with an id of the path, that
	// were written while the request was open. They may be another request's.
	ByTime Tie = "time"
)

// Logged is what the server's log says of one failure, not yet redacted.
type Logged struct {
	Tie     Tie
	Entries []string
}

var (
	// An entry starts "timestamp=2026-01-02T03:04:05.678Z level=INFO", or in older releases "INFO  2026-01-02T03:04:05".
	entryStart = regexp.MustCompile(`^(?:timestamp=(\S+)Z level=(\w+)|([A-Z]+) +(\d{4}-\S+)) `)
	reference  = regexp.MustCompile(`\bref(?:=|":")(err_\w+)`)
	route      = regexp.MustCompile(` http\.method=(\w+) http\.url="?([^\s?"]+)\S* http\.status=(\d+)`)
	pathID     = regexp.MustCompile(`\b[a-z]+_\w{8,}`)
)

type logEntry struct {
	text string
	// The entry was written between from and to, since older releases stamp whole seconds.
	from, to time.Time
	alarming bool
}

// A search gathers the entries of one failure.
type search struct {
	Failure
	Logged
	reference string
	ids       []string
	distance  time.Duration // of the entry that is tied by route, from the answer
}

// LogOf returns the entries of the server's log file that belong to each failure.
// It waits for those that the server may not have written yet.
func (s *Server) LogOf(ctx context.Context, failures []Failure) []Logged {
	return searchLog(ctx, s.Process.root, logFolder(s.Process.env), s.Process.Done(), failures)
}

func searchLog(ctx context.Context, root, folder string, ended <-chan struct{}, failures []Failure) []Logged {
	searches := make([]*search, len(failures))
	for i, f := range failures {
		searches[i] = &search{Failure: f, Logged: Logged{Tie: ByTime}, ids: pathID.FindAllString(f.Path, -1)}
		if m := reference.FindStringSubmatch(f.Body); m != nil {
			searches[i].reference = m[1]
		}
	}
	var newest time.Time
	pending := func(s *search) bool {
		return s.Tie == ByTime && time.Since(s.Ended) < logDelay && newest.Before(s.Ended.Add(answerLead))
	}
	offsets := map[string]int64{}
	for last := false; ; {
		files, _ := os.ReadDir(folder) // a log that cannot be read only explains less
		for _, file := range files {
			if name := file.Name(); file.Type().IsRegular() && filepath.Ext(name) == ".log" {
				offsets[name] += readEntries(root, filepath.Join(folder, name), offsets[name], func(e logEntry) {
					if e.from.After(newest) {
						newest = e.from
					}
					for _, s := range searches {
						s.consider(e)
					}
				})
			}
		}
		if last || !slices.ContainsFunc(searches, pending) {
			break
		}
		select {
		case <-time.After(logPoll):
		case <-ended:
			last = true
		case <-ctx.Done():
			last = true
		}
	}
	logged := make([]Logged, len(searches))
	for i, s := range searches {
		logged[i] = s.Logged
	}
	return logged
}

func (s *search) consider(e logEntry) {
	if e.to.Before(s.Sent) || e.from.After(s.Ended.Add(logDelay)) {
		return
	}
	ref, to := reference.FindStringSubmatch(e.text), route.FindStringSubmatch(e.text)
	switch {
	case ref != nil && ref[1] == s.reference:
		if s.Tie != ByReference {
			s.Logged = Logged{Tie: ByReference}
		}
		s.keep(e)
	case s.Tie == ByReference, ref != nil && s.Status != 0:
	case to != nil:
		// Of equal requests, this one's entry is the nearest to its answer.
		same := to[1] == s.Method && to[2] == s.Path && (s.Status == 0 || to[3] == strconv.Itoa(s.Status))
		if distance := e.from.Sub(s.Ended).Abs(); same && (s.Tie != ByRoute || distance < s.distance) {
			s.Logged, s.distance = Logged{ByRoute, []string{e.text}}, distance
		}
	case s.Tie == ByTime && !e.from.After(s.Ended):
		if e.alarming || slices.ContainsFunc(s.ids, func(id string) bool { return strings.Contains(e.text, id) }) {
			s.keep(e)
		}
	}
}

// keep holds the last entries, which are nearest to the failure.
func (s *search) keep(e logEntry) {
	s.Entries = append(s.Entries[max(0, len(s.Entries)-keptEntries+1):], e.text)
}

// readEntries reads the whole lines of a file from an offset, and returns their
// length. A line without a stamp goes on the entry before it.
func readEntries(root, path string, offset int64, found func(logEntry)) (length int64) {
	file, err := openLog(root, path)
	if err != nil {
		return 0
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return 0
	}
	var entry logEntry
	lines := bufio.NewReaderSize(io.NewSectionReader(file, offset, info.Size()-offset), keptOfEntry)
	for {
		line, size := readLine(lines)
		next, starts := parseEntry(line)
		if (starts || size == 0) && entry.text != "" {
			found(entry)
		}
		switch length += size; {
		case size == 0:
			return length
		case starts:
			entry = next
		case entry.text != "" && len(entry.text) < keptOfEntry:
			entry.text += "\n" + line
		}
	}
}

// readLine returns a size of 0 at the end. Of a long line it keeps the start,
// and the end, which names the route.
func readLine(lines *bufio.Reader) (line string, size int64) {
	var head, tail []byte
	for {
		part, err := lines.ReadSlice('\n')
		if size += int64(len(part)); head == nil {
			head = bytes.Clone(part)
		} else {
			tail = append(tail, part...)
			tail = tail[max(0, len(tail)-keptOfEntry):]
		}
		if err == nil {
			return strings.TrimRight(string(head)+string(tail), "\r\n"), size
		}
		if err != bufio.ErrBufferFull { //nolint:errorlint // ReadSlice returns it as it is
			return "", 0
		}
	}
}

func parseEntry(line string) (logEntry, bool) {
	m := entryStart.FindStringSubmatch(line)
	if m == nil {
		return logEntry{}, false
	}
	stamp, level, precision := m[1], m[2], time.Millisecond
	if stamp == "" {
		stamp, level, precision = m[4], m[3], time.Second
	}
	from, err := time.Parse("2006-01-02T15:04:05", stamp)
	return logEntry{line, from, from.Add(precision), slices.Contains([]string{"WARN", "ERROR", "FATAL"}, level)}, err == nil
}
