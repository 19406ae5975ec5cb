package traffic

// An Observer is told of all that passes between a Client and its server, for
// what no single exchange shows.
type Observer interface {
	// Sending is called before a request goes out.
	Sending(req *Request, record *Record) Follower
}

// A Follower is told how one exchange goes on, before the sender is.
type Follower interface {
	// Answered is called once. The answer is zero if no whole one came.
	Answered(Answer)
	// Received is called for each event of a stream, and Ended after the last.
	Received(*Event)
	Ended()
}

type unfollowed struct{}

func (unfollowed) Answered(Answer) {}
func (unfollowed) Received(*Event) {}
func (unfollowed) Ended()          {}
