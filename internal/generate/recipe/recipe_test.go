package recipe_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/generate/normalise"
	"github.com/ocsnap/ocsnap/internal/generate/recipe"
)

func checkSchema(t *testing.T, format, text string) error {
	t.Helper()
	schema, err := jsonschema.NewCompiler().Compile(filepath.Join("..", "..", "..", "schemas", format+".schema.json"))
	if err != nil {
		t.Fatal(err)
	}
	value, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return schema.Validate(value)
}

func satisfiesSchema(t *testing.T, format, text string) {
	t.Helper()
	if err := checkSchema(t, format, text); err != nil {
		t.Errorf("%v\n%s", err, text)
	}
}

func TestRealFilesSatisfyTheirSchemas(t *testing.T) {
	for pattern, format := range map[string]string{"../../../spec/recipe.json": "recipe", "builtin/patches/*.json": "patch"} {
		names, _ := filepath.Glob(pattern)
		if len(names) == 0 {
			t.Errorf("nothing matches %s", pattern)
		}
		for _, name := range names {
			text, err := os.ReadFile(name)
			if err != nil {
				t.Fatal(err)
			}
			satisfiesSchema(t, format, string(text))
		}
	}
	for _, text := range []string{
		`{"source": "server", "server": {"version": "local", "path": "bin/opencode"}, "steps": ["` + strings.Join(append(normalise.StepsFor("2.3.0"), normalise.NameAnonymous), `", "`) + `"]}`,
		`{"source": "git", "timeoutSeconds": 9, "git": {"url": "u", "ref": "r", "commit": "` + strings.Repeat("a", 40) + `", "tag": "t",
			"submodule": "s", "allowUntagged": true, "bun": "1.4.2", "directory": ".", "command": ["c"], "document": "d", "lockfile": "l",
			"filters": [], "sparse": ["."]}}`,
		// An empty value stands for the default.
		`{"source": "git", "timeoutSeconds": 0, "git": {"url": "u", "commit": "", "bun": "", "directory": ""}}`,
	} {
		spec{"recipe.json": text}.recipe(t)
		satisfiesSchema(t, "recipe", text)
	}
}

func TestBadRecipeIsRefused(t *testing.T) {
	const npm = `"source": "npm", "npm": {"version": "2.1.2"}`
	for text, want := range map[string]string{
		`{"source": "svn"}`:                                                "svn",
		`{"source": "npm"}`:                                                `needs a section "npm"`,
		`{"source": "npm", "npm": {"version": "^2"}}`:                      "not an exact version",
		`{` + npm + `, "server": {"version": "2.1.2"}}`:                    "has no effect",
		`{` + npm + `, "steps": ["fromat"]}`:                               `did you mean "format"`,
		`{` + npm + `, "timeoutSeconds": -1}`:                              "timeoutSeconds",
		`{` + npm + `, "format": "ocsnap/recipe", "formatVersion": 2}`:     "ocsnap",
		`{"source": "git", "git": {}}`:                                     `needs the key "url"`,
		`{"source": "git", "git": {"url": ""}}`:                            "not the URL",
		`{"source": "git", "git": null}`:                                   `needs a section "git"`,
		`{"source": "server", "server": {"version": "local", "path": ""}}`: "not an exact version",
		`{"source": "git", "git": {"url": "u", "commit": "main"}}`:         "40 lower-case hex",
		`{"source": "git", "git": {"url": "u", "bun": "latest"}}`:          "version of bun",
		`{"source": "git", "git": {"url": "u", "document": "../a"}}`:       "not a plain path",
		`{"source": "git", "git": {"url": "u", "sparse": ["/etc"]}}`:       "not a plain path",
		`{"source": "git", "git": {"url": "u", "filter": []}}`:             `did you mean "filters"`,
	} {
		_, err := spec{"recipe.json": text}.load(".")
		if !badinput.Is(err) || !strings.Contains(err.Error(), "spec/recipe.json:1") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
	if _, err := (spec{}).load("."); !badinput.Is(err) {
		t.Errorf("no recipe: got %v", err)
	}
}

func TestBadManifestIsRefused(t *testing.T) {
	const manifest = "patches/link.json"
	for _, c := range []struct{ old, new, want string }{
		{`"link.patch"`, `"../link.patch"`, "in the same folder"},
		{`"sha256": "`, `"sha256": "0`, "64 lower-case hex"},
		{`"report"`, `" "`, "upstreamReport"},
		{`"retirement": "soon",`, ``, "retirement"},
		{`["packages/schema/src/index.ts"]`, `[]`, "touches"},
		{`["EventEncoded"]`, `[]`, `"components" must not be empty`},
		{`"order"`, `"preimages": [{"path": "a", "sha256": "x"}], "order"`, "64 lower-case hex"},
	} {
		s := offlineSpec().replace(t, manifest, c.old, c.new)
		if _, err := s.load("."); !badinput.Is(err) || !strings.Contains(err.Error(), "spec/"+manifest+":") || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.new, err, c.want)
		}
	}
	if _, err := offlineSpec().withPatch(10, "twin", "a", "a", "b", lacksLink).load("."); err == nil || !strings.Contains(err.Error(), "same order") {
		t.Errorf("got %v", err)
	}
}

func TestInitRefusesBadOrigins(t *testing.T) {
	for want, origin := range map[string]recipe.Origin{
		"unknown source":          {},
		"not an exact version of": {Source: recipe.NPM, Ref: "2.x"},
		"leave --bun out":         {Source: recipe.NPM, Ref: "2.1.2", Bun: "1.4.2"},
		"nor a program":           {Source: recipe.Server, Ref: "./absent"},
		"no such git repository":  {Source: recipe.Git, URL: "absent", Ref: "main"},
		"holds a credential":      {Source: recipe.Git, URL: "https://token@example.invalid/a", Ref: "main"},
	} {
		if _, _, err := recipe.Init(t.Context(), home(t.TempDir()), origin); !badinput.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
