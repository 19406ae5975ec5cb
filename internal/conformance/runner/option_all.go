package runner

// All applies several options as one.
func All(opts ...Option) Option {
	return func(r *request) {
		for _, opt := range opts {
			opt(r)
		}
	}
}
