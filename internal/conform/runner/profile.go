package runner

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"strings"
)

// CatalogVariable names the file of hosted providers and their models. Every
// Location loads it anew, so a 2.x server gets an empty one; a profile that sets
// this variable to "" gets the one that the release carries.
const CatalogVariable = "OPENCODE_MODELS_PATH"

// expand fills in ${NAME} for the given places only, so that a script keeps its own variables.
func expand(text string, places map[string]string) string {
	for name, place := range places {
		// Forward slashes work on Windows too, and need no escaping in JSON or JavaScript.
		text = strings.ReplaceAll(text, "${"+name+"}", filepath.ToSlash(place))
	}
	return text
}

func expandAll(texts, places map[string]string) map[string]string {
	expanded := make(map[string]string, len(texts))
	for name, text := range texts {
		expanded[name] = expand(text, places)
	}
	return expanded
}

// mergePatch applies a JSON merge patch (RFC 7386).
func mergePatch(target, patch json.RawMessage) (json.RawMessage, error) {
	var changes, merged map[string]json.RawMessage
	if !strings.HasPrefix(strings.TrimSpace(string(patch)), "{") {
		return patch, nil
	}
	if err := json.Unmarshal(patch, &changes); err != nil {
		return nil, err
	}
	if json.Unmarshal(target, &merged) != nil || merged == nil {
		merged = map[string]json.RawMessage{}
	}
	for name, change := range changes {
		if string(change) == "null" {
			delete(merged, name)
			continue
		}
		value, err := mergePatch(merged[name], change)
		if err != nil {
			return nil, err
		}
		merged[name] = value
	}
	return json.Marshal(merged)
}

func (p *Profile) equal(other *Profile) bool {
	return p.Config == other.Config && maps.Equal(p.Env, other.Env) && maps.Equal(p.Files, other.Files)
}
