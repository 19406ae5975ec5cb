package api_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/testrig/testdocs"
)

func load(t *testing.T, data []byte) *api.Model {
	t.Helper()
	doc, err := contract.Parse("doc", data)
	if err != nil {
		t.Fatal(err)
	}
	return api.Of(doc)
}

func withPaths(t *testing.T, paths string) *api.Model {
	t.Helper()
	return load(t, []byte(`{"openapi":"3.1.0","paths":{`+paths+`}}`))
}

func TestMatch(t *testing.T) {
	var paths []string
	for _, path := range []string{"/f/*", "/f/{id}", "/f/{name}.json", "/f/new", "/f/{id}/x", "/f/new/{y}", "/v/{a}-{b}", "/a b/c%20d", "/s/{id}/t*", "/"} {
		paths = append(paths, `"`+path+`":{"get":{}}`)
	}
	model := withPaths(t, strings.Join(paths, ",")+`,"/f/{other}/y":{"post":{}}`)
	for request, want := range map[string]string{
		"GET /f/new":           `/f/new []`,
		"GET /f/%6Eew":         `/f/new []`,
		"GET /f/a%2Fb%20+":     `/f/{id} ["a/b +"]`,
		"GET /f/a%0A%FF":       `/f/{id} ["a\n\xff"]`,
		"GET /f/a.json":        `/f/{name}.json ["a"]`,
		"GET /f/axjson":        `/f/{id} ["axjson"]`,
		"GET /f/a/x":           `/f/{id}/x ["a"]`,
		"GET /f/new/x":         `/f/new/{y} ["x"]`,
		"GET /f/a/b%20c//d/":   `/f/* ["a/b c//d/"]`,
		"GET /f/":              `/f/* [""]`,
		"GET /f//x":            `/f/* ["/x"]`,
		"GET /v/1-2":           `/v/{a}-{b} ["1" "2"]`,
		"GET /a%20b/c%20d":     `/a b/c%20d []`,
		"GET /s/1/tail/x":      `/s/{id}/t* ["1" "ail/x"]`,
		"GET /":                `/ []`,
		"POST /f/new/y":        `/f/{other}/y ["new"]`,
		"POST /f/new/y/":       "",
		"POST /f/new":          "",
		"GET /f":               "",
		"GET /F/new":           "",
		"GET /f/%zz":           "",
		"GET /s/1/other":       "",
		"GET /v/1-2/and-after": "",
	} {
		method, path, _ := strings.Cut(request, " ")
		got := ""
		if op, values := model.Match(method, path); op != nil {
			got = fmt.Sprintf("%s %q", op.Path, values)
		}
		if got != want {
			t.Errorf("%s is %s, want %s", request, got, want)
		}
	}
}

func TestMatchUndoesFill(t *testing.T) {
	for _, name := range []string{"served-2.2.5", "served-1.18.29"} {
		model := load(t, testdocs.Read(t, name))
		for _, op := range model.Operations() {
			var values []string
			for i := range op.Slots() {
				values = append(values, fmt.Sprintf("a/ü %%2F?#%d", i))
			}
			if found, got := model.Match(op.Method, op.Fill(values)); found != op || !slices.Equal(got, values) {
				t.Errorf("%s: %s matches %v with %q", name, op, found, got)
			}
			if model.Find(op.Shape()) != op {
				t.Errorf("%s: %s is not found by its shape", name, op)
			}
		}
		if op := model.Find("GET /absent"); op != nil {
			t.Errorf("%s: found %s", name, op)
		}
	}
}

func TestResponse(t *testing.T) {
	model := withPaths(t, `"/a":{"get":{"responses":{"default":{},"4XX":{},"404":{},"5xx":{}}},"put":{"responses":{"200":{},"x-note":1}}}`)
	for status, want := range map[int]string{404: "404", 400: "4XX", 503: "5xx", 200: "default"} {
		if got := model.Find("GET /a").Response(status).Key(); got != want {
			t.Errorf("%d is covered by %q, want %q", status, got, want)
		}
	}
	if got := model.Find("PUT /a").Response(201); got != nil {
		t.Errorf("201 is covered by %q", got.Key())
	}
}

func TestMedia(t *testing.T) {
	content := withPaths(t, `"/a":{"post":{"requestBody":{"content":{"text/*":{},"Text/Plain; charset=UTF-8":{},"text/plain;v=2":{},"image/png;v=1":{}}}}}`).
		Find("POST /a").RequestBody().Get("content")
	for contentType, want := range map[string]string{
		"text/plain":                     "Text/Plain; charset=UTF-8",
		" TEXT/plain ; v=3":              "Text/Plain; charset=UTF-8",
		"text/plain; not a parameter":    "Text/Plain; charset=UTF-8",
		`text/plain; V="2"; charset=x-y`: "text/plain;v=2",
		"text/html":                      "text/*",
		"image/png; v=1":                 "image/png;v=1",
		"image/png":                      "",
		"":                               "",
	} {
		if got := api.Media(content, contentType).Key(); got != want {
			t.Errorf("%q is covered by %q, want %q", contentType, got, want)
		}
	}
}

func TestVariant(t *testing.T) {
	const (
		media = "/paths/~1e/get/responses/200/content/text~1event-stream"
		arms  = `"anyOf":[{"properties":{"type":{"pattern":"^a\\."}}},{"properties":{"type":{"pattern":"^a\\.b\\.[\\s\\S]*?$"}}},
			{"properties":{"type":{"enum":["a.b.c","twice"]}}},{"properties":{"type":{"const":"twice"}}}]`
	)
	for _, test := range []struct{ schema, frame, eventType, want string }{
		{`{` + arms + `}`, "", "a.b.c", "a.b.c true /schema/anyOf/2"},
		{`{` + arms + `}`, "", "a.b.d", "a.b.* true /schema/anyOf/1"},
		{`{` + arms + `}`, "", "a.x", "a.* true /schema/anyOf/0"},
		{`{` + arms + `}`, "", "twice", "twice true /schema"},
		{`{` + arms + `}`, "", "other", "other false /schema"},
		{`{` + arms + `}`, "failed", "a.x", "failed false /x-effect-stream/causeSchema"},
		// An arm alone would leave these members unchecked.
		{`{"required":["id"],` + arms + `}`, "", "a.x", "a.* true /schema"},
		{`{"properties":{"payload":{` + arms + `}}}`, "", "a.x", "a.* true /schema"},
		{`{"properties":{"data":{"type":"string","contentSchema":{` + arms + `}}}}`, "", "a.x", "a.* true /schema/properties/data/contentSchema/anyOf/0"},
		{`{"properties":{"data":{"type":"string"}}}`, "", "a.x", "a.x false "},
	} {
		v := withPaths(t, `"/e":{"get":{"responses":{"200":{"content":{"text/event-stream":{"schema":`+test.schema+
			`,"x-effect-stream":{"failureEvent":"failed","causeSchema":{}}}}}}}}`).Find("GET /e").Events().Variant(test.frame, test.eventType)
		if got := fmt.Sprint(v.Name, " ", v.Declared, " ", strings.TrimPrefix(v.Schema.Pointer(), media)); got != test.want {
			t.Errorf("%s in %s is %q, want %q", test.eventType, test.schema, got, test.want)
		}
	}
}
