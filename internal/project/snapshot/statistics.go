package snapshot

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/project"
	"github.com/ocsnap/ocsnap/internal/project/checks"
	"github.com/ocsnap/ocsnap/receipt"
)

// recordStatistics fills in what a receipt says about the document alone.
func recordStatistics(r *receipt.Receipt, document *contract.Document) {
	ids := operationIDs(document)
	r.OperationSetDigest = project.Sum([]byte(strings.Join(ids, "\n")))
	r.OperationCount = len(ids)
	r.ComponentCount = document.At("/components/schemas").Len()
	r.ContentSchemaCount = countMembers(document.Root(), "contentSchema")
}

// checkStatistics compares those fields with the document.
func checkStatistics(r *receipt.Receipt, document *contract.Document) (findings []checks.Finding) {
	var actual receipt.Receipt
	recordStatistics(&actual, document)
	for _, field := range []struct{ name, recorded, actual string }{
		{"operationSetDigest", r.OperationSetDigest, actual.OperationSetDigest},
		{"operationCount", fmt.Sprint(r.OperationCount), fmt.Sprint(actual.OperationCount)},
		{"componentCount", fmt.Sprint(r.ComponentCount), fmt.Sprint(actual.ComponentCount)},
		{"contentSchemaCount", fmt.Sprint(r.ContentSchemaCount), fmt.Sprint(actual.ContentSchemaCount)},
	} {
		if field.recorded != field.actual {
			findings = append(findings, findingf("receipt-differs", project.Shown(project.Receipt), "%s is %s, but %s has %s",
				field.name, field.recorded, project.Shown(project.Document), field.actual))
		}
	}
	return findings
}

// operationIDs keeps repeated ids, and is empty for a nil document.
func renamedOperations(old, new *contract.Document) (renames []receipt.Rename) {
	for _, was := range old.Operations() {
		if is, routed := new.Find(was.Method, was.Path); routed && was.ID != "" && is.ID != "" && is.ID != was.ID {
			renames = append(renames, receipt.Rename{Old: was.ID, New: is.ID})
		}
	}
	return renames
}

func operationIDs(document *contract.Document) []string {
	if document == nil {
		return nil
	}
	var ids []string
	for _, operation := range document.Operations() {
		if operation.ID != "" {
			ids = append(ids, operation.ID)
		}
	}
	slices.Sort(ids)
	return ids
}

// without returns the distinct members of sorted that are not in other.
func without(sorted, other []string) []string {
	rest := []string{}
	for _, s := range sorted {
		if !slices.Contains(other, s) {
			rest = append(rest, s)
		}
	}
	return slices.Compact(rest)
}

func countMembers(node *contract.Node, name string) (count int) {
	for key, value := range node.Members() {
		if key == name {
			count++
		}
		count += countMembers(value, name)
	}
	for item := range node.Items() {
		count += countMembers(item, name)
	}
	return count
}
