package normalise

import (
	"maps"
	"slices"
)

func Steps() []string { return slices.Sorted(maps.Keys(rewrites)) }
