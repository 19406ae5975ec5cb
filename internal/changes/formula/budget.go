package formula

// Inclusion is exponential at worst, so each question has a budget of steps,
// which shrinks whenever it runs out. All are paid from one reserve, which grows
// only with the formulas read and the questions asked. So many questions about
// one wide formula cannot cost the square of its width.
const (
	fullBudget  = 20_000_000
	leastBudget = 100_000

	firstReserve = 5 * fullBudget
	perFormula   = 200
	perQuestion  = 2_000
)

type budget struct {
	most, reserve int
	// given is what the current question began with.
	given, left int
}

// refuel settles the last question and begins another.
func (s *solver) refuel() {
	if s.left < 0 && s.given == s.most {
		s.most = max(s.most/2, leastBudget)
	}
	s.reserve += perQuestion - (s.given - max(s.left, 0))
	s.given = min(s.most, s.reserve)
	s.left = s.given
	if len(s.members) > 0 {
		clear(s.members)
	}
}

func (b *budget) spend(steps int) bool {
	b.left -= steps
	return b.left >= 0
}
