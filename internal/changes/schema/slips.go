package schema

import (
	"crypto/sha256"
	"fmt"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/document/openapi"
)

// slipNote starts the note that an unread slip leaves in a formula.
const slipNote = "unread "

// Slip returns a digest of what is unread, and of all that it refers to.
func Slip(unread *contract.Node) string {
	digest := sha256.New()
	seen := map[*contract.Node]bool{unread: true}
	todo := []*contract.Node{unread}
	var follow func(n *contract.Node)
	follow = func(n *contract.Node) {
		if target := n.Ref(); target != nil && !seen[target] {
			seen[target], todo = true, append(todo, target)
		}
		for item := range n.Items() {
			follow(item)
		}
		for _, member := range n.Members() {
			follow(member)
		}
	}
	for i := 0; i < len(todo); i++ {
		digest.Write([]byte(JSON(todo[i])))
		follow(todo[i])
	}
	return fmt.Sprintf("%x", digest.Sum(nil))
}

// Slips returns the digests of the slips in a schema, but for those in a member
// or an item that is compared by itself, with the node that holds each.
func (r *Reader) Slips(s *Schema) map[string]*contract.Node {
	slips := map[string]*contract.Node{}
	seen := map[*Schema]bool{}
	for todo := []*Schema{s}; len(todo) > 0; todo = todo[1:] {
		if s = todo[0]; seen[s] {
			continue
		}
		seen[s], todo = true, append(todo, s.all...)
		for _, u := range s.unions {
			todo = append(todo, u.members...)
		}
		if unread := s.Node.Get(openapi.UnreadKey); unread != nil {
			slips[Slip(unread)] = s.Node
		}
		for _, c := range s.constraints {
			for _, digest := range r.set.Notes(c.formula, slipNote) {
				slips[digest] = s.Node
			}
		}
	}
	return slips
}
