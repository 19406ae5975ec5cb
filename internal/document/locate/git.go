package locate

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/userfile/limit"
)

// fromGit reads REV:PATH as git does: the path starts at the top of the
// repository, unless it begins with ./ or ../, and no REV is the index.
// Referenced files come from the same revision.
func (l Loader) fromGit(ctx context.Context, argument string) (Input, error) {
	colon := strings.LastIndexByte(argument, '}') // as in main@{12:00}:api.json
	if !strings.HasPrefix(argument[colon+1:], ":") {
		colon = strings.IndexByte(argument, ':') - 1
	}
	revision, name := argument[:colon+2], argument[colon+2:]
	top := repositoryOf(l.Dir)
	switch {
	case strings.HasPrefix(name, "//"):
		return Input{}, badinput.Errorf("%s: ocsnap fetches nothing; download it, or pipe it in and write - for it", argument)
	case top == "":
		return Input{}, badinput.Errorf("%s: no such file, and %s is in no git repository to read it from as REV:PATH", argument, l.Dir)
	}
	file := filepath.Join(top, name)
	if strings.HasPrefix(name, "./") || strings.HasPrefix(name, "../") {
		file = filepath.Join(l.Dir, name)
	}
	git, err := startObjects(ctx, top)
	if err != nil {
		return Input{}, fmt.Errorf("%s: %w", argument, err)
	}
	defer git.close()
	read := func(file string) ([]byte, error) {
		path, err := filepath.Rel(top, file)
		if err != nil || !filepath.IsLocal(path) {
			return nil, errors.New("it is outside the repository")
		}
		return git.read(revision + filepath.ToSlash(path))
	}
	data, err := read(file)
	if errors.Is(err, fs.ErrNotExist) {
		err = errors.New("git has no such revision, or no such file in it; the path starts at the top of the repository unless " +
			"it begins with ./, and a shallow clone must fetch the revision first")
	}
	if err != nil {
		return Input{}, badinput.Errorf("%s: %w", argument, err)
	}
	root, path := l.rootOf(file, top)
	options := contract.Options{Lenient: true, Path: path, ReadFile: func(path string) ([]byte, error) { return read(filepath.Join(root, path)) }}
	doc, err := options.Parse(revision+file, data)
	return Input{Document: doc, revision: revision}, err
}

// objects is one git process that serves all of a document's files.
type objects struct {
	cmd      *exec.Cmd
	requests io.Writer
	answers  *bufio.Reader
	stderr   bytes.Buffer
	stop     context.CancelFunc
}

func startObjects(ctx context.Context, repository string) (*objects, error) {
	o := &objects{}
	ctx, o.stop = context.WithCancel(ctx)
	o.cmd = exec.CommandContext(ctx, "git", "cat-file", "--batch", "--follow-symlinks")
	o.cmd.Dir, o.cmd.Stderr = repository, &o.stderr
	requests, inErr := o.cmd.StdinPipe()
	answers, outErr := o.cmd.StdoutPipe()
	o.requests, o.answers = requests, bufio.NewReader(answers)
	if err := cmp.Or(inErr, outErr, o.cmd.Start()); err != nil {
		o.stop()
		return nil, err
	}
	return o, nil
}

func (o *objects) close() {
	o.stop()
	_ = o.cmd.Wait() // it was killed, or has said why it ended
}

// read leaves the process unusable if it fails for any reason but a missing file.
func (o *objects) read(name string) ([]byte, error) {
	if strings.ContainsAny(name, "\r\n\x00") {
		return nil, errors.New("git takes no name with a line break")
	}
	_, _ = io.WriteString(o.requests, name+"\n") // a failure shows in the answer
	header, err := o.answers.ReadString('\n')
	if err != nil {
		o.close()
		return nil, fmt.Errorf("git: %s", cmp.Or(strings.TrimSpace(o.stderr.String()), err.Error()))
	}
	fields := strings.Fields(header)
	size, err := strconv.Atoi(fields[len(fields)-1])
	if err != nil {
		return nil, fs.ErrNotExist
	}
	if err := limit.Document.Check(size, 0); err != nil {
		return nil, err
	}
	data := make([]byte, size+1)
	if _, err := io.ReadFull(o.answers, data); err != nil {
		return nil, err
	}
	if fields[1] != "blob" {
		return nil, errors.New("not a regular file")
	}
	return data[:size], nil
}
