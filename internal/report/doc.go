// Package report renders results for people and for CI.
//
// Of picks the builder for a result, which arranges it as an outline (see
// outline.go); text.go, markdown.go and html.go each render any outline. A
// result with findings also has problems, for SARIF and annotations, and a run
// or a gate has test cases, for JUnit.
//
// A builder passes text on as it came. Only renderers escape it.
package report
