package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func eachCommand(cmd *cobra.Command, visit func(*cobra.Command)) {
	for _, sub := range cmd.Commands() {
		if sub.IsAvailableCommand() && sub.Name() != "completion" {
			visit(sub)
			eachCommand(sub, visit)
		}
	}
}

func newRoot() *cobra.Command { return (&app{}).root() }

// The reference is the help text below the page's own introduction.
func TestCommandReferenceIsCurrent(t *testing.T) {
	const path, mark = "../../docs/commands.md", "<!-- The rest is generated: go test ./cmd/ocsnap -run Reference -update -->\n"
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var index, body strings.Builder
	eachCommand(newRoot(), func(cmd *cobra.Command) {
		name, heading := strings.TrimPrefix(cmd.CommandPath(), "ocsnap "), "###"
		if cmd.Parent() == cmd.Root() {
			heading = "##"
			fmt.Fprintf(&index, "| [`%s`](#%s) | %s |\n", name, name, cmd.Short)
		}
		about := cmd.Long
		if about == "" {
			about = cmd.Short + "."
		}
		fmt.Fprintf(&body, "\n%s %s\n\n```text\n%s\n\n%s\n", heading, name, cmd.UseLine(), about)
		if flags := cmd.LocalFlags().FlagUsages(); flags != "" {
			fmt.Fprintf(&body, "\n%s", flags)
		}
		if formats := formatsOf(cmd); len(formats) > 2 {
			fmt.Fprintf(&body, "\nFormats: %s\n", strings.Join(formats, ", "))
		}
		fmt.Fprintf(&body, "\nExamples:\n%s\n```\n", cmd.Example)
	})
	introduction, _, _ := strings.Cut(string(page), mark)
	want := introduction + mark + "\n| Command | Does |\n|---|---|\n" + index.String() + body.String()
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(want, string(page)); diff != "" {
		t.Errorf("docs/commands.md is out of date; run this test with -update\n%s", diff)
	}
}

func TestEveryCommandHasExamplesThatParse(t *testing.T) {
	eachCommand(newRoot(), func(cmd *cobra.Command) {
		if !strings.Contains(cmd.Example, "ocsnap ") {
			t.Errorf("%s has no example", cmd.CommandPath())
		}
		for line := range strings.Lines(strings.ReplaceAll(cmd.Example, "\\\n", " ")) {
			if _, args, ok := strings.Cut(line, "ocsnap "); ok {
				requireParses(t, cmd.CommandPath(), args)
			}
		}
	})
}

// This covers what no test can run too, such as a command that names upstream's repository.
func TestCommandsInTheDocsParse(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/*.md")
	shown := regexp.MustCompile("`ocsnap ([a-z][^`]*)`|(?m)^ocsnap ([a-z-]+ -.*)$")
	for _, page := range append(pages, "../../README.md") {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range shown.FindAllStringSubmatch(string(text), -1) {
			if args := match[1] + match[2]; !strings.HasPrefix(args, "completion") {
				requireParses(t, page, args)
			}
		}
	}
}

func requireParses(t *testing.T, where, args string) {
	t.Helper()
	found, rest, err := newRoot().Find(strings.Fields(args))
	if err == nil {
		err = found.ParseFlags(rest)
	}
	if _, cut := errors.AsType[*pflag.ValueRequiredError](err); err != nil && !cut || !found.HasParent() {
		t.Errorf("%s: ocsnap %s: %v", where, strings.TrimSpace(args), err)
	}
}
