package reproduce

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/ocsnap/ocsnap/internal/conform/scenario"
	"github.com/ocsnap/ocsnap/internal/traffic"
	"github.com/ocsnap/ocsnap/internal/traffic/recorded"
)

// A channel is a stream or a socket, which a curl in the background keeps in a file.
type channel struct {
	name   string
	record *traffic.Record // nil for the live stream
	socket bool

	// A socket has frames that the script is yet to wait for.
	opened time.Time
	frames []recorded.Frame
	heard  int // bytes

	counts map[[2]string]int // of events, by type and session
}

func (s *script) addChannel(kind string, record *traffic.Record) *channel {
	c := &channel{name: fmt.Sprint(kind, len(s.channels)+1), record: record, counts: map[[2]string]int{}}
	s.channels = append(s.channels, c)
	return c
}

// isLive tells the steps of the server's live stream from those of a stream that the case opened.
func (s *script) isLive(step scenario.Step) bool {
	return (step.Kind == scenario.Event || step.Kind == scenario.ReadEvents) &&
		!slices.ContainsFunc(s.Steps, func(opening scenario.Step) bool {
			return opening.Kind == scenario.Exchange && opening.Record == step.Record
		})
}

func (s *script) openLive() {
	if slices.ContainsFunc(s.Steps, s.isLive) {
		s.live = s.addChannel("events", nil)
		s.say(`listen %s %s -u "$login"; patiently test -s "$work/%[1]s"`, s.live.name, s.Live)
	}
}

func (s *script) open(record *traffic.Record, x *recorded.Exchange, request string) {
	if x.Response.Status != http.StatusSwitchingProtocols {
		s.say("listen %s %s", s.addChannel("events", record).name, request)
		return
	}
	c := s.addChannel("socket", record)
	c.socket, c.opened, c.frames = true, x.Started, x.Frames
	if x.FramesOmitted > 0 {
		s.giveUp(tooLong)
	}
	s.say("listen %s %s; %[1]s=$!", c.name, request)
}

// hear waits for as much as each socket had sent by a time.
func (s *script) hear(until time.Time) {
	for _, c := range s.channels {
		before := c.heard
		for ; len(c.frames) > 0 && c.opened.Add(time.Duration(c.frames[0].Millis*float64(time.Millisecond))).Before(until); c.frames = c.frames[1:] {
			if f := c.frames[0]; f.Kind == recorded.CloseFrame && f.Sent && s.Judged {
				s.say(`kill "$%s" 2>/dev/null || :`, c.name)
			} else if f.Sent {
				s.giveUp(sendsFrames)
			}
			s.received(c.frames[0].Data.Content())
			c.heard += c.frames[0].Data.Size
		}
		if c.heard > before {
			s.say("heard %s %d", c.name, c.heard)
		}
	}
}

// event waits for an event that the case took, by its place among those like it.
func (s *script) event(step scenario.Step) {
	c, e := s.live, step.Event
	if i := slices.IndexFunc(s.channels, func(c *channel) bool { return c.record == step.Record }); i >= 0 {
		c = s.channels[i]
	}
	// Of the events that name no session, the others on a shared stream may be another case's.
	like := [2]string{e.Type, e.SessionID}
	if step.Awaited || e.SessionID != "" {
		c.counts[like]++
	}
	if !step.Awaited {
		return
	}
	s.hear(step.At)
	s.session = ""
	if v, _, _, _ := s.next(e.SessionID); v != nil || strings.Contains(s.sent.String(), e.SessionID) {
		s.session = e.SessionID
	}
	s.say("patiently event %s %s %s %d", c.name, s.literal(e.Type), s.word(s.session), c.counts[like])
	s.offerJSON(string(e.Raw))
}

// showChannels returns the lines that print what the streams and sockets sent.
func (s *script) showChannels() (shows []string) {
	lastSeen := s.Steps[:0]
	for i, step := range s.Steps {
		if step.Kind == scenario.Exchange {
			lastSeen = s.Steps[i:]
		}
	}
	for _, c := range s.channels {
		switch {
		case c.socket:
			shows = append(shows, fmt.Sprintf("echo %s:; frames %[1]s", c.name))
		case c != s.live:
			shows = append(shows, fmt.Sprintf(`echo %s:; text <"$work/%[1]s"`, c.name))
		case len(lastSeen) == 0 || slices.ContainsFunc(lastSeen, s.isLive):
			shows = append(shows, fmt.Sprintf(`echo %s:; grep -F -e %s "$work/%[1]s" | text`, c.name, s.word(s.session)))
		}
	}
	if len(shows) > 0 {
		s.say("sleep 2")
	}
	return shows
}
