// Package runner runs conformance cases against a real opencode server.
//
// A case checks one claim through a T, whose requests and answers are all held
// against the document. A mismatch is one line that says how the server
// differed; a tolerance excuses one such line. A profile is a way to configure a
// server, and a site is a running server with its seal, its mock model and its
// Locations. A Location is a folder that the server opens as a project.
//
// docs/writing-cases.md is the guide.
package runner

import (
	"time"

	"github.com/ocsnap/ocsnap/internal/traffic"
)

// Case is one claim about the server, and the steps that check it.
type Case struct {
	// ID is a slash path, family first.
	ID string
	// Claim is one sentence.
	Claim string
	// Advice is for a claim that holds and still trips clients. Reports show it where the case does not fail.
	Advice  string
	Runtime Runtime
	// Needs names operations without which the case is skipped. Calling one that
	// the document or the server lacks skips it too.
	Needs []string
	// Tools names programs without which the case is skipped.
	Tools []string
	// Unix skips the case on Windows.
	Unix bool

	// Profile configures the server; nil is the default.
	Profile *Profile
	Server  Sharing
	// Location is where the case works. Nil is a git repository with one commit
	// that it shares with other cases, and whose files it must leave alone.
	Location *Location

	// Slow marks a case that waits out a real timer.
	Slow bool
	// ReadOnly marks a case that changes nothing and needs no fixture, and so
	// may run against somebody's own server.
	ReadOnly bool
	// OfDocuments marks a case whose mismatches quote nothing but documents, so
	// that they are shown whole even from somebody's own server.
	OfDocuments bool
	// Timeout bounds the whole case. Zero is two minutes, or ten for a slow case.
	Timeout time.Duration

	// Subject is the operation that a derived case is about. Its mismatches leave
	// the operation out, so that one tolerance can name them for a whole family.
	Subject string
	// Concern is set by the suite. A case without one is a user's own: no scope
	// leaves it out, or sets a mismatch of it aside.
	Concern *Concern

	// File names the case file of a user's own case, and Path is where it lies.
	File, Path string
	// Reach says how a user's case could get at files or programs. It then runs
	// only on a confined server.
	Reach string
	// Compiled marks a case of a user's Go program, which no command of ocsnap can run.
	Compiled bool

	Run func(*T)
}

// Runtime is a major version of opencode.
type Runtime int

// A case is for 2.x unless it says otherwise.
const (
	V2 Runtime = iota
	V1
	AnyRuntime
)

func (r Runtime) String() string {
	return [...]string{"2.x", "1.x", "any"}[r]
}

// Sharing says which server a case gets.
type Sharing int

const (
	// SharedServer runs the case beside all others of the same profile.
	SharedServer Sharing = iota
	// OwnServer starts a server for the case alone, which it may disturb or stop.
	OwnServer
	// NoServer gives the case an empty seal, in which it starts what it needs.
	NoServer
)

// Profile is a way to configure a server. In Config, Env and Files,
// ${MODEL_URL} stands for the mock model's origin and ${HOME} for the server's home.
type Profile struct {
	// Name identifies the profile; cases that share a server share its name.
	Name string
	// Config is a JSON object, merged as in RFC 7386 over the configuration that
	// makes the mock the default model.
	Config string
	// Env is laid over the sealed environment; "" removes a variable.
	Env map[string]string
	// Files are written under the server's home.
	Files Files

	confined bool
}

// Location describes a folder for the server to open, which costs it about half
// a second of CPU. Its files may also use ${DIR}, the folder itself.
type Location struct {
	// Name makes the folder once for all cases on a server. Without a name, each
	// case gets its own.
	Name  string
	Files Files
	// Git makes the folder a repository, with Files as its one commit on main.
	Git bool
	// ConfigOptional says that its cases hold even on a server that ignores the
	// folder's configuration, or else call NeedProjectConfig.
	ConfigOptional bool
}

// Files maps slash paths to contents. One that starts with "#!" is executable.
type Files = map[string]string

// The values that a case gets from the wire.
type (
	Event   = traffic.Event
	Message = traffic.Message
)
