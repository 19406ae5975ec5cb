package userfile

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/userfile/limit"
)

var kind = Kind{Name: "list", Version: 1}

const listSchema = `{
	"type": "object", "additionalProperties": false,
	"properties": {
		"$schema": true,
		"title": {"title": "a word", "type": "string", "pattern": "^\\S*$"},
		"count": {"type": "integer", "minimum": 0},
		"tags": {"type": "array", "items": {"type": "string"}},
		"rows": {"type": "array", "items": {
			"type": "object", "required": ["id"], "additionalProperties": false,
			"properties": {
				"id": {"description": "Name the row.", "$ref": "#/$defs/text"},
				"state": {"enum": ["open", "closed"]},
				"reason": {"type": "string"}
			}
		}}
	},
	"$defs": {"text": {"type": "string", "pattern": "\\S"}}
}`

func TestMain(m *testing.M) {
	schemaFiles = fstest.MapFS{"list.schema.json": {Data: []byte(listSchema)}}
	m.Run()
}

type list struct {
	Title string   `json:"title,omitempty"`
	Count int      `json:"count"`
	Rows  []row    `json:"rows"`
	Tags  []string `json:"tags,omitempty"`
}

type row struct {
	ID     string `json:"id"`
	State  string `json:"state,omitempty"`
	Reason string `json:"reason,omitempty"`
}

const sample = `// about the file
{
	"$schema": "list.schema.json",
	"format": "ocsnap/list", "formatVersion": 1,
	"rows": [ // the rows
		// about a
		{"id": "a", "reason": "café"}, // behind a
		// about b
		{
			"state": "open", // why open
			"id": "b",
		},
	],
	"tags": ["x", "y"] /* last */
} // end`

func spellings(t *testing.T, text string) map[string]string {
	t.Helper()
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	utf16 := func(e unicode.Endianness, bom unicode.BOMPolicy) string {
		s, err := unicode.UTF16(e, bom).NewEncoder().String(crlf)
		if err != nil {
			t.Fatal(err)
		}
		return s
	}
	return map[string]string{
		"plain": text, "crlf": crlf, "cr": strings.ReplaceAll(text, "\n", "\r"), "bom": "\ufeff" + text,
		"utf16le": utf16(unicode.LittleEndian, unicode.UseBOM), "utf16be": utf16(unicode.BigEndian, unicode.UseBOM),
	}
}

func TestEverySpellingReadsTheSameAndSurvivesAnEdit(t *testing.T) {
	want := list{Rows: []row{{ID: "a", Reason: "café"}, {ID: "b", State: "open"}}, Tags: []string{"x", "y"}}
	edited := spellings(t, strings.Replace(sample, `"open"`, `"closed"`, 1))
	for name, text := range spellings(t, sample) {
		t.Run(name, func(t *testing.T) {
			var got list
			f, err := kind.Parse("f", []byte(text), &got)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Fatal(diff)
			}
			got.Rows[1].State = "closed"
			data, err := f.Edit(got)
			if err != nil || string(data) != edited[name] {
				t.Errorf("Edit = %q, %v", data, err)
			}
		})
	}
}

func TestBadFiles(t *testing.T) {
	for text, want := range map[string]string{
		"{\n\"rwos\": []}":                               `f:2: unknown key "rwos"; did you mean "rows"?`,
		"{\"rows\": [\n{\"ID\": \"a\"}]}":                `f:2: unknown key "ID"; did you mean "id"?`,
		`{"zebra": 1}`:                                   `known here: $schema, count,`,
		"{\"count\": 1,\n\"count\": 2}":                  `f:2: key "count" is repeated (first on line 1)`,
		`{"count": "1"}`:                                 `"count" must be a whole number, got "1"`,
		`{"tags": "x"}`:                                  `"tags" must be a list`,
		`{"tags": [null]}`:                               `an entry of "tags" must be a string`,
		`{"rows": [{}]}`:                                 `needs the key "id"`,
		`{"rows": [{"id": " "}]}`:                        `"id" must not be blank. Name the row.`,
		`{"rows": [{"id": "\u00a0"}]}`:                   `"id" must not be blank`,
		`{"rows": [{"id": null}]}`:                       `needs the key "id"`,
		`{"title": "a b"}`:                               `"title": "a b" is not a word`,
		`{"count": -1e999999999}`:                        `"count": minimum`,
		"{ // c\n\"count\": 1.0\n}":                      `f:2: count cannot hold this number 1.0`,
		`{"rwos": null}`:                                 `unknown key "rwos"`,
		`{"rows": [{"id": "a", "state": "opne"}]}`:       `unknown state "opne"; did you mean "open"?`,
		`{"formatVersion": 2, "future": 1}`:              `formatVersion 2 of ocsnap/list is newer than this ocsnap reads`,
		`{"formatVersion": "1"}`:                         `must be a whole number`,
		`{"format": "ocsnap/other"}`:                     `this file must be "ocsnap/list"`,
		`[]`:                                             `want an object`,
		" \n":                                            `the file is empty`,
		"{\n\"count\": 1\n\"title\": \"\"}":              `f:3:1: not JSON`,
		"{\n\"title\": \"caf\xe9\"}":                     `f:2: byte 0xe9 is not UTF-8`,
		"{\x00}\x00":                                     `f: not UTF-8 text, nor UTF-16 with a byte order mark`,
		"{}\n// caf\xc3":                                 `f:2: byte 0xc3 is not UTF-8`,
		"{\n<<<<<<< HEAD\n}":                             `f:2: unresolved merge conflict`,
		`{'count': 1}`:                                   `straight double quotes`,
		`{“count”: 1}`:                                   `straight double quotes`,
		"# note\n{}":                                     `start a comment with //`,
		`{"title": "a\path"}`:                            `write a backslash as \\`,
		`{"tags": ` + strings.Repeat("[", 2*limit.Depth): `nested more than`,
	} {
		_, err := kind.Parse("f", []byte(text), &list{})
		if !badinput.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: got %v, want bad input with %q", text, err, want)
		}
	}
}

func TestEditKeepsCommentsAndOrder(t *testing.T) {
	var l list
	f, err := kind.Parse("f", []byte(sample), &l)
	if err != nil {
		t.Fatal(err)
	}
	l.Rows = []row{{ID: "b", State: "open", Reason: "new"}, {ID: "c"}, {ID: "d"}}
	l.Tags = []string{"y", "z", "w"}
	got, err := f.Edit(l)
	if err != nil {
		t.Fatal(err)
	}
	want := `// about the file
{
	"$schema": "list.schema.json",
	"format": "ocsnap/list", "formatVersion": 1,
	"rows": [ // the rows
		// about a
		// about b
		{
			"state": "open", // why open
			"reason": "new",
			"id": "b",
		},
		{
			"id": "c"
		},
		{
			"id": "d"
		},
	],
	"tags": ["y", "z", "w"] /* last */
} // end`
	if diff := cmp.Diff(want, string(got)); diff != "" {
		t.Error(diff)
	}
}

func TestAnyEditReadsBack(t *testing.T) {
	word := rapid.SampledFrom([]string{"a", "b", "c", "x", "y", `"//`})
	lists := rapid.Custom(func(t *rapid.T) list {
		l := list{Count: rapid.IntRange(0, 1).Draw(t, "count"), Tags: rapid.SliceOfN(word, 0, 3).Draw(t, "tags")}
		for _, id := range rapid.SliceOfN(word, 0, 4).Draw(t, "ids") {
			l.Rows = append(l.Rows, row{ID: id, State: rapid.SampledFrom([]string{"", "open"}).Draw(t, "state")})
		}
		return l
	})
	starts := []string{sample, `{}`, `{"rows":[],"tags":[/* none */]}`, "{\"tags\":[ // a\n\"x\",\"y\" // b\n,\"a\"\n// c\n],\n// d\n\"rows\":null}"}
	rapid.Check(t, func(t *rapid.T) {
		data := []byte(rapid.SampledFrom(starts).Draw(t, "start"))
		for range 3 {
			f, err := kind.Parse("f", data, &list{})
			if err != nil {
				t.Fatal(err)
			}
			want := lists.Draw(t, "list")
			if data, err = f.Edit(want); err != nil {
				t.Fatal(err)
			}
			var got list
			if _, err := kind.Parse("f", data, &got); err != nil {
				t.Fatalf("%v\n%s", err, data)
			}
			if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
				t.Fatalf("%s\n%s", diff, data)
			}
		}
	})
}

func TestANewFileReadsBack(t *testing.T) {
	path := filepath.Join(t.TempDir(), "list.json")
	if _, err := kind.Read(path, &list{}); !errors.Is(err, fs.ErrNotExist) || !badinput.Is(err) {
		t.Fatalf("missing file: %v", err)
	}
	data, err := kind.Marshal(list{Rows: []row{}})
	if want := "{\n  \"format\": \"ocsnap/list\",\n  \"formatVersion\": 1,\n  \"count\": 0,\n  \"rows\": []\n}\n"; err != nil || string(data) != want {
		t.Fatalf("Marshal = %q, %v", data, err)
	}
	if err := Write(path, data); err != nil {
		t.Fatal(err)
	}
	if _, err := kind.Read(path, &list{}); err != nil {
		t.Fatal(err)
	}
}

func TestAKindOfShapeOnlyLeavesValuesAlone(t *testing.T) {
	draft := Kind{Name: "list", Version: 1, ShapeOnly: true}
	for text, refused := range map[string]bool{`{"rows": [{}, {"id": "", "state": "x"}]}`: false, `{"rwos": []}`: true, `{"rows": 1}`: true} {
		if _, err := draft.Parse("f", []byte(text), &list{}); badinput.Is(err) != refused {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestFaultsAreListedByLineAndCounted(t *testing.T) {
	_, err := kind.Parse("f", []byte(`{"rows": [{"idd": "a"},`+strings.Repeat("\n{},", 30)+`], "count": ""}`), &list{})
	lines := strings.Split(err.Error(), "\n")
	want := []string{`f:1: unknown key "idd"; did you mean "id"?`, `f:10: this object needs the key "id", a string in double quotes`, "and 22 more"}
	if diff := cmp.Diff(want, append(lines[:1], lines[9:]...)); diff != "" {
		t.Error(diff)
	}
}

// Reading and editing cost the same for each row, however many there are.
func BenchmarkRows(b *testing.B) {
	for name, entry := range map[string]string{"good": `{"id": "%d"},`, "bad": `{"x%d": 1},`} {
		for _, rows := range []int{10_000, 100_000} {
			text := []byte(`{"rows": [`)
			for i := range rows {
				text = fmt.Appendf(text, entry+"\n", i)
			}
			text = append(text, "]}"...)
			b.Run(fmt.Sprint(name, rows), func(b *testing.B) {
				for b.Loop() {
					var l list
					if f, err := kind.Parse("f", text, &l); err == nil {
						l.Rows = l.Rows[1:]
						_, _ = f.Edit(l)
					}
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*rows), "ns/row")
			})
		}
	}
}
