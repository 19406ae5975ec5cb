// Package repotest tests what belongs to the repository as a whole: its docs,
// its packages for release, its workflows and its exported API.
package repotest
