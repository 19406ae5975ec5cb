package report

import (
	"fmt"
	"strings"

	"github.com/ocsnap/ocsnap/internal/gate"
)

// Bisection is what `bisect` found.
type Bisection gate.Bisection

func (b Bisection) outline() outline {
	cases := each(b.Cases, func(c gate.Shift) item {
		return item{state: state{fmt.Sprintf("%s → %s", c.Before, c.After), string(c.After)}, Subject: c.ID, Open: true, Body: parts{
			facts{words("new", c.New...), words("fixed", c.Fixed...)},
		}}
	})
	stepped := each(b.SteppedOver, func(u gate.Unjudged) item {
		return item{state: state{"stepped over", "neutral"}, Subject: u.Version, Title: u.Reason}
	})
	conclusion := fmt.Sprintf("Changed between %s and %s, which are neighbours among the published releases.", b.Before, b.After)
	switch {
	case b.After == "":
		conclusion = fmt.Sprintf("%s and %s behave alike, so there is nothing to search for. If a change came and went, give a release in between as one end.", b.From, b.To)
	case len(b.Between) > 0:
		conclusion = fmt.Sprintf("Changed between %s and %s. No closer pair is known, since %s could not be judged.", b.Before, b.After, strings.Join(b.Between, ", "))
	}
	return outline{Body: parts{items(cases), items(stepped)}, Summary: parts{lines(conclusion)}}
}
