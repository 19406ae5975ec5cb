package integration

import "github.com/ocsnap/ocsnap/internal/conform/runner"

// Stage puts a case of another family where this one's run: on their server, and
// in the Location that has the Integrations "vault" and "locker".
func Stage(c *runner.Case) {
	own := Cases()[0]
	c.Profile, c.Location = own.Profile, own.Location
}
