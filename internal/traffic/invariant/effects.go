package invariant

import (
	"cmp"
	"slices"
	"strings"
)

// A role is what an event is in the life of a thing.
type role int

const (
	changes role = iota
	changesOnce
	begins
	// shows begins a thing, or changes it if it has begun.
	shows
	ends
	// repeats says again what is known of it.
	repeats
)

// An effect is what an event type does to one thing.
type effect struct {
	kind kind
	role role
	// id returns the thing's id, or "" if this event has no such effect.
	id func(*event) string
	// facts says, between spaces, what a read of the thing then gives:
	//
	//	title          what the event's data has at the same place
	//	text=a/b       what it has at a/b
	//	a=../b         what the event has at b, beside its data
	//	a=^b           what the session's b was
	//	type='idle     that string
	//	revert=        nothing
	//	time/idle?=!   something
	//	cost=*         anything
	//	/info          each member that this object of the data has, or "/" for the data itself
	facts string
}

func at(pointer string) func(*event) string {
	return func(e *event) string { return text(e.data.At(pointer)) }
}

// ofEvent is the id that upstream gives a message which an event makes.
func ofEvent(e *event) string { return "msg_" + strings.TrimPrefix(e.ID, "evt_") }

func when(ok func(*event) bool, id func(*event) string) func(*event) string {
	return func(e *event) string {
		if !ok(e) {
			return ""
		}
		return id(e)
	}
}

func has(member string) func(*event) bool {
	return func(e *event) bool { return present(e.data.Get(member)) }
}

// A shutdown suspends a turn, and gives it no outcome.
func endsTurn(e *event) bool { return text(e.data.Get("reason")) != "shutdown" }

// partID names a part of a 2.x message, which has no id of its own: a tool's by its call, any other by its ordinal.
func partID(messageID, partType, within string) string {
	return messageID + "/" + partType + "/" + within
}

func partOf(partType string) func(*event) string {
	return func(e *event) string {
		within := text(e.data.Get("id"))
		if ordinal := e.data.Get("ordinal"); ordinal != nil {
			within = ordinal.Text
		}
		return partID(stepID(e), partType, within)
	}
}

// aliased gives the events of one shell or compaction the message that the first of them made.
func aliased(pointer string, first bool) func(*event) string {
	return func(e *event) string {
		if e.session == nil {
			return ""
		}
		aliases, name := e.session.log.aliases, text(e.data.At(pointer))
		if first {
			delete(aliases, name)
		}
		id := cmp.Or(text(e.data.Get("inputID")), aliases[name], ofEvent(e))
		if aliases[name] = id; !first {
			delete(aliases, name)
		}
		return id
	}
}

var (
	sessionID = at("/sessionID")
	stepID    = at("/assistantMessageID")
	inboxID   = at("/inboxID")
)

const (
	model    = " model/id model/providerID"
	newborn  = " outcome= revert= time/archived?= time/viewed?= time/idle?= tokens/input=0 tokens/output=0"
	finished = " time/completed?=!"
)

var ofShell = effect{shell, repeats, at("/shell/id"), "command=shell/command cwd=shell/cwd file=shell/file metadata=shell/metadata"}

var effectsOnV2 = map[string][]effect{
	"session.created": {{session, begins, sessionID, "title agent parentID projectID metadata permissions location/directory fork=" + model + newborn}},
	"session.forked":  {{session, begins, sessionID, "parentID= fork/sessionID=parentID fork/boundary=boundary" + newborn}},
	"session.deleted": {{session, ends, sessionID, ""}},

	"session.renamed":          {{session, changes, sessionID, "title"}},
	"session.metadata.updated": {{session, changes, sessionID, "metadata"}},
	"session.permissions":      {{session, changes, sessionID, "permissions"}},
	"session.archived":         {{session, changes, sessionID, "time/archived?=!"}},
	"session.unarchived":       {{session, changes, sessionID, "time/archived?="}},
	"session.viewed":           {{session, changes, sessionID, "time/viewed?=!"}},
	"session.usage.updated":    {{session, changes, sessionID, "tokens/input tokens/output"}},
	"session.revert.staged":    {{session, changes, sessionID, "revert"}},
	"session.revert.cleared":   {{session, changes, sessionID, "revert="}},
	"session.revert.committed": {{session, changes, sessionID, "revert="}},
	"session.agent.selected": {
		{session, changes, sessionID, "agent"},
		{message, begins, ofEvent, "type='agent-switched agent"}, {message, changes, when(has("previous"), ofEvent), "previous"},
	},
	"session.model.selected": {
		{session, changes, sessionID, model},
		{message, begins, ofEvent, "type='model-switched" + model}, {message, changes, when(has("previous"), ofEvent), "previous/id previous/providerID"},
	},
	"session.moved": {
		{message, begins, ofEvent, "type='location-switched location/directory projectID previous/projectID=^projectID previous/location/directory=^location/directory"},
		{session, changes, sessionID, "location/directory projectID"},
	},

	"session.execution.succeeded": {
		{session, changes, sessionID, "outcome='succeeded time/idle?=!"},
		{message, begins, ofEvent, "type='idle outcome='succeeded"},
	},
	"session.execution.failed": {
		{session, changes, sessionID, "outcome='failed time/idle?=!"},
		{message, begins, ofEvent, "type='idle outcome='failed error"},
	},
	"session.execution.interrupted": {
		{session, changes, when(endsTurn, sessionID), "outcome='interrupted time/idle?=!"},
		{message, begins, when(endsTurn, ofEvent), "type='idle outcome='interrupted"},
	},

	"session.inbox.enqueued":         {{inboxItem, begins, inboxID, "sessionID type=item/type delivery=item/delivery payload=item/payload"}},
	"session.inbox.delivery.changed": {{inboxItem, changes, inboxID, "delivery"}},
	"session.inbox.delivered":        {{inboxItem, ends, inboxID, "delivery=*"}},
	"session.inbox.cancelled":        {{inboxItem, ends, inboxID, ""}},

	"session.instructions.updated": {{message, begins, when(has("text"), ofEvent), "type='system text"}},
	"session.synthetic":            {{message, begins, ofEvent, "type='synthetic text description"}},
	"session.skill.activated":      {{message, begins, ofEvent, "type='skill skill=id name text"}},
	"session.compaction.started":   {{message, begins, aliased("/none", true), "type='compaction status='running reason"}},
	"session.compaction.ended":     {{message, shows, aliased("/none", false), "type='compaction status='completed reason summary=text tokens metadata/keepID=../metadata/keepID" + model}},
	"session.compaction.failed":    {{message, shows, aliased("/none", false), "type='compaction status='failed reason error"}},
	"session.shell.started": {
		{message, begins, aliased("/shell/id", true), "type='shell shellID=shell/id command=shell/command status=shell/status"}, ofShell,
	},
	"session.shell.ended": {
		{message, changes, aliased("/shell/id", false), "command=shell/command status=shell/status exit=shell/exit output" + finished}, ofShell,
	},

	"session.step.started": {
		{message, shows, stepID, "type='assistant agent finish= error= retry= time/streamed?=" + model},
		{message, changes, when(has("snapshot"), stepID), "snapshot/start=snapshot"},
	},
	"session.step.streamed":   {{message, changes, stepID, "time/streamed?=!"}},
	"session.step.ended":      {{message, changes, stepID, "finish rawFinish tokens snapshot/end=snapshot snapshot/files=files" + finished}},
	"session.step.failed":     {{message, changes, stepID, "finish=* error retry= snapshot/end=snapshot" + finished}},
	"session.retry.scheduled": {{message, changes, stepID, "retry=*"}},

	"session.text.started":       {{part, shows, partOf("text"), "text=*"}},
	"session.text.ended":         {{part, changes, partOf("text"), "text"}},
	"session.reasoning.started":  {{part, shows, partOf("reasoning"), "text=*"}},
	"session.reasoning.ended":    {{part, changes, partOf("reasoning"), "text"}},
	"session.tool.input.started": {{part, shows, partOf("tool"), "name state/status='streaming"}},
	"session.tool.called":        {{part, changes, partOf("tool"), "state/status='running state/input=input"}},
	"session.tool.success":       {{part, changes, partOf("tool"), "state/status='completed state/content=content state/metadata=metadata"}},
	"session.tool.failed":        {{part, changes, partOf("tool"), "state/status='error state/error=error state/metadata=metadata"}},

	"permission.asked":   {{permission, begins, at("/id"), "/"}},
	"permission.replied": {{permission, ends, at("/requestID"), ""}},
	"form.created":       {{form, begins, at("/form/id"), "/form"}},
	"form.replied":       {{form, ends, at("/id"), "state/status='answered state/answer=answer"}},
	"form.cancelled":     {{form, ends, at("/id"), "state/status='cancelled"}},

	"shell.created": {{shell, begins, at("/info/id"), "command=info/command cwd=info/cwd shell=info/shell file=info/file metadata=info/metadata status=info/status"}},
	"shell.exited":  {{shell, changesOnce, at("/id"), "status exit"}},
	"shell.deleted": {{shell, ends, at("/id"), ""}},
	"pty.created":   {{terminal, begins, at("/info/id"), "/info"}},
	"pty.updated":   {{terminal, changes, at("/info/id"), "/info"}},
	"pty.exited":    {{terminal, changesOnce, at("/id"), "status='exited exitCode"}},
	"pty.deleted":   {{terminal, ends, at("/id"), ""}},
	"persistent-pty.added": {
		{terminal, begins, at("/terminal/id"), "sessionID command=terminal/command args=terminal/args pid=terminal/pid"},
	},
	"persistent-pty.updated": {{terminal, changes, at("/terminal/id"), "sessionID command=terminal/command args=terminal/args pid=terminal/pid"}},
	"persistent-pty.removed": {{terminal, ends, at("/ptyID"), ""}},
}

// delivered is what an inbox item of these types becomes. Its facts are of the event that enqueued it.
var delivered = effect{message, begins, inboxID, "type=item/type text=item/payload/text description=item/payload/description " +
	"files=item/payload/files agents=item/payload/agents skills=item/payload/skills metadata=item/payload/metadata"}

var becomeMessages = []string{"user", "synthetic"}

var effectsOnV1 = map[string][]effect{
	"session.created":      {{session, begins, at("/info/id"), "title=info/title parentID=info/parentID"}},
	"session.updated":      {{session, changes, at("/info/id"), "title=info/title parentID=info/parentID"}},
	"session.deleted":      {{session, ends, at("/info/id"), ""}},
	"message.updated":      {{message, shows, at("/info/id"), "/info"}},
	"message.removed":      {{message, ends, at("/messageID"), ""}},
	"message.part.updated": {{part, shows, at("/part/id"), "/part"}},
	"message.part.removed": {{part, ends, at("/partID"), ""}},
	"permission.asked":     {{permission, begins, at("/id"), "/"}},
	"permission.replied":   {{permission, ends, at("/requestID"), ""}},
	"question.asked":       {{question, begins, at("/id"), "/"}},
	"question.replied":     {{question, ends, at("/requestID"), ""}},
	"question.rejected":    {{question, ends, at("/requestID"), ""}},
	"pty.created":          {{terminal, begins, at("/info/id"), "/info"}},
	"pty.updated":          {{terminal, changes, at("/info/id"), "/info"}},
	"pty.exited":           {{terminal, changesOnce, at("/id"), "status=* exitCode=*"}},
	"pty.deleted":          {{terminal, ends, at("/id"), ""}},
}

var roleByVerb = map[string]role{
	"created": begins, "asked": begins, "added": begins,
	"deleted": ends, "replied": ends, "rejected": ends, "removed": ends, "cancelled": ends,
}

// effectsByName guesses those of an event type that the tables lack: the
// family names a kind of thing, the verb a role, and one id other than the session's the thing.
func effectsByName(e *event) []effect {
	role, ok := roleByVerb[e.verb]
	var ids []string
	for _, object := range e.objects() {
		for _, member := range object.Members {
			if id := text(member.Value); namesID(member.Key) && prefixOf(id) != "" && prefixOf(id) != "ses" && !slices.Contains(ids, id) {
				ids = append(ids, id)
			}
		}
	}
	if !ok || len(ids) != 1 {
		return nil
	}
	return []effect{{kind(e.family), role, func(*event) string { return ids[0] }, ""}}
}
