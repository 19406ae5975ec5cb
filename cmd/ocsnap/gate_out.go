package main

import "github.com/ocsnap/ocsnap/internal/gate"

func writeGate(dir string, result gate.Result) error {
	if result.Run == nil {
		return nil
	}
	return writeRun(dir, result.Run)
}
