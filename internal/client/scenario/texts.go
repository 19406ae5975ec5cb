package scenario

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/ocsnap/ocsnap/internal/terminal/plain"
	"github.com/ocsnap/ocsnap/internal/userfile/limit"
)

// queueLength is how many events the real server holds for a subscriber.
const queueLength = 4096

// texts has what each $name stands for. Only a run of events has several values.
type texts map[string][]string

// loadTexts reads the recorded bodies and events, and makes variants of them.
func loadTexts() (texts, error) {
	file, err := limit.Edited.ReadFS(data, "data/recorded.json")
	if err != nil {
		return nil, err
	}
	var recorded map[string]json.RawMessage
	if err := json.Unmarshal(file, &recorded); err != nil {
		return nil, err
	}
	t := texts{"page": {"<!doctype html>\n<html><body><div id=\"root\"></div></body></html>\n"}, "binary": {"\x00\xff\x01\xfe0123"}}
	for name, value := range recorded {
		head, tail, _ := strings.Cut(string(value), ",")
		t[name], t[name+".head"], t[name+".tail"] = []string{string(value)}, []string{head + ","}, []string{tail}
	}
	delta := string(recorded["delta"])
	id, made := eventOf([]byte(delta)).ID, 0
	saying := func(text string) string {
		made++
		return strings.NewReplacer(id, fmt.Sprintf("%s%05d", id[:len(id)-5], made), `"delta":"ok"`, `"delta":"`+text+`"`).Replace(delta)
	}
	t["open"] = []string{t.expand("data: $connected\n\n: heartbeat\n\ndata: $delta\n\n")}
	t["unicode"] = []string{saying("é😀")}
	t["separators"] = []string{saying("a\u2028b\u0085c")}
	t["huge"] = []string{saying(strings.Repeat("0123456789abcdef", 2<<20/16))}
	t["novel"] = []string{strings.Replace(saying("ok"), "session.text.delta", "session.novel", 1)}
	t["again"] = []string{saying("again")}
	for i := range queueLength {
		t["flood"] = append(t["flood"], saying(fmt.Sprint(i)))
	}
	return t, nil
}

// expand fills in the names. Each event of a run gets a frame of its own.
func (t texts) expand(s string) string {
	return os.Expand(s, func(name string) string { return strings.Join(t[name], "\n\ndata: ") })
}

func (t texts) body(a answer) string {
	return strings.Replace(t.expand(a.Body), a.Edit[0], a.Edit[1], 1)
}

func (t texts) events(names ...string) (events []event) {
	for _, name := range names {
		for _, text := range t[name] {
			events = append(events, eventOf([]byte(text)))
		}
	}
	return events
}

// An event is the part of one that is compared. A typed client may well add or drop other fields.
type event struct {
	ID, Type string
	Data     struct{ Delta, Text, Title string }
	// junk is the start of a value that is no event.
	junk string
}

func eventOf(value []byte) (e event) {
	if json.Unmarshal(value, &e) != nil || e.Type == "" {
		return event{junk: plain.Clip(string(value), 80)}
	}
	return e
}

func (e event) String() string {
	if e.junk != "" {
		return e.junk
	}
	return fmt.Sprintf("%s %s %q", plain.Clip(e.Type, 60), plain.Clip(e.ID, 40), plain.Clip(e.Data.Delta+e.Data.Text+e.Data.Title, 40))
}
