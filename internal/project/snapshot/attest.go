package snapshot

import (
	"cmp"

	"github.com/ocsnap/ocsnap/internal/project"
	"github.com/ocsnap/ocsnap/internal/project/attest"
	"github.com/ocsnap/ocsnap/receipt"
)

// Statement restates the receipt for a signer. Callers check the receipt first.
func (s *Snapshot) Statement(builder string) (attest.Statement, error) {
	r, err := s.Recipe()
	if err != nil {
		return attest.Statement{}, err
	}
	origin := r.Origin()
	subject := attest.Snapshot{
		Receipt:    s.Receipt,
		Parameters: attest.Parameters{Source: origin.Source, Repository: origin.URL, Ref: cmp.Or(origin.Ref, s.Receipt.UpstreamCommit)},
	}
	described := func(name string) receipt.File {
		return receipt.File{Path: project.Shown(name), SHA256: project.Sum(s.files[name])}
	}
	for _, name := range []string{project.Document, project.Receipt, project.Summary} {
		subject.Outputs = append(subject.Outputs, described(name))
	}
	for _, input := range s.Receipt.Inputs {
		subject.Inputs = append(subject.Inputs, described(input.Path))
	}
	return attest.New(subject, builder), nil
}
