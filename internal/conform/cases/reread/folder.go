package reread

import (
	"net/http"
	"strings"

	"github.com/ocsnap/ocsnap/internal/conform/fixture"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
)

// The words that tell two editions of a file apart. They are equally long, so that only a file's content differs.
const (
	older = "aardvark"
	newer = "zebrafin"
)

// edited is shared: each case changes files of its own, and looks for those alone.
var edited = &runner.Location{Name: "edited", Git: true, Files: runner.Files{
	"read.bin": older, "listed/" + older + ".txt": "", "tracked.txt": "one\n",
}}

var folderCases = []runner.Case{{
	ID:       "reread/file",
	Claim:    "A file that is read again has its new content, whether the server or another program wrote it.",
	Location: edited,
	Run:      fileContent,
}, {
	ID:       "reread/folder",
	Claim:    "Listing and finding follow a file that gets another name.",
	Location: edited,
	Run:      folder,
}, {
	ID:       "reread/repository",
	Claim:    "Status, diff, branches and base follow the repository, and a branch that started nowhere has no base.",
	Location: edited,
	Run:      repository,
}, {
	ID:       "reread/project",
	Claim:    "The list of Projects follows a new name.",
	Location: edited,
	Run:      project,
}, {
	ID:       "reread/configuration",
	Claim:    "A Location's configuration and all its catalogs follow an edit of its files.",
	Location: &runner.Location{Files: configured(older)},
	Run:      configuration,
}}

func fileContent(t *runner.T) {
	const op = "GET /api/fs/read/*"
	file := runner.Path("read.bin")
	atOnce(t, "a write on disk", func() { t.WriteFile("read.bin", newer) }, view{op, file, older, newer})
	atOnce(t, "a write through the server", func() {
		t.Call(http.StatusOK, "POST /api/experimental/fs/write", runner.Query("path", "read.bin"), runner.Bytes("application/octet-stream", []byte(older)))
	}, view{op, file, newer, older})
}

func folder(t *runner.T) {
	inTime(t, "a file's new name", func() {
		t.RemoveFile("listed/" + older + ".txt")
		t.WriteFile("listed/"+newer+".txt", "")
	},
		view{"GET /api/fs/list", runner.Query("path", "listed"), older, newer},
		view{"GET /api/fs/find", runner.Query("query", "listed"), older, newer})
}

func repository(t *runner.T) {
	const base = "GET /api/vcs/base"
	scene.Activated(t)
	atOnce(t, "an edit", func() { t.WriteFile("tracked.txt", "one\ntwo\n") },
		view{"GET /api/vcs/status", nil, "", "tracked.txt"},
		view{"GET /api/vcs/diff", runner.Query("mode", "working"), "", `\n+two\n`})
	atOnce(t, "a new branch", func() {
		t.Git(t.Dir(), "branch", "lower")
		t.Git(t.Dir(), "checkout", "-b", "upper", "lower")
	},
		view{"GET /api/vcs/branch", nil, "", `"upper"`},
		view{base, nil, `"main"`, `"lower"`})

	t.Git(t.Dir(), "checkout", "-b", "adrift")
	scene.Refuses(t, http.StatusServiceUnavailable, "ServiceUnavailableError", base)
}

func project(t *runner.T) {
	id := runner.Body[struct{ Project struct{ ID string } }](t, "GET /api/location").Project.ID
	here := scene.ByHeader(t.Dir())
	atOnce(t, "a Project's new name", func() {
		t.Call(http.StatusOK, "PATCH /api/project/{projectID}", runner.Path(id), here, body(`{"name": "named `+id+`"}`))
	}, view{"GET /api/project", here, "", "named " + id})
}

// configured has one entry of each catalog, which carries a word.
func configured(word string) runner.Files {
	files := runner.Files{
		"opencode.json": `{
			"agents": {"edited": {"description": "WORD"}},
			"commands": {"edited": {"template": "Edit.", "description": "WORD"}},
			"references": {"edited": {"path": "./.opencode", "description": "WORD"}},
			"providers": {
				"mock": {"models": {"m": {"name": "WORD"}}},
				"edited": {"name": "WORD", "package": "@opencode/ai/providers/openai-compatible", "models": {"e": {"name": "WORD"}}}
			}
		}`,
		".opencode/skills/edited/SKILL.md": "---\nname: edited\ndescription: WORD\n---\nEdit.\n",
	}
	for name, content := range files {
		files[name] = strings.ReplaceAll(content, "WORD", word)
	}
	return files
}

func configuration(t *runner.T) {
	const plugin = "shelf"
	entry := runner.Path("edited")
	scene.Activated(t)
	views := []view{
		{"GET /api/agent/{agentID}", entry, older, newer},
		{"GET /api/provider/{providerID}", entry, older, newer},
		{"GET /api/integration/{integrationID}", entry, older, newer},
		{"GET /api/plugin", nil, "", plugin},
		{"GET /api/websearch/provider", nil, "", plugin},
	}
	for _, catalog := range []string{"config", "agent", "command", "skill", "reference", "provider", "integration", "model"} {
		views = append(views, view{"GET /api/" + catalog, nil, older, newer})
	}
	if !t.Attached() { // or the default is its owner's choice
		views = append(views, view{"GET /api/model/default", nil, older, newer})
	}
	inTime(t, "an edit of the configuration", func() {
		for name, content := range fixture.Join(configured(newer), fixture.WebSearch) {
			t.WriteFile(name, content)
		}
	}, views...)
}
