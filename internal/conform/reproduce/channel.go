package reproduce

import (
	"encoding/binary"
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

	// A socket has frames that the script is yet to send or wait for.
	opened       time.Time
	frames       []recorded.Frame
	heard, asked int // bytes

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
	c.socket, c.opened = true, x.Started
	c.frames = slices.DeleteFunc(x.Frames, func(f recorded.Frame) bool { return c.timeOf(f).After(s.At) })
	if x.FramesOmitted > 0 || slices.ContainsFunc(c.frames, func(f recorded.Frame) bool { return f.Data.Truncated }) {
		s.giveUp(tooLong)
	}
	if slices.ContainsFunc(c.frames, func(f recorded.Frame) bool { return f.Sent }) {
		request += " -T . -H Transfer-Encoding: -H Expect:" // curl then passes on its input as it comes
	}
	s.say("listen %s %s", c.name, request)
}

func (c *channel) timeOf(f recorded.Frame) time.Time {
	return c.opened.Add(time.Duration(f.Millis * float64(time.Millisecond)))
}

// converse sends and awaits the frames of all sockets up to a time, in their order.
func (s *script) converse(until time.Time) {
	for {
		var next *channel
		for _, c := range s.channels {
			if len(c.frames) > 0 && !c.timeOf(c.frames[0]).After(until) && (next == nil || c.timeOf(c.frames[0]).Before(next.timeOf(next.frames[0]))) {
				next = c
			}
		}
		if next == nil {
			s.awaitFrames()
			return
		}
		f := next.frames[0]
		if next.frames = next.frames[1:]; !f.Sent {
			s.received(f.Data.Content())
			next.heard += f.Data.Size
			continue
		}
		s.awaitFrames()
		s.send(next, f)
	}
}

func (s *script) awaitFrames() {
	for _, c := range s.channels {
		if c.heard > c.asked {
			s.say("heard %s %d", c.name, c.heard)
			c.asked = c.heard
		}
	}
}

// send writes a frame of RFC 6455, whose mask of zeros leaves the payload readable.
func (s *script) send(c *channel, f recorded.Frame) {
	payload, head := f.Data.Content(), []byte{0x81}
	switch f.Kind {
	case recorded.BinaryFrame:
		head[0] = 0x82
	case recorded.CloseFrame:
		head[0], payload = 0x88, string(binary.BigEndian.AppendUint16(nil, uint16(f.Code)))
	default:
	}
	if v, _, _, _ := s.next(payload); v != nil || s.Redact(payload) != payload {
		s.giveUp(unchained) // another value has another length
	}
	if len(payload) < 126 {
		head = append(head, 0x80|byte(len(payload)))
	} else {
		head = binary.BigEndian.AppendUint16(append(head, 0x80|126), uint16(len(payload)))
	}
	s.say(`%s >"$work/%s.in"`, s.printf(string(append(head, 0, 0, 0, 0))+payload), c.name)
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
	s.converse(step.At)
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
