package traffic

// An Observer is told of all that passes between a Client and its server, for
// what no single exchange shows.
type Observer interface {
	// Sending is called before a request goes out.
	Sending(req *Request, record *Record) Follower
}

// A Follower is told how one exchange goes on, before the sender is.
type Follower interface {
	// Answered is called once, and returns what else is wrong with the answer. That is zero if no whole one came.
	Answered(Answer) []Finding
	// Received is called for each event of a stream, and Ended after the last.
	Received(*Event)
	Ended()
}

type unfollowed struct{}

func (unfollowed) Answered(Answer) []Finding { return nil }
func (unfollowed) Received(*Event)           {}
func (unfollowed) Ended()                    {}
