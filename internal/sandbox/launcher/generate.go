package launcher

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/ocsnap/ocsnap/internal/terminal/progress"
)

// generateTimeout ends a hang. The command needs about 5 s of CPU.
const generateTimeout = 3 * time.Minute

// IsShort reports whether a served document leaves out routes that the server
// has, going by the one that every 1.x server answers. That of 1.14.41 lists 3 of 127.
func IsShort(runtime Runtime, document []byte) bool {
	var listed struct{ Paths map[string]json.RawMessage }
	return runtime == V1 && json.Unmarshal(document, &listed) == nil && listed.Paths[identityPaths[V1]] == nil
}

// Generate returns the whole document of a 1.x server, as its own program prints it.
func (s *Server) Generate(ctx context.Context) ([]byte, error) {
	defer progress.Step(ctx, "the document that opencode %s serves is short; taking the one from 'opencode generate'", s.Program.Version)()
	command, err := Command(s.Seal, Options{Program: s.Program}, "generate")
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, generateTimeout)
	defer cancel()
	result, err := s.Seal.Run(ctx, command)
	switch {
	case err != nil:
		return nil, fmt.Errorf("its document is short, and 'opencode generate' did not finish: %w", err)
	case !json.Valid(result.Stdout) || IsShort(V1, result.Stdout):
		return nil, fmt.Errorf("its document is short, and 'opencode generate' gave no whole one (%s)\n%s", result.Exit, logTail(s.Seal.Root(), command.Env, nil, result.Stderr))
	}
	return result.Stdout, nil
}
