package changes

import (
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/ocsnap/ocsnap/internal/changes/schema"
)

// keywordEdits has, for each judged keyword, two schemas that differ only in it.
var keywordEdits = map[string][2]string{
	"$ref":                  {`{Root: {$ref: "#/components/schemas/A"}, A: true, B: false}`, `{Root: {$ref: "#/components/schemas/B"}, A: true, B: false}`},
	"$dynamicRef":           {`{$dynamicRef: "#a", $defs: {a: {$dynamicAnchor: a}}}`, `{$dynamicRef: "#a", $defs: {a: {$dynamicAnchor: a, type: string}}}`},
	"allOf":                 {`{}`, `{allOf: [{type: string}]}`},
	"anyOf":                 {`{}`, `{anyOf: [{type: string}]}`},
	"oneOf":                 {`{}`, `{oneOf: [true, {type: string}]}`},
	"not":                   {`{}`, `{not: {type: string}}`},
	"if":                    {`{then: false}`, `{if: {type: string}, then: false}`},
	"then":                  {`{if: {type: string}}`, `{if: {type: string}, then: false}`},
	"else":                  {`{if: {type: string}}`, `{if: {type: string}, else: false}`},
	"dependentSchemas":      {`{}`, `{dependentSchemas: {a: {required: [b]}}}`},
	"dependentRequired":     {`{}`, `{dependentRequired: {a: [b]}}`},
	"prefixItems":           {`{}`, `{prefixItems: [{type: string}]}`},
	"items":                 {`{}`, `{items: {type: string}}`},
	"unevaluatedItems":      {`{}`, `{unevaluatedItems: false}`},
	"contains":              {`{}`, `{contains: {type: string}}`},
	"minContains":           {`{contains: {type: string}}`, `{contains: {type: string}, minContains: 2}`},
	"maxContains":           {`{contains: {type: string}}`, `{contains: {type: string}, maxContains: 2}`},
	"properties":            {`{}`, `{properties: {a: {type: string}}}`},
	"patternProperties":     {`{}`, `{patternProperties: {"^x": {type: string}}}`},
	"additionalProperties":  {`{}`, `{additionalProperties: false}`},
	"unevaluatedProperties": {`{}`, `{unevaluatedProperties: false}`},
	"propertyNames":         {`{}`, `{propertyNames: {maxLength: 2}}`},
	"type":                  {`{}`, `{type: string}`},
	"const":                 {`{}`, `{const: a}`},
	"enum":                  {`{}`, `{enum: [a]}`},
	"multipleOf":            {`{}`, `{multipleOf: 2}`},
	"maximum":               {`{}`, `{maximum: 2}`},
	"exclusiveMaximum":      {`{}`, `{exclusiveMaximum: 2}`},
	"minimum":               {`{}`, `{minimum: 2}`},
	"exclusiveMinimum":      {`{}`, `{exclusiveMinimum: 2}`},
	"maxLength":             {`{}`, `{maxLength: 2}`},
	"minLength":             {`{}`, `{minLength: 2}`},
	"pattern":               {`{}`, `{pattern: "^x"}`},
	"maxItems":              {`{}`, `{maxItems: 2}`},
	"minItems":              {`{}`, `{minItems: 2}`},
	"uniqueItems":           {`{}`, `{uniqueItems: true}`},
	"maxProperties":         {`{}`, `{maxProperties: 2}`},
	"minProperties":         {`{}`, `{minProperties: 2}`},
	"required":              {`{}`, `{required: [a]}`},
	"contentEncoding":       {`{}`, `{contentEncoding: base64}`},
	"contentMediaType":      {`{}`, `{contentMediaType: application/json}`},
	"contentSchema":         {`{contentMediaType: application/json}`, `{contentMediaType: application/json, contentSchema: {type: string}}`},
	"format":                {`{}`, `{format: uuid}`},
	"default":               {`{}`, `{default: 1}`},
	"deprecated":            {`{}`, `{deprecated: true}`},
	"readOnly":              {`{properties: {a: {}}, additionalProperties: false}`, `{properties: {a: {readOnly: true}}, additionalProperties: false}`},
	"writeOnly":             {`{properties: {a: {}}, required: [a]}`, `{properties: {a: {writeOnly: true}}, required: [a]}`},
	"discriminator":         {`{}`, `{discriminator: {propertyName: k}}`},
}

// ignoredKeywords gives the reason for each standard keyword that is not judged.
var ignoredKeywords = map[string]string{
	"title": "prose", "description": "prose", "$comment": "prose", "externalDocs": "prose",
	"example": "an illustration", "examples": "an illustration",
	"$id": "a name for references", "$anchor": "a name for references", "$dynamicAnchor": "a name for references",
	"$defs":   "judged where it is referred to",
	"$schema": "every schema is read as JSON Schema 2020-12", "$vocabulary": "only for meta-schemas",
	"definitions": "judged where it is referred to", "nullable": "respelled on loading 3.0, and no keyword of 3.1",
	"dependencies": "of an earlier draft", "$recursiveRef": "of an earlier draft", "$recursiveAnchor": "of an earlier draft",
	"xml": "only the JSON form of a value is compared",
}

// standardKeywords reads them from the validator's own 2020-12 meta-schemas.
func standardKeywords(t *testing.T) []string {
	meta, err := jsonschema.NewCompiler().Compile("https://json-schema.org/draft/2020-12/schema")
	if err != nil {
		t.Fatal(err)
	}
	keywords := []string{"discriminator", "xml", "externalDocs", "example", "nullable"} // OpenAPI's own
	for keyword := range meta.Properties {                                              // those of earlier drafts
		keywords = append(keywords, keyword)
	}
	for _, vocabulary := range meta.AllOf {
		for keyword := range vocabulary.Ref.Properties {
			keywords = append(keywords, keyword)
		}
	}
	if len(keywords) < 60 {
		t.Fatalf("only %d keywords", len(keywords))
	}
	return keywords
}

func TestEveryKeywordIsJudgedOrKnowinglyIgnored(t *testing.T) {
	for _, keyword := range standardKeywords(t) {
		edit, edited := keywordEdits[keyword]
		if ignored := ignoredKeywords[keyword] != ""; ignored == schema.Judged(keyword) || ignored == edited {
			t.Errorf("%s must be either judged, with an edit here, or ignored, with a reason", keyword)
		}
		if !edited {
			continue
		}
		c := writtenCase{fields: map[string]string{"old": edit[0], "new": edit[1]}}
		findings := append(c.compareAs(t, request).Findings, c.compareAs(t, response).Findings...)
		annotation := keyword == "default" || keyword == "deprecated"
		if broken := len(Report{findings}.Failing(LevelBreaking)) > 0; len(findings) == 0 || broken == annotation {
			t.Errorf("%s: %s", keyword, encode(findings))
		}
	}
}
