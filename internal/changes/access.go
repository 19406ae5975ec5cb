package changes

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/document/api"
)

// This file compares what it takes to reach an operation: credentials and the
// base path.

// A credential is a security scheme with the scopes that are asked of it.
type credential struct {
	name string
	// sent is the scheme without its name, which no client sends.
	sent   string
	flows  []string
	scopes []string
}

// A requirement is credentials that are all needed; an empty one needs nothing.
type requirement []credential

func requirementsOf(doc *contract.Document, security *contract.Node) []requirement {
	var alternatives []requirement
	for item := range security.Items() {
		var all requirement
		for name, scopes := range item.Members() {
			scheme := doc.At("/components/securitySchemes").Get(name)
			if pointer, local := strings.CutPrefix(name, "#"); local && scheme == nil {
				scheme = doc.At(pointer)
			}
			all = append(all, credentialOf(name, scheme.Resolve(), scopes))
		}
		alternatives = append(alternatives, all)
	}
	if alternatives == nil {
		return []requirement{nil}
	}
	return alternatives
}

func credentialOf(name string, scheme, scopes *contract.Node) credential {
	c := credential{name: name}
	key := scheme.Get("name").Text()
	if scheme.Get("in").Text() == "header" {
		key = strings.ToLower(key)
	}
	c.sent = strings.Join(strings.Fields(strings.Join([]string{
		cmp.Or(scheme.Get("type").Text(), name), strings.ToLower(scheme.Get("scheme").Text()),
		scheme.Get("in").Text(), key, scheme.Get("openIdConnectUrl").Text(),
	}, " ")), " ")
	for kind, flow := range scheme.Get("flows").Members() {
		if !strings.HasPrefix(kind, "x-") {
			start := cmp.Or(flow.Get("authorizationUrl"), flow.Get("deviceAuthorizationUrl"))
			c.flows = append(c.flows, strings.Join(strings.Fields(kind+" "+start.Text()+" "+flow.Get("tokenUrl").Text()), " "))
		}
	}
	for scope := range scopes.Items() {
		c.scopes = append(c.scopes, scope.Text())
	}
	slices.Sort(c.scopes)
	return c
}

// meets reports whether every client that holds these credentials meets r.
func (held requirement) meets(r requirement) bool {
	return !slices.ContainsFunc(r, func(wanted credential) bool {
		return !slices.ContainsFunc(held, func(c credential) bool {
			return c.sent == wanted.sent && subset(wanted.scopes, c.scopes) && subset(c.flows, wanted.flows)
		})
	})
}

func subset(some, all []string) bool {
	return !slices.ContainsFunc(some, func(s string) bool { return !slices.Contains(all, s) })
}

func spellRequirements(alternatives []requirement) string {
	var choices []string
	for _, r := range alternatives {
		var all []string
		for _, c := range r {
			all = append(all, c.name+" ("+strings.Join(slices.Concat([]string{c.sent}, c.flows, c.scopes), ", ")+")")
		}
		choices = append(choices, cmp.Or(strings.Join(all, " and "), "none"))
	}
	return strings.Join(choices, " or ")
}

func (d *differ) compareSecurity(u use, at nodes) {
	var required two[[]requirement]
	for _, s := range sides {
		required[s] = requirementsOf(d.docs[s], at[s])
	}
	var shutOut two[bool]
	for _, s := range sides {
		shutOut[s] = slices.ContainsFunc(required[s], func(held requirement) bool { return !slices.ContainsFunc(required[s.other()], held.meets) })
	}
	if shutOut[was] || shutOut[now] {
		d.record(u, change{rule: securityChanged, detail: transition(each(required, spellRequirements)), at: at, wire: classOf(shutOut[u.direction.writer()])})
	}
}

// compareServers looks at base paths only: which host to call is the caller's choice.
func (d *differ) compareServers(u use, ops two[*api.Operation]) {
	var at nodes
	for _, s := range sides {
		at[s] = cmp.Or(ops[s].Node.Get("servers"), ops[s].PathItem()["servers"], d.docs[s].At("/servers"))
	}
	if paths := each(at, basePaths); !slices.Equal(paths[was], paths[now]) {
		d.record(u, change{rule: serverChanged, detail: "base path " + transition(each(paths, list)), at: at, wire: classOf(!subset(paths[was], paths[now]))})
	}
}

func basePaths(servers *contract.Node) []string {
	var paths []string
	for server := range servers.Items() {
		address := server.Get("url").Text()
		for name, variable := range server.Get("variables").Members() {
			address = strings.ReplaceAll(address, "{"+name+"}", variable.Get("default").Text())
		}
		if _, rest, absolute := strings.Cut(address, "//"); absolute {
			_, address, _ = strings.Cut(rest, "/")
		}
		paths = append(paths, "/"+strings.Trim(address, "/"))
	}
	if paths == nil {
		return []string{"/"}
	}
	return slices.Compact(slices.Sorted(slices.Values(paths)))
}
