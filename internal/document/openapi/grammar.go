package openapi

import "strings"

// A role is what a value stands for at its place in the document.
type role uint8

const (
	// Objects.
	document role = iota + 1
	components
	paths
	pathItem
	operation
	parameter
	header
	requestBody
	responses
	response
	mediaType
	encoding
	callback
	effectStream
	requirement
	opaque // an object that may be a reference, and is not looked into
	schema
	// Leaves.
	text
	flag
	number
	positive
	count
	bound
	array
	names
	types
	pattern
	location
)

// A slot says what one member holds: a value of the role, or several.
type slot struct {
	role  role
	shape shape
}

type shape uint8

const (
	one shape = iota
	listOf
	mapOf
)

// A form lists the members of an object that ocsnap relies on.
type form struct {
	name     string
	members  map[string]slot
	rest     slot // for other members, extensions aside
	required []string
	// noRef is set where OpenAPI has no reference and "$ref" is only a name.
	noRef bool
}

func (f *form) slotOf(key string) slot {
	s, known := f.members[key]
	if !known && !strings.HasPrefix(key, "x-") {
		return f.rest
	}
	return s
}

var parameterMembers = map[string]slot{
	"name": {text, one}, "in": {location, one}, "required": {flag, one}, "style": {text, one},
	"explode": {flag, one}, "schema": {schema, one}, "content": {mediaType, mapOf}, "examples": {opaque, mapOf},
}

var forms = [...]form{
	document: {name: "the document", noRef: true, members: map[string]slot{
		"paths": {paths, one}, "webhooks": {pathItem, mapOf}, "components": {components, one},
		"security": {requirement, listOf},
	}},
	components: {name: "components", noRef: true, members: map[string]slot{
		"schemas": {schema, mapOf}, "responses": {response, mapOf}, "parameters": {parameter, mapOf},
		"examples": {opaque, mapOf}, "requestBodies": {requestBody, mapOf}, "headers": {header, mapOf},
		"securitySchemes": {opaque, mapOf}, "links": {opaque, mapOf}, "callbacks": {callback, mapOf},
		"pathItems": {pathItem, mapOf}, "mediaTypes": {mediaType, mapOf},
	}},
	paths: {name: "paths", noRef: true, rest: slot{pathItem, one}},
	pathItem: {name: "a path item", members: map[string]slot{
		"get": {operation, one}, "put": {operation, one}, "post": {operation, one}, "delete": {operation, one},
		"options": {operation, one}, "head": {operation, one}, "patch": {operation, one}, "trace": {operation, one},
		"query": {operation, one}, MoreMethodsKey: {operation, mapOf}, "parameters": {parameter, listOf},
	}},
	operation: {name: "an operation", members: map[string]slot{
		"operationId": {text, one}, "parameters": {parameter, listOf}, "requestBody": {requestBody, one},
		"responses": {responses, one}, "callbacks": {callback, mapOf}, "security": {requirement, listOf},
		"deprecated": {flag, one},
	}},
	parameter:   {name: "a parameter", members: parameterMembers, required: []string{"name", "in"}},
	header:      {name: "a header", members: parameterMembers},
	requestBody: {name: "a request body", members: map[string]slot{"required": {flag, one}, "content": {mediaType, mapOf}}},
	responses:   {name: "responses", noRef: true, rest: slot{response, one}},
	response: {name: "a response", members: map[string]slot{
		"headers": {header, mapOf}, "content": {mediaType, mapOf}, "links": {opaque, mapOf},
	}},
	mediaType: {name: "a media type", members: map[string]slot{
		"schema": {schema, one}, "itemSchema": {schema, one}, "encoding": {encoding, mapOf}, "examples": {opaque, mapOf},
		"prefixEncoding": {encoding, listOf}, "itemEncoding": {encoding, one}, "x-effect-stream": {effectStream, one},
	}},
	encoding: {name: "an encoding", members: map[string]slot{
		"headers": {header, mapOf}, "encoding": {encoding, mapOf}, "prefixEncoding": {encoding, listOf}, "itemEncoding": {encoding, one},
	}},
	callback: {name: "a callback", rest: slot{pathItem, one}},
	effectStream: {name: "x-effect-stream", members: map[string]slot{
		"causeSchema": {schema, one}, "errorSchema": {schema, one},
	}},
	requirement: {name: "a security requirement", noRef: true, rest: slot{text, listOf}},
	opaque:      {name: "this"},
	schema:      {name: "a schema", members: schemaMembers},
}

var schemaMembers = map[string]slot{
	"$id": {text, one}, "$anchor": {text, one}, "$dynamicAnchor": {text, one}, "$dynamicRef": {text, one},
	"$defs": {schema, mapOf}, "definitions": {schema, mapOf},

	"allOf": {schema, listOf}, "anyOf": {schema, listOf}, "oneOf": {schema, listOf}, "not": {schema, one},
	"if": {schema, one}, "then": {schema, one}, "else": {schema, one},

	"type": {types, one}, "enum": {array, one}, "format": {text, one},
	"nullable": {flag, one}, "readOnly": {flag, one}, "writeOnly": {flag, one}, "deprecated": {flag, one},

	"minimum": {number, one}, "maximum": {number, one}, "multipleOf": {positive, one},
	"exclusiveMinimum": {bound, one}, "exclusiveMaximum": {bound, one},

	"minLength": {count, one}, "maxLength": {count, one}, "pattern": {pattern, one},
	"contentEncoding": {text, one}, "contentMediaType": {text, one}, "contentSchema": {schema, one},

	"items": {schema, one}, "prefixItems": {schema, listOf}, "unevaluatedItems": {schema, one},
	"minItems": {count, one}, "maxItems": {count, one}, "uniqueItems": {flag, one},
	"contains": {schema, one}, "minContains": {count, one}, "maxContains": {count, one},

	"properties": {schema, mapOf}, "patternProperties": {schema, mapOf}, "additionalProperties": {schema, one},
	"unevaluatedProperties": {schema, one}, "propertyNames": {schema, one}, "required": {text, listOf},
	"minProperties": {count, one}, "maxProperties": {count, one},
	"dependentSchemas": {schema, mapOf}, "dependentRequired": {names, mapOf},
}

// Subschemas says how a schema keyword holds other schemas: directly, or as
// the items or members of its value. Both are false for any other keyword.
func Subschemas(keyword string) (direct, nested bool) {
	s := schemaMembers[keyword]
	return s.role == schema && s.shape == one, s.role == schema && s.shape != one
}

// IsKeyword reports whether a schema member is one whose form was checked.
func IsKeyword(keyword string) bool {
	_, ok := schemaMembers[keyword]
	return ok
}
