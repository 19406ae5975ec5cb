package seal

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/ocsnap/ocsnap/internal/testrig/testenv"
)

func TestConfinedSealShowsOnlyItsRootAndPrograms(t *testing.T) {
	outside := t.TempDir()
	secret, program := filepath.Join(outside, "secret"), filepath.Join(outside, "program")
	write(t, secret, "secret")
	if err := os.WriteFile(program, []byte("#!/bin/sh\necho ran\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	s, err := OpenConfined(t.Context(), program)
	if err != nil {
		t.Fatal(err)
	}
	defer func() {
		if err := s.Close(); err != nil {
			t.Error(err)
		}
	}()
	if !s.Isolation().Files {
		testenv.Missing(t, "a system that grants a confined seal")
	}
	if got := shell(t, s, program+" > $HOME/out; cat $HOME/out"); got != "ran" {
		t.Errorf("the program printed %q", got)
	}
	for _, test := range []string{"-e " + secret, "-e ../../../../.." + secret, "-e /proc/1/root" + secret, "-w " + program, "-w /usr/bin"} {
		if got := shell(t, s, "test "+test+" || echo no"); got != "no" {
			t.Errorf("test %s holds", test)
		}
	}
}
