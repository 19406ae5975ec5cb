package client

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/traffic"
	"github.com/ocsnap/ocsnap/internal/userfile"
)

// maxName bounds a route or key that a client chose.
const maxName = 120

// outsideTheDocument reports whether a request is right although no operation
// describes it: a browser's preflight, or one for the document itself.
func outsideTheDocument(sent traffic.Sent, path string) bool {
	return sent.Method == http.MethodOptions && sent.Header.Get("Access-Control-Request-Method") != "" ||
		sent.Method == http.MethodGet && (path == "/openapi.json" || path == "/doc")
}

// generatedID matches the ids that the server makes, which differ in each run.
var generatedID = regexp.MustCompile(`\b[a-z]{2,4}_[0-9A-Za-z]{16,}\b`)

func unknownRoute(model *api.Model, method, path string) fault {
	path = traffic.Abridge(generatedID.ReplaceAllString(path, "{id}"), maxName)
	route := traffic.Abridge(method, maxName) + " " + path
	return fault{
		traffic.Finding{Side: traffic.ClientSide, Rule: traffic.RuleUndeclared, Operation: route, In: traffic.InRoute, Problem: "the document has no operation for " + route},
		func() string {
			var routes []string
			for _, op := range nearestRoutes(model, method, path) {
				routes = append(routes, fmt.Sprintf("%q", op))
			}
			if routes == nil {
				return ""
			}
			return hintStart + strings.Join(routes, " or ") + "?"
		},
	}
}

// nearestRoutes returns the operation on the nearest path, or all on that path if none has the method.
func nearestRoutes(model *api.Model, method, path string) []*api.Operation {
	for _, meant := range []string{strings.TrimRight(path, "/"), "/api" + path, strings.TrimPrefix(path, "/api")} {
		if op, _ := model.Match(method, meant); op != nil {
			return []*api.Operation{op}
		}
	}
	// Each template takes the request's own values, so that only its words are compared.
	sent := strings.Split(path, "/")
	var paths []string
	on := map[string][]*api.Operation{}
	for _, op := range model.Operations() {
		segments := strings.Split(op.Path, "/")
		for i, segment := range segments[:min(len(segments), len(sent))] {
			if strings.HasPrefix(segment, "{") {
				segments[i] = sent[i]
			} else if segment == api.Tail {
				segments[i] = strings.Join(sent[i:], "/")
			}
		}
		filled := strings.Join(segments, "/")
		if matched, _ := model.Match(op.Method, filled); matched == op {
			paths, on[filled] = append(paths, filled), append(on[filled], op)
		}
	}
	const slack = 4 // Nearest also takes a word for any that it contains
	paths = slices.DeleteFunc(paths, func(p string) bool { return max(len(p)-len(path), len(path)-len(p)) > slack })
	near := on[userfile.Nearest(path, paths)]
	if i := slices.IndexFunc(near, func(op *api.Operation) bool { return op.Method == method }); i >= 0 {
		return near[i : i+1]
	}
	return near
}
