package upstream_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/ocsnap/ocsnap/internal/testrig/testenv"
	"github.com/ocsnap/ocsnap/internal/upstream"
	"github.com/ocsnap/ocsnap/internal/upstream/upstreamtest"
)

func TestBunInstallUsesTheUsersRegistryAndNoOtherSecret(t *testing.T) {
	testenv.Live(t)
	bun, err := upstream.FetchBun(t.Context(), upstreamtest.Bun)
	if err != nil {
		t.Fatal(err)
	}
	var mu sync.Mutex
	credentials := map[string]string{}
	mirror := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		credentials[r.URL.Path] = r.Header.Get("Authorization")
		http.NotFound(w, r)
	}))
	defer mirror.Close()
	address := strings.TrimPrefix(mirror.URL, "http:")
	userconfig := filepath.Join(t.TempDir(), "npmrc")
	if err := os.WriteFile(userconfig, []byte("registry="+mirror.URL+"/overridden/\n"+address+"/mine/:_authToken=${MIRROR_TOKEN}\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for name, value := range map[string]string{
		"OCSNAP_CACHE": t.TempDir(), "npm_config_userconfig": userconfig, "npm_config_registry": mirror.URL + "/mine/",
		"NPM_CONFIG_USERCONFIG": userconfig, "NPM_CONFIG_REGISTRY": mirror.URL + "/mine/", "NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1",
		"MIRROR_TOKEN": "for-the-mirror", "CI_TOKEN": "for-nobody",
	} {
		t.Setenv(name, value)
	}
	tree := upstreamtest.Empty(t)
	tree.Write(".npmrc", "@up:registry="+mirror.URL+"/theirs/\n"+address+"/theirs/:_authToken=${CI_TOKEN}\n")
	for _, dependency := range []string{"a", "@up/b"} {
		tree.Write("package.json", `{"dependencies": {"`+dependency+`": "1.0.0"}}`)
		if err := bun.Install(t.Context(), tree.Dir); err == nil || !strings.Contains(err.Error(), "404") {
			t.Errorf("got %v", err)
		}
	}
	protected := "http://me:hunter2@" + strings.TrimPrefix(mirror.URL, "http://") + "/0f8fad5b-d9cb-469f-a165-70867728950e/"
	t.Setenv("npm_config_registry", protected)
	t.Setenv("NPM_CONFIG_REGISTRY", protected)
	tree.Write("package.json", `{"dependencies": {"a": "1.0.0"}}`)
	if err := bun.Install(t.Context(), tree.Dir); err == nil || !strings.Contains(err.Error(), "404") || strings.Contains(err.Error(), "hunter2") || strings.Contains(err.Error(), "0f8fad5b") {
		t.Errorf("with a credential in the registry's address: %v", err)
	}
	mu.Lock()
	defer mu.Unlock()
	if got := credentials["/0f8fad5b-d9cb-469f-a165-70867728950e/a"]; got != "Basic bWU6aHVudGVyMg==" {
		t.Errorf("the address's credential was sent as %q", got)
	}
	theirs, asked := credentials["/theirs/@up/b"]
	if credentials["/mine/a"] != "Bearer for-the-mirror" || !asked || strings.Contains(theirs, "for-") {
		t.Errorf("got %q", credentials)
	}
}
