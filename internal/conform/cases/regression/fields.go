package regression

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/document/api"
)

// A Sample is a body for a prompt, with a value for every field that some release has.
// $ID is new in each request, and a word that starts with kept- must be there to read afterwards.
type Sample struct{ Operation, Body string }

// The samples of 2.x, of 1.x, and of its preview. They need the skill greet.
var (
	sample = Sample{"POST /api/session/{sessionID}/prompt", `{
		"id": "msg_$ID", "text": "kept-text", "delivery": "queue", "resume": true,
		"files": [{"uri": "data:text/plain;base64,aGk=", "name": "kept-name", "description": "kept-description",
			"source": {"type": "uri", "uri": "file:///kept-source"}, "mention": {"start": 0, "end": 1, "text": "kept-file"}}],
		"agents": [{"name": "plan", "mention": {"start": 1, "end": 2, "text": "kept-agent"}}],
		"skills": [{"id": "greet", "mention": {"start": 2, "end": 3, "text": "kept-skill"}}],
		"metadata": {"nested": {"note": "kept-metadata", "empty": null}}
	}`}
	SampleV1 = Sample{"POST /session/{sessionID}/prompt_async", `{
		"messageID": "msg_$ID", "model": {"providerID": "mock", "modelID": "m"}, "agent": "plan", "noReply": true,
		"tools": {"kept-tool": false}, "system": "kept-system", "variant": "kept-variant",
		"format": {"type": "json_schema", "schema": {"type": "object", "title": "kept-schema"}, "retryCount": 2},
		"parts": [
			{"id": "prt_1$ID", "type": "text", "text": "kept-text", "synthetic": false, "ignored": false,
				"time": {"start": 1, "end": 2}, "metadata": {"note": "kept-metadata"}},
			{"id": "prt_2$ID", "type": "file", "mime": "text/plain", "filename": "kept-name", "url": "data:text/plain;base64,aGk=",
				"source": {"type": "file", "path": "note.txt", "text": {"value": "kept-file", "start": 0, "end": 1}}},
			{"id": "prt_3$ID", "type": "agent", "name": "plan", "source": {"value": "kept-agent", "start": 1, "end": 2}},
			{"id": "prt_4$ID", "type": "subtask", "prompt": "kept-prompt", "description": "kept-description", "agent": "general",
				"model": {"providerID": "mock", "modelID": "m"}, "command": "kept-command"}
		]
	}`}
	SamplePreview = Sample{"POST /api/session/{sessionID}/prompt", `{
		"id": "msg_$ID", "delivery": "queue", "resume": true,
		"prompt": {
			"text": "kept-text",
			"files": [{"uri": "data:image/png;base64,aGk=", "name": "kept-name", "description": "kept-description",
				"source": {"start": 0, "end": 1, "text": "kept-file"}}],
			"agents": [{"name": "plan", "source": {"start": 1, "end": 2, "text": "kept-agent"}}]
		}
	}`}
)

// FieldsClaim is what EveryField checks.
const FieldsClaim = "After a prompt with every optional field, the session's messages can be read, and hold what was sent."

var keptWord = regexp.MustCompile(`kept-\w+`)

// EveryField has send submit the sample to a new session and return that session's path, and then reads it.
// A field of the document that the sample lacks leaves the case skipped, unless it fails.
func EveryField(t *runner.T, s Sample, read string, send func(body runner.Option) (session runner.Option)) {
	if !t.Has(s.Operation) {
		t.Skipf("there is no %s", s.Operation)
	}
	schema := bodySchema(t.Spec(), s.Operation)
	fields, lacking, err := s.fitTo(schema)
	t.Must(err)
	optional := slices.DeleteFunc(slices.Sorted(maps.Keys(fields)), func(name string) bool { return api.Requires(schema, name) })
	blame(t, "after a prompt with %s", optional, func(names []string) Fault {
		some := maps.Clone(fields)
		maps.DeleteFunc(some, func(name string, _ json.RawMessage) bool {
			return slices.Contains(optional, name) && !slices.Contains(names, name)
		})
		body := strings.ReplaceAll(string(encode(some)), "$ID", "0"+rand.Text())
		res := t.Try(read, send(runner.Bytes("application/json", []byte(body))))
		if res.Status != http.StatusOK {
			return statusFault(read, res)
		}
		for _, word := range keptWord.FindAllString(body, -1) {
			if !strings.Contains(string(res.Body), word) {
				return Fault{read, "lacks " + word}
			}
		}
		return Fault{}
	})
	if len(lacking) > 0 {
		t.Skipf("the case has no value for %s", strings.Join(lacking, ", "))
	}
}

func bodySchema(spec *api.Model, operation string) *contract.Node {
	return api.Media(spec.Find(operation).RequestBody().Get("content"), "application/json").Get("schema").Resolve()
}

// fitTo returns the sample's fields, less what the schema does not have, and the places of the schema that have no value.
func (s Sample) fitTo(schema *contract.Node) (fields map[string]json.RawMessage, lacking []string, err error) {
	value, err := contract.ParseValue([]byte(s.Body))
	if err != nil {
		return nil, nil, err
	}
	err = json.Unmarshal(fit(schema, value, "", &lacking), &fields)
	return fields, lacking, err
}

func fit(schema, value *contract.Node, at string, lacking *[]string) json.RawMessage {
	arm := armFor(schema, value)
	switch {
	case arm.Get("properties") != nil:
		members := map[string]json.RawMessage{}
		for name, property := range arm.Get("properties").Members() {
			if value.Get(name) == nil {
				*lacking = append(*lacking, at+"/"+name)
				continue
			}
			members[name] = fit(property, value.Get(name), at+"/"+name, lacking)
		}
		return encode(members)
	case arm.Get("items") != nil:
		items, unused := []json.RawMessage{}, slices.Clone(api.Arms(arm.Get("items")))
		for item := range value.Items() {
			if taken := armFor(arm.Get("items"), item); taken != nil {
				items = append(items, fit(taken, item, at+"/*", lacking))
				unused = slices.DeleteFunc(unused, func(other *contract.Node) bool { return other == taken })
			}
		}
		for _, other := range unused {
			*lacking = append(*lacking, fmt.Sprintf("%s/* (%s)", at, other.Key()))
		}
		return encode(items)
	}
	return encode(value)
}

// armFor returns the arm of a union that a value's tag chooses, or else the first that is not null.
func armFor(schema, value *contract.Node) *contract.Node {
	arms := api.Arms(schema)
	property := api.Discriminator(arms)
	for _, arm := range arms {
		tags, _ := api.TagOf(arm, property)
		if slices.Contains(tags, value.Get(property).Text()) || property == "" && arm.Get("type").Text() != "null" {
			return arm
		}
	}
	return nil
}

// encode is for values that always encode.
func encode[V any](value V) json.RawMessage {
	text, _ := json.Marshal(value)
	return text
}
