package api

import (
	"mime"
	"strings"

	"github.com/ocsnap/ocsnap/contract"
)

// EventStream is the media type of server-sent events.
const EventStream = "text/event-stream"

// Essence returns a content type in lower case, without its parameters.
func Essence(contentType string) string {
	essence, _, _ := strings.Cut(contentType, ";")
	return strings.ToLower(strings.TrimSpace(essence))
}

// IsEventStream reports whether a content type is that of server-sent events.
func IsEventStream(contentType string) bool { return Essence(contentType) == EventStream }

// IsJSON reports whether a body of that content type is one JSON value.
func IsJSON(contentType string) bool {
	essence := Essence(contentType)
	return essence == "application/json" || strings.HasSuffix(essence, "+json")
}

// Media returns the media object that covers a content type, or nil.
func Media(content *contract.Node, contentType string) *contract.Node {
	return MediaEntry(content, contentType).Resolve()
}

// MediaEntry returns the most specific entry of a content map that covers a
// content type, which may be a reference. An entry covers its own type or, with
// a *, a range, provided that the content type has the entry's parameters. Case,
// spacing and charset=utf-8 do not count.
func MediaEntry(content *contract.Node, contentType string) *contract.Node {
	essence, has := Essence(contentType), parametersOf(contentType)
	family, _, _ := strings.Cut(essence, "/")
	for _, wanted := range [...]string{essence, family + "/*", "*/*"} {
		var best *contract.Node
		most := -1
		for key, entry := range content.Members() {
			if Essence(key) != wanted {
				continue
			}
			if needs := parametersOf(key); len(needs) > most && includes(has, needs) {
				best, most = entry, len(needs)
			}
		}
		if best != nil {
			return best
		}
	}
	return nil
}

func parametersOf(contentType string) map[string]string {
	_, written, ok := strings.Cut(contentType, ";")
	if !ok {
		return nil
	}
	_, parameters, err := mime.ParseMediaType(contentType)
	if err != nil {
		return map[string]string{"": written} // equal only to the same slip
	}
	if charset := strings.ToLower(parameters["charset"]); charset == "utf-8" {
		delete(parameters, "charset")
	} else if charset != "" {
		parameters["charset"] = charset
	}
	return parameters
}

func includes(has, needs map[string]string) bool {
	for name, value := range needs {
		if has[name] != value {
			return false
		}
	}
	return true
}
