// Package report renders results for people and for CI: as terminal text,
// markdown, HTML, JUnit, SARIF, GitHub annotations and HAR.
//
// Whatever came from a server or a document is foreign text. Each format has
// one way to keep it text, and no renderer writes it any other way: package
// plain for terminals, the md functions for markdown, html/template, and
// encoding/xml.
package report
