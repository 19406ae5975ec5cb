package inventory

import "github.com/ocsnap/ocsnap/contract"

// nameOf returns a component's name, or the JSON Pointer of any other schema.
func nameOf(doc *contract.Document, schema *contract.Node) string {
	if isComponent(doc, schema) {
		return schema.Key()
	}
	return schema.Pointer()
}

func isComponent(doc *contract.Document, schema *contract.Node) bool {
	return schema != nil && doc.At("/components/schemas").Get(schema.Key()) == schema
}
