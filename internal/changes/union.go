package changes

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/changes/formula"
	"github.com/ocsnap/ocsnap/internal/changes/schema"
)

// A union pairs the branches of one kind: equal ones first, then by tag, then
// by likeness. A schema that is no union is a union of one.
type union struct {
	*schemaPair
	kind formula.Kinds
	// all holds the branches but for those that list scalars, which are listed.
	all, listed two[[]*schema.Branch]
	// left holds those that have no partner yet.
	left two[[]*schema.Branch]
}

// maxPairings bounds the changed branches times all branches, as each of the one
// is held against each of the other.
const maxPairings = 5_000_000

func (u *union) compare() {
	u.setAsideEqual()
	if (len(u.left[was])+len(u.left[now]))*(len(u.all[was])+len(u.all[now])) > maxPairings {
		u.addAsWhole("too many of its branches changed to tell them apart", u.set.Kinds(u.kind))
		return
	}
	if u.kind == formula.Object {
		u.splitTags()
	}
	for _, partners := range u.match() {
		u.link(u.pairOfBranches(partners, u.kind), u.needsGate(partners), nil)
	}
	for _, s := range sides {
		for _, b := range u.left[s] {
			u.addIfReal(u.unpaired(s, b))
		}
	}
}

func (u *union) setAsideEqual() {
	for _, s := range sides {
		taken := map[formula.Formula]bool{}
		for _, b := range u.all[s.other()] {
			taken[b.Formula] = true
		}
		for _, b := range u.all[s] {
			if !taken[b.Formula] && !u.set.Empty(b.Formula, u.set.Kinds(u.kind)) {
				u.left[s] = append(u.left[s], b)
			}
			taken[b.Formula] = true
		}
	}
}

// maxSplit bounds the values of a tag by which a branch is split.
const maxSplit = 200

// splitTags splits a branch whose tag has several values, if the other side
// has given those to several branches.
func (u *union) splitTags() {
	for _, s := range sides {
		var split []*schema.Branch
		for _, b := range u.left[s] {
			tag, ok := u.sharedTag(b, u.all[s.other()])
			if !ok {
				split = append(split, b)
				continue
			}
			i := slices.Index(u.all[s], b)
			u.all[s] = slices.Delete(u.all[s], i, i+1)
			for _, value := range tag.Values {
				part := b.Pin(tag.Name, value)
				split, u.all[s] = append(split, part), append(u.all[s], part)
			}
		}
		u.left[s] = split
	}
}

func (u *union) sharedTag(b *schema.Branch, others []*schema.Branch) (schema.Tag, bool) {
	for _, tag := range b.Tags() {
		if len(tag.Values) < 2 || len(tag.Values) > maxSplit || len(others) < 2 || b.Declares(tag.Name) == nil {
			continue
		}
		near := slices.DeleteFunc(slices.Clone(others), b.Apart)
		for _, other := range near {
			i := slices.IndexFunc(other.Tags(), func(t schema.Tag) bool { return t.Name == tag.Name })
			if i >= 0 && slices.ContainsFunc(near, func(third *schema.Branch) bool { return third.Refuses(other.Tags()[i]) }) {
				return tag, true
			}
		}
	}
	return schema.Tag{}, false
}

// match takes the likeliest partners out of left.
func (u *union) match() []two[*schema.Branch] {
	matched := u.matchByTags()
	type candidate struct {
		partners two[*schema.Branch]
		score    float64
	}
	var candidates []candidate
	for _, old := range u.left[was] {
		for _, new := range u.left[now] {
			if score := u.likeness(old, new); score > 0 {
				candidates = append(candidates, candidate{two[*schema.Branch]{old, new}, score})
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
	taken := two[map[*schema.Branch]bool]{{}, {}}
	for _, c := range candidates {
		if !taken[was][c.partners[was]] && !taken[now][c.partners[now]] {
			taken[was][c.partners[was]], taken[now][c.partners[now]] = true, true
			matched = append(matched, c.partners)
		}
	}
	u.dropTaken(taken)
	return matched
}

func (u *union) dropTaken(taken two[map[*schema.Branch]bool]) {
	for _, s := range sides {
		u.left[s] = slices.DeleteFunc(u.left[s], func(b *schema.Branch) bool { return taken[s][b] })
	}
}

// matchByTags pairs branches that alone have their tags, without trying every
// branch against every other.
func (u *union) matchByTags() (matched []two[*schema.Branch]) {
	if u.kind != formula.Object {
		return nil
	}
	byTags := two[map[string][]*schema.Branch]{{}, {}}
	for _, s := range sides {
		for _, b := range u.left[s] {
			key := spellTags(b.Tags())
			byTags[s][key] = append(byTags[s][key], b)
		}
	}
	taken := two[map[*schema.Branch]bool]{{}, {}}
	for _, old := range u.left[was] {
		if key := spellTags(old.Tags()); key != "" && len(byTags[was][key]) == 1 && len(byTags[now][key]) == 1 {
			new := byTags[now][key][0]
			taken[was][old], taken[now][new] = true, true
			matched = append(matched, two[*schema.Branch]{old, new})
		}
	}
	u.dropTaken(taken)
	return matched
}

// likeness is 0 for two branches that are not to be paired.
func (u *union) likeness(old, new *schema.Branch) float64 {
	named := old.Head.Name != "" && new.Head.Name != ""
	score := overlap(old.Names(), new.Names())
	switch {
	case named && old.Head.Name == new.Head.Name:
		score += 3
	case named && stem(old.Head.Name) == stem(new.Head.Name) && len(u.left[was]) == 1 && len(u.left[now]) == 1:
		score += 2
	}
	if u.kind != formula.Object {
		if u.set.Empty(old.Formula, new.Formula, u.set.Kinds(u.kind)) {
			return score + 0.5
		}
		return score + 1
	}
	if slices.ContainsFunc(old.Tags(), func(tag schema.Tag) bool { return u.singlesOut(tag, old, new) }) {
		score += 4
	}
	sole := len(u.all[was]) == 1 && len(u.all[now]) == 1
	switch {
	case !old.Apart(new) && (score > 0 || len(u.left[was]) == 1 && len(u.left[now]) == 1):
		return score + 8
	case score >= 2:
		return score
	case sole && !named:
		return 1
	}
	return 0
}

// singlesOut reports whether two branches are the only ones with a tag.
func (u *union) singlesOut(tag schema.Tag, old, new *schema.Branch) bool {
	if new.Declares(tag.Name) == nil || new.Refuses(tag) {
		return false
	}
	for s, own := range [...]*schema.Branch{old, new} {
		if slices.ContainsFunc(u.all[s], func(b *schema.Branch) bool { return b != own && !b.Refuses(tag) }) {
			return false
		}
	}
	return true
}

// overlap is the share of names that two lists have in common.
func overlap(these, those []string) float64 {
	all := len(distinct(these, those))
	return float64(len(these)+len(those)-all) / float64(max(1, all))
}

// needsGate reports whether something other than its partner may allow a value
// of a branch.
func (u *union) needsGate(partners two[*schema.Branch]) bool {
	if !u.flat[was].Exact || !u.flat[now].Exact || u.way != nil && u.kind != formula.Object {
		return true
	}
	for _, s := range sides {
		overlaps := func(b *schema.Branch) bool {
			return b != partners[s] && (u.kind != formula.Object || !b.Apart(partners[s.other()]))
		}
		if len(u.listed[s]) > 0 || slices.ContainsFunc(u.all[s], overlaps) {
			return true
		}
	}
	return false
}

// unpaired describes a branch that only one side has.
func (u *union) unpaired(s side, b *schema.Branch) difference {
	diff := difference{goals: goal(s, u.set.All(b.Formula, u.set.Kinds(u.kind))), inferred: true}
	if s == now {
		diff.edited = b.Head.Node
	}
	verb := two[string]{" removed", " added"}[s]
	if s == was {
		diff.loses, diff.gone = hasNames(b), b.Head.Node
	}
	switch label := u.label(b, u.all[s.other()]); {
	case label != "":
		diff.rule, diff.detail = two[*Rule]{variantRemoved, variantAdded}[s], "variant "+label+verb
		diff.additive, diff.hint = true, u.retagged(s, b)
	case len(u.all[s.other()]) == 0:
		diff.rule = two[*Rule]{branchRemoved, branchAdded}[s]
		diff.detail = two[string]{"is now", "is no longer"}[s] + " limited to listed values"
		diff.loses = s == now
	default:
		diff.rule = two[*Rule]{branchRemoved, branchAdded}[s]
		diff.detail = "branch " + u.spellBranch(b) + verb
	}
	return diff
}

// label names a branch by the tags that tell it from all the others. It is
// empty if they do not.
func (u *union) label(b *schema.Branch, others []*schema.Branch) string {
	if u.kind != formula.Object || slices.ContainsFunc(others, func(other *schema.Branch) bool { return !b.Apart(other) }) {
		return ""
	}
	var telling []schema.Tag
	others = slices.Clone(others)
	for _, tag := range b.Tags() {
		before := len(others)
		others = slices.DeleteFunc(others, func(other *schema.Branch) bool { return other.Refuses(tag) })
		if len(others) < before {
			telling = append(telling, tag)
		}
	}
	if len(telling) == 0 {
		return u.spellBranch(b)
	}
	return spellTags(telling)
}

func spellTags(tags []schema.Tag) string {
	spelled := make([]string, len(tags))
	for i, tag := range tags {
		spelled[i] = tag.Name + "=" + strings.Join(spellValues(tag.Values), "|")
	}
	slices.Sort(spelled)
	return strings.Join(spelled, " ")
}

func (u *union) spellBranch(b *schema.Branch) string {
	switch {
	case b.Head.Name != "":
		return b.Head.Name
	case u.kind == formula.Object && len(b.Names()) > 0:
		return "{" + list(b.Names()) + "}"
	}
	words := []string{kindNames[u.kind]}
	for _, family := range schema.Families {
		if _, text, _ := b.Constraint(family); text != "" && family.Kinds&u.kind != 0 {
			words = append(words, text)
		}
	}
	return strings.Join(words, ", ")
}

// retagged hints at the one variant of the other side that has the same
// properties under another tag.
func (u *union) retagged(s side, b *schema.Branch) string {
	isTag := map[string]bool{}
	for _, tag := range b.Tags() {
		isTag[tag.Name] = true
	}
	twins := slices.DeleteFunc(slices.Clone(u.left[s.other()]), func(other *schema.Branch) bool {
		return overlap(b.Names(), other.Names()) < 1 || slices.ContainsFunc(b.Names(), func(name string) bool {
			return !isTag[name] && b.Property(name).Formula != other.Property(name).Formula
		})
	})
	if len(twins) != 1 {
		return ""
	}
	return "probably renamed " + two[string]{"to ", "from "}[s] + u.label(twins[0], u.all[s])
}
