package checks

// A Finding is one thing that does not hold, or that was not checked.
type Finding struct {
	// Subject words what the message is about, for a reader: a file, a case or an item.
	Subject string `json:"subject"`
	Message string `json:"message"`
	// Rule names the kind of finding, such as "file-changed".
	Rule string `json:"rule,omitempty"`
	Place
	// Operation is the id, or the method and path, of the operation concerned.
	Operation string `json:"operation,omitempty"`
	// Advice says what to do, where the message does not.
	Advice string `json:"advice,omitempty"`
}

// A Place is a file of the project, and a line of it if one is at fault.
type Place struct {
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
}

// Advise returns the finding with advice.
func (f Finding) Advise(advice string) Finding {
	f.Advice = advice
	return f
}

// At returns the finding at a line of its file.
func (f Finding) At(line int) Finding {
	f.Line = line
	return f
}

// What returns the message and the advice.
func (f Finding) What() string {
	if f.Advice == "" {
		return f.Message
	}
	return f.Message + "; " + f.Advice
}

func (f Finding) String() string { return f.Subject + ": " + f.What() }
