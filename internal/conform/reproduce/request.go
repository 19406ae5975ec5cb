package reproduce

import (
	"encoding/base64"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/terminal/plain"
	"github.com/ocsnap/ocsnap/internal/traffic"
	"github.com/ocsnap/ocsnap/internal/traffic/recorded"
)

// socketKey is any valid key, in place of the random one.
const socketKey = "AAAAAAAAAAAAAAAAAAAAAA=="

func (s *script) exchange(record *traffic.Record, x *recorded.Exchange) {
	if target := x.Request.Target(); strings.ContainsFunc(target, func(r rune) bool { return r <= ' ' || r > '~' || r == '#' }) {
		s.giveUp(unprintable)
	}
	request := s.word(x.Request.Target()) + s.options(x.Request)
	res := x.Response
	switch {
	case res == nil:
		s.say("call %s %s", s.word(x.Request.Method), request)
		return
	case res.Status == http.StatusSwitchingProtocols || api.IsEventStream(recorded.Value(res.Headers, "Content-Type")):
		s.open(record, x, request)
		return
	}
	s.say("call %s %s", s.word(x.Request.Method), request)
	if record != s.lastRecord() {
		s.lines[len(s.lines)-1] += "; need " + strconv.Itoa(res.Status)
	}
	for _, h := range res.Headers {
		if s.received(h.Value); slices.Contains([]string{"Etag", "Last-Modified"}, h.Name) {
			s.offer(h.Value, h.Name, "header "+h.Name)
		} else if cookie, _, _ := strings.Cut(h.Value, ";"); h.Name == "Set-Cookie" && cookie != "" {
			s.offer(cookie, "cookie", "header Set-Cookie | cut -d ';' -f 1")
		}
	}
	s.offerJSON(res.Body.Content())
}

// options returns curl's options for a request's headers and body.
func (s *script) options(req recorded.Request) (options string) {
	if req.Method == http.MethodHead {
		options += " -I"
	}
	for _, h := range req.Headers {
		login, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(h.Value, "Basic "))
		switch basic := h.Name == "Authorization" && err == nil && strings.HasPrefix(h.Value, "Basic ") && strings.Contains(string(login), ":"); {
		case basic && string(login) == traffic.User+":"+s.Password:
			options += ` -u "$login"`
		case basic:
			options += " -u " + s.word(string(login))
		case h.Name == "Sec-Websocket-Key":
			options += " -H " + s.literal(h.Name+": "+socketKey)
		case h.Value == "":
			options += " -H " + s.word(h.Name+";")
		default:
			options += " -H " + s.word(h.Name+": "+h.Value)
		}
	}
	if req.Body == nil {
		return options
	}
	if req.Body.Truncated {
		s.giveUp(tooLong)
	}
	if recorded.Value(req.Headers, "Content-Type") == "" {
		options += " -H Content-Type:" // or curl adds one
	}
	if content := req.Body.Content(); !plain.Survives(content) {
		s.say(`%s >"$work/.sent"`, s.printf(content))
		return options + ` --data-binary "@$work/.sent"`
	}
	return options + " --data-raw " + s.word(req.Body.Content())
}
