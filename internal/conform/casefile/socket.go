package casefile

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/traffic"
	"github.com/ocsnap/ocsnap/internal/userfile/limit"
)

// A socket reads text as one stream, since a server cuts it into messages as it likes.
type socket struct {
	*runner.Socket
	t      *runner.T
	unread strings.Builder
}

func (p *player) connect(s *step) {
	var res *runner.Response
	if status := cmp.Or(int(s.Status), http.StatusSwitchingProtocols); status != http.StatusSwitchingProtocols {
		res = p.t.Refused(status, s.Connect, p.request(s)...)
	} else {
		var opened *runner.Socket
		opened, res = p.t.Upgrade(s.Connect, p.request(s)...)
		p.sockets[s.As] = &socket{Socket: opened, t: p.t.About(s.Connect)}
	}
	answer := answerOf(s.Connect, res)
	p.inspectHeaders(s, answer, res.Header)
	p.inspect(s, answer)
}

func (c *socket) step(p *player, s *step) {
	switch s.verb {
	case "send":
		c.SendText(p.text(s.Send))
	case "receive":
		want := p.text(s.Receive)
		for c.unread.Len() < len(want) && strings.HasPrefix(want, c.unread.String()) {
			c.add(c.Next())
		}
		if !strings.HasPrefix(c.unread.String(), want) {
			c.differs(true, c.unread.String(), "the output is not %q", s.Receive)
		}
		c.drop(len(want))
	case "skipTo":
		want := p.text(s.SkipTo)
		for !strings.Contains(c.unread.String(), want) {
			c.drop(max(0, c.unread.Len()-len(want)))
			if m := c.Next(); !m.Binary {
				c.add(m)
			}
		}
		c.drop(strings.Index(c.unread.String(), want) + len(want))
	case "binary":
		m := c.Next()
		for ; !m.Binary; m = c.Next() {
			c.add(m)
		}
		if string(m.Data) != p.text(s.Binary) {
			c.differs(false, string(m.Data), "the binary frame is not %q", s.Binary)
		}
	case "ping":
		c.Ping()
	case "close":
		c.Close(s.Close)
	case "closed":
		closure := c.AwaitClose()
		for _, m := range closure.Unread {
			c.add(m)
		}
		if c.unread.Len() > 0 {
			c.differs(false, c.unread.String(), "output came before the close that no step received")
		}
		if closure.Code != s.Closed {
			c.differs(false, closure.Reason, "the close code: got %d, want %d", closure.Code, s.Closed)
		}
		if s.has("reason") && closure.Reason != p.text(s.Reason.Text) {
			c.differs(false, closure.Reason, "the reason of the close is not %q", s.Reason.Text)
		}
	}
}

func (c *socket) add(m runner.Message) {
	if m.Binary {
		c.differs(true, string(m.Data), "a binary frame came where text was awaited")
	}
	if c.unread.Write(m.Data); c.unread.Len() > limit.Message.Bytes {
		c.differs(true, "", "the socket sends text without end")
	}
}

func (c *socket) drop(bytes int) {
	rest := c.unread.String()[bytes:]
	c.unread.Reset()
	c.unread.WriteString(rest)
}

func (c *socket) differs(ends bool, got, format string, args ...any) {
	c.Cite()
	c.t.Differs(runner.Difference{Message: fmt.Sprintf(format, args...), Detail: fmt.Sprintf("got %.400q", got), In: traffic.InFrame, Ends: ends})
}
