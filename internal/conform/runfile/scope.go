package runfile

// Scope is what a gate's run left alone, because its project declines some operations.
type Scope struct {
	// Declined holds "METHOD /path" of each such operation.
	Declined []string `json:"declined"`
	// LeftOut counts the cases that concern no other operation. They are not among the run's cases.
	LeftOut int `json:"leftOut"`
	// SetAside holds the mismatches of declined operations that the other cases met in passing.
	SetAside []Aside `json:"setAside,omitempty"`
}

// Aside is a mismatch that fails nothing, since the operation at fault is declined.
type Aside struct {
	Case      string `json:"case"`
	Operation string `json:"operation"`
	Mismatch  string `json:"mismatch"`
}
