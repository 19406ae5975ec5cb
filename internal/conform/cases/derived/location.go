package derived

import (
	"net/http"
	"slices"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
	"github.com/ocsnap/ocsnap/internal/document/api"
)

// namesItsLocation tells a read that needs nothing but a Location, and says in its answer which that was.
func namesItsLocation(op *api.Operation) bool {
	answer := concrete(api.Media(op.Response(http.StatusOK).Get("content"), jsonType).Get("schema"))
	return op.Method == http.MethodGet && op.Parameter(inQuery, "location") != nil && len(op.Slots()) == 0 &&
		callable(op) && api.Requires(answer, "location") &&
		!slices.ContainsFunc(queryParameters(op), func(p *contract.Node) bool { return p.Get("required").IsTrue() })
}

func twoLocations(p *probe) {
	if p.t.Runtime() == runner.V1 {
		p.t.Skipf("the preview API of 1.x promises nothing of its Locations")
	}
	for _, dir := range []string{p.t.Dir(), scene.OtherRepository(p.t)} {
		p.t.Setup(func() { scene.Activated(p.t, runner.In(dir)) })
		res := p.send(anyDeclared, p.bare(), runner.In(dir))
		if res.Status == http.StatusForbidden {
			p.t.Skipf("the feature is switched off")
		}
		var answer struct{ Location scene.Place }
		res.Decode(&answer)
		p.t.True(answer.Location.Directory == dir, "the answer is not that of the Location which was asked for")
	}
	p.t.Shows(p.op.String(), "location")
}
