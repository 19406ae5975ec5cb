package openapi

import "regexp"

// Placeholder matches a parameter's place in a path template.
var Placeholder = regexp.MustCompile(`\{[^{}]*\}`)

// Shape returns a path template without the names of its parameters.
func Shape(template string) string { return Placeholder.ReplaceAllLiteralString(template, "{}") }

// IsMethod reports whether a member of a path item is an operation.
func IsMethod(key string) bool { return forms[pathItem].members[key] == slot{operation, one} }

// MoreMethodsKey is the member of a path item that maps other methods, spelled
// as they are sent, to their operations.
const MoreMethodsKey = "additionalOperations"
