package mockmodel

import "net/http"

// Picture is the PNG that every image request gets: one pixel, in base64.
const Picture = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="

// maxImages is the most that the OpenAI image endpoint makes at once.
const maxImages = 10

func (m *Model) serveImage(w http.ResponseWriter, r *http.Request) {
	var wire struct {
		Model  string `json:"model"`
		Prompt string `json:"prompt"`
		N      int    `json:"n"`
	}
	req, ok := readRequest(w, r, &wire)
	if !ok {
		return
	}
	req.Kind, req.Model = Image, wire.Model
	req.Messages = []Message{{Role: "user", Text: wire.Prompt}}
	if reply, _ := m.take(req); refused(w, r, reply) {
		return
	}
	type image struct {
		Base64 string `json:"b64_json"`
	}
	var answer struct {
		Data []image `json:"data"`
	}
	for range min(max(wire.N, 1), maxImages) {
		answer.Data = append(answer.Data, image{Picture})
	}
	writeJSON(w, http.StatusOK, answer)
}
