package explore

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"github.com/ocsnap/ocsnap/internal/conform/casefile"
	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
)

// playsPerServer keeps the memory of the server, the mock and the live stream flat.
const playsPerServer = 80

var errUnconfined = errors.New("the sequence needs the confined seal")

// A stage plays sequences.
type stage interface {
	play(sequence) (runner.Played, error)
	// renew has the next sequence meet a server on which nothing was played.
	renew()
}

// servers is the real stage.
type servers struct {
	*runner.Series
	plays int  // on this server
	spent bool // it is lost, or to be replaced
}

func (s *servers) renew() { s.spent = s.plays > 0 }

// play runs the text of a file, so that what is written down is what failed.
func (s *servers) play(q sequence) (runner.Played, error) {
	cases, err := casefile.Parse("a sequence", q.file(head("explore/sequence", "It keeps the document and the invariants.")))
	if err != nil {
		return runner.Played{}, fmt.Errorf("a sequence is no case file: %w", err)
	}
	c := cases[0].Runnable()
	if c.Reach != "" && !s.Confined() {
		return runner.Played{}, errUnconfined
	}
	if !s.spent && s.plays > 0 {
		swept := s.Play(sweep)
		s.spent = swept.Lost != "" || swept.Error != "" || slices.ContainsFunc(swept.Mismatches, func(m runfile.Mismatch) bool { return m.Ends })
	}
	if s.spent {
		if err := s.Renew(); err != nil {
			return runner.Played{}, err
		}
		s.plays = 0
	}
	played := s.Play(c)
	s.plays++
	s.spent = played.Lost != "" || s.plays >= playsPerServer
	return played, nil
}

// sweep removes the sessions and grants that a sequence has left, so that the next
// one finds the server much as a fresh one is. If it cannot finish, the server is replaced.
var sweep = runner.Case{ID: "explore/sweep", Run: func(t *runner.T) {
	for _, collection := range []string{"/api/session", "/api/permission/saved"} {
		var listed struct {
			Data []struct {
				ID       string `json:"id"`
				ParentID string `json:"parentID"`
			} `json:"data"`
		}
		here := runner.Query("location[directory]", t.Dir())
		t.Raw(http.MethodGet, collection, here).Decode(&listed)
		for _, item := range listed.Data {
			if item.ParentID == "" {
				t.Raw(http.MethodDelete, collection+"/"+url.PathEscape(item.ID), here)
			}
		}
	}
}}
