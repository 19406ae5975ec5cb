package respell

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/document/jsontree"
	"github.com/ocsnap/ocsnap/internal/document/naming"
	"github.com/ocsnap/ocsnap/internal/document/openapi"
)

// What hey-api, oapi-codegen and ogen declare beside a document's components.
var (
	generatedTypes = []string{
		"Client", "ClientInterface", "ClientOption", "ClientOptions", "ClientWithResponses", "Handler", "Invoker",
		"Middleware", "Option", "Options", "Route", "Server", "ServerInterface", "ServerOption",
	}
	operationSuffixes = []string{"Data", "Error", "Errors", "JSONBody", "JSONRequestBody", "OK", "Params", "Req", "Res", "Response", "Responses"}
	// generatedVariables share a scope with a path's parameters in oapi-codegen's client.
	generatedVariables = []string{"body", "buf", "c", "contentType", "ctx", "err", "fmt", "http", "params", "req", "rsp", "runtime", "server", "url"}
)

var notAlphanumeric = regexp.MustCompile(`[^0-9A-Za-z]`)

// identifier leaves what a component's name may hold in any generator.
func identifier(name string) string { return notAlphanumeric.ReplaceAllString(name, "") }

// folded is the same for names that some generator spells alike.
func folded(name string) string { return strings.ToLower(identifier(name)) }

func hash(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

// A namespace says, by folded name, what has that name.
type namespace map[string]string

// claim takes the wanted name, or else that with ".Schema", or else that with a hash of
// what it is for, which unlike a counter does not depend on other claims.
func (n namespace) claim(wanted, purpose string) string {
	name := wanted
	if n[folded(name)] != "" {
		name += ".Schema"
	}
	for n[folded(name)] != "" {
		purpose = hash(purpose)
		name = wanted + ".H" + purpose[:6]
	}
	n[folded(name)] = name
	return name
}

func (d *document) generatedNames() namespace {
	n := namespace{}
	for _, name := range generatedTypes {
		n[folded(name)] = "their own " + name
	}
	for _, path := range members(d.root.Get("paths")) {
		for _, method := range path.Value.Members {
			id := text(method.Value.Get("operationId"))
			if id == "" {
				continue
			}
			for _, suffix := range operationSuffixes {
				n[folded(id+suffix)] = "a type that they make for " + id
			}
		}
	}
	return n
}

func (d *document) takenNames() namespace {
	n := d.generatedNames()
	for name := range d.bodies {
		n[folded(name)] = name
	}
	return n
}

func distinguishComponents(d *document) {
	holders, taken, names := d.generatedNames(), d.takenNames(), map[string]string{}
	all := slices.Sorted(maps.Keys(d.bodies))
	for _, name := range all {
		if d.fixed[d.bodies[name]] {
			holders[folded(name)] = name
		}
	}
	for _, name := range all {
		if holder := holders[folded(name)]; holder == "" || d.fixed[d.bodies[name]] {
			holders[folded(name)] = name
		} else {
			names[name] = taken.claim(name, name)
			d.note(d.bodies[name], "%s is now %s, since generators give it the same name as %s.", name, names[name], holder)
		}
	}
	d.rename(names)
}

// distinguishParameters renames the parameters of a path, whose names are never sent.
func distinguishParameters(d *document) {
	paths := members(d.root.Get("paths"))
	for i, path := range paths {
		declared, shared := pathParameters(path.Value)
		if shared || d.fixed[path.Value] {
			continue
		}
		for _, old := range generatedVariables {
			name := old + "Name"
			if !strings.Contains(path.Key, "{"+old+"}") || declared[name] != nil {
				continue
			}
			for _, parameter := range declared[old] {
				if text(parameter.Get("in")) == "path" {
					parameter.Get("name").Text = name
				}
			}
			paths[i].Key = strings.ReplaceAll(paths[i].Key, "{"+old+"}", "{"+name+"}")
			reason := fmt.Sprintf("{%s} is now {%s}, since oapi-codegen has a variable of that name.", old, name)
			d.edits = append(d.edits, Edit{"/paths/" + jsontree.Escape(path.Key), d.rule, reason})
		}
	}
}

// pathParameters returns a path item's parameters by name, and whether some are declared elsewhere.
func pathParameters(item *jsontree.Value) (declared map[string][]*jsontree.Value, shared bool) {
	all := slices.Clone(items(item.Get("parameters")))
	for _, m := range item.Members {
		if openapi.IsMethod(m.Key) {
			all = append(all, items(m.Value.Get("parameters"))...)
		}
	}
	declared = map[string][]*jsontree.Value{}
	for _, parameter := range all {
		name := text(parameter.Get("name"))
		declared[name] = append(declared[name], parameter)
	}
	return declared, declared[""] != nil || cmp.Or(item.Get("$ref"), item.Get(openapi.MoreMethodsKey)) != nil
}

// ownerOf returns the name of the component or operation that a trail leads into, and the rest of it.
func ownerOf(trail []jsontree.Member) (name string, rest []jsontree.Member) {
	if trail[0].Key == "components" {
		return trail[2].Key, trail[3:]
	}
	return cmp.Or(text(trail[2].Value.Get("operationId")), naming.Type(trail[2].Key+" "+trail[1].Key)), trail[2:]
}

var notInComponentName = regexp.MustCompile(`[^0-9A-Za-z._-]`)

// nameOf names a schema after the way to it, without any index, which could shift.
func nameOf(trail []jsontree.Member) string {
	name, rest := ownerOf(trail)
	for i := 0; i < len(rest); i++ {
		word := ""
		switch rest[i].Key {
		case "properties":
			i++
			word = naming.Type(rest[i].Key)
		case "responses":
			i++
			word = "Status" + rest[i].Key
		case "parameters":
			i++
			word = naming.Type(text(rest[i].Value.Get("name")))
		case "patternProperties", "dependentSchemas", "$defs", "definitions", "headers", "callbacks", "encoding":
			i++
		case "requestBody":
			word = "Body"
		case "items":
			word = "Item"
		case "additionalProperties":
			word = "Value"
		}
		if word != "" {
			name += "." + word
		}
	}
	return notInComponentName.ReplaceAllString(name, "")
}
