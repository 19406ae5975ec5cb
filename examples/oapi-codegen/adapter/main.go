// Command adapter drives oapi-codegen's client, by the protocol in docs/scenarios.md.
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"log"
	"net/http"
	"os"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	opencode "example.com/oapi-codegen/generated"
)

type object = map[string]any

type call struct {
	URL, Password, Operation, Route string
	AllPages                        bool
	Input                           struct{ Path, Query, Headers, Body json.RawMessage }
}

func main() {
	var c call
	must(json.NewDecoder(os.Stdin).Decode(&c))
	must(json.NewEncoder(os.Stdout).Encode(c.make()))
}

func (c call) make() object {
	client, err := opencode.NewClientWithResponses(c.URL, opencode.WithRequestEditorFn(func(_ context.Context, r *http.Request) error {
		r.SetBasicAuth("opencode", c.Password)
		return nil
	}))
	must(err)
	name := regexp.MustCompile(`(^|\.).`).ReplaceAllStringFunc(c.Operation, func(s string) string { return strings.ToUpper(s[len(s)-1:]) })
	method := reflect.ValueOf(client).MethodByName(name + "WithResponse")
	switch {
	case c.AllPages:
		return object{"unsupported": "the client has no pager"}
	case c.Operation == "event.subscribe" || c.Operation == "pty.connect":
		return object{"unsupported": "the client parses no stream and opens no WebSocket"}
	case !method.IsValid():
		return object{"unsupported": "the client has no such method"}
	}
	// A method takes the path's values in order, then any other parameters, then any body.
	var path map[string]json.RawMessage
	decode(&path, c.Input.Path)
	slots := regexp.MustCompile(`\{(\w+)\}|\*`).FindAllStringSubmatch(c.Route, -1)
	args := []reflect.Value{reflect.ValueOf(context.Background())}
	for i := 1; i < method.Type().NumIn()-1; i++ {
		arg := reflect.New(method.Type().In(i))
		switch {
		case i <= len(slots):
			decode(arg.Interface(), path[cmp.Or(slots[i-1][1], "path")])
		case arg.Elem().Kind() == reflect.Pointer:
			decode(arg.Interface(), []byte("{}"), c.Input.Query, c.Input.Headers)
		default:
			decode(arg.Interface(), c.Input.Body)
		}
		args = append(args, arg.Elem())
	}
	out := method.Call(args)
	if err, failed := out[1].Interface().(error); failed {
		return object{"error": object{"message": err.Error()}}
	}
	// The client decodes a declared answer into the field for its status, and leaves any other to its caller.
	answer, status := out[0].Elem(), out[0].Interface().(interface{ StatusCode() int }).StatusCode()
	switch field := answer.FieldByName("JSON" + strconv.Itoa(status)); {
	case c.Operation == "fs.read" && status == http.StatusOK:
		return object{"result": answer.FieldByName("Body").Bytes()}
	case !field.IsValid() || field.IsNil():
		return object{"result": nil}
	case status < http.StatusBadRequest:
		return object{"result": field.Interface()}
	default:
		text, err := json.Marshal(field.Interface())
		var declared object
		must(cmp.Or(err, json.Unmarshal(text, &declared)))
		return object{"error": object{"message": string(text), "tag": declared["_tag"], "status": status}}
	}
}

func decode(into any, texts ...json.RawMessage) {
	for _, text := range texts {
		if text != nil {
			must(json.Unmarshal(text, into))
		}
	}
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
