package upstream

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/ocsnap/ocsnap/internal/testrig/testenv"
)

func TestServerVersionsAreTheReleasesOfOneRuntimeInOrder(t *testing.T) {
	testenv.Program(t, "npm")
	name, err := ServerPackage("1.0.0")
	if err != nil {
		t.Skip(err)
	}
	var entries []string
	for _, v := range []string{"1.10.0", "0.0.0-dev-202601010000", "1.9.2", "2.0.0", "1.10.1-beta.1", "0.15.3"} {
		entries = append(entries, fmt.Sprintf(`%q:{"name":%q,"version":%[1]q}`, v, name))
	}
	mux := http.NewServeMux()
	mux.HandleFunc("/"+name, func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprintf(w, `{"name":%q,"dist-tags":{"latest":"1.10.0"},"versions":{%s}}`, name, strings.Join(entries, ","))
	})
	registry := httptest.NewServer(mux)
	defer registry.Close()
	t.Setenv("npm_config_registry", registry.URL)
	t.Setenv("npm_config_noproxy", "127.0.0.1")

	got, err := ServerVersions(t.Context(), "1.5.0")
	if want := []string{"0.15.3", "1.9.2", "1.10.0"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}
