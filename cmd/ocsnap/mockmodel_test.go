package main

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestMockModelServesUntilInterrupted(t *testing.T) {
	dir := t.TempDir()
	script := `{"rules": [{"replies": [{"text": "scripted", "hold": "forever"}]}]}`
	if err := os.WriteFile(filepath.Join(dir, "script.json"), []byte(script), 0o644); err != nil {
		t.Fatal(err)
	}
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	printed, stdout := io.Pipe()
	exit := make(chan int, 1)
	go func() {
		exit <- run(ctx, []string{"-C", dir, "mock-model", "--script", "script.json"}, stdout, io.Discard)
		_ = stdout.Close()
	}()
	var address mockAddress
	if err := json.NewDecoder(printed).Decode(&address); err != nil {
		t.Fatal(err)
	}
	port, loopback := strings.CutPrefix(address.URL, "http://127.0.0.1:")
	if !loopback || !strings.Contains(string(address.Config), address.URL) || !strings.Contains(string(address.ConfigV1), address.URL) {
		t.Fatalf("printed %s", address)
	}

	var complaint strings.Builder
	if code := run(t.Context(), []string{"mock-model", "--port", port}, io.Discard, &complaint); code != exitUndecided || !strings.Contains(complaint.String(), "another --port") {
		t.Errorf("on a busy port: exit %d, %s", code, &complaint)
	}

	res, err := http.Post(address.URL+"/v1/chat/completions", "application/json", strings.NewReader(`{"stream":true}`))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = res.Body.Close() }()
	reached, err := http.Get(address.URL + "/mock/holds/forever/reached")
	if err != nil {
		t.Fatal(err)
	}
	_ = reached.Body.Close()

	interrupt()
	if code := <-exit; code != exitHolds {
		t.Errorf("exit %d after an interrupt with a reply still held", code)
	}
	if body, _ := io.ReadAll(res.Body); !strings.Contains(string(body), "scripted") {
		t.Errorf("the reply was %s", body)
	}
}
