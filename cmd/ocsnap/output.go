package main

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

const formatsAnnotation = "formats"

// formats returns the annotations of a command that has formats beyond text
// and json.
func formats(extra ...string) map[string]string {
	return map[string]string{formatsAnnotation: strings.Join(extra, " ")}
}

func formatsOf(cmd *cobra.Command) []string {
	return append([]string{"text", "json"}, strings.Fields(cmd.Annotations[formatsAnnotation])...)
}

func checkFormat(cmd *cobra.Command, format string) error {
	if known := formatsOf(cmd); !slices.Contains(known, format) {
		return fmt.Errorf("--format %s: %s writes %s", format, cmd.CommandPath(), strings.Join(known, ", "))
	}
	return nil
}

// show writes a command's result to stdout, as JSON or through text.
func show[T any](a *app, result T, text func(io.Writer, T) error) error {
	if a.format != "json" {
		return text(a.stdout, result)
	}
	enc := json.NewEncoder(a.stdout)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	return enc.Encode(result)
}

// verdict is what a command returns after it has shown its result.
func verdict(holds bool) error {
	if holds {
		return nil
	}
	return errFindings
}
