// Package sandbox puts together what a real server needs to run whole turns
// apart from the user's machine: a seal, and the mock model served inside it.
package sandbox

import (
	"context"
	"errors"

	"github.com/ocsnap/ocsnap/internal/sandbox/launcher"
	"github.com/ocsnap/ocsnap/internal/sandbox/mockmodel"
	"github.com/ocsnap/ocsnap/internal/sandbox/seal"
)

// A Sandbox is a seal with a mock model. Any number of servers can run in it.
type Sandbox struct {
	Seal  *seal.Seal
	Model *mockmodel.Model
	// ModelURL is where a sealed server reaches the model.
	ModelURL string

	stopModel context.CancelFunc
}

// Open makes a sandbox. The context bounds the opening, not the sandbox's life.
func Open(ctx context.Context, model *mockmodel.Model) (*Sandbox, error) {
	s, err := seal.Open(ctx)
	if err != nil {
		return nil, err
	}
	return furnish(ctx, s, model)
}

// OpenConfined is Open with a seal from [seal.OpenConfined].
func OpenConfined(ctx context.Context, model *mockmodel.Model, program launcher.Program) (*Sandbox, error) {
	s, err := seal.OpenConfined(ctx, program.Path)
	if err != nil {
		return nil, err
	}
	return furnish(ctx, s, model)
}

func furnish(ctx context.Context, s *seal.Seal, model *mockmodel.Model) (*Sandbox, error) {
	listener, err := s.Listen(0)
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	life, stop := context.WithCancel(context.WithoutCancel(ctx))
	go func() { _ = model.Serve(life, listener) }()
	return &Sandbox{Seal: s, Model: model, ModelURL: "http://" + listener.Addr().String(), stopModel: stop}, nil
}

// Options returns what launches a program with the mock as its default model.
func (s *Sandbox) Options(program launcher.Program) launcher.Options {
	config := mockmodel.Config
	if program.Runtime() == launcher.V1 {
		config = mockmodel.ConfigV1
	}
	return launcher.Options{Program: program, Config: config(s.ModelURL), Files: map[string]string{}}
}

// Close ends the model and every server, and removes their files.
func (s *Sandbox) Close() error {
	s.stopModel()
	return s.Seal.Close()
}
