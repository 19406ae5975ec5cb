package upstream

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha512"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/testrig/testenv"
)

func tarballOf(t *testing.T, files map[string]string) []byte {
	t.Helper()
	var out bytes.Buffer
	zipped := gzip.NewWriter(&out)
	archive := tar.NewWriter(zipped)
	for name, content := range files {
		err := archive.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(content))})
		_, written := archive.Write([]byte(content))
		if err := errors.Join(err, written); err != nil {
			t.Fatal(err)
		}
	}
	if err := errors.Join(archive.Close(), zipped.Close()); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

// registryOfOne serves left@1.0.0, whose install script would fail.
func registryOfOne(t *testing.T) (registry *httptest.Server, integrity string) {
	t.Helper()
	tarball := tarballOf(t, map[string]string{
		"package/package.json": `{"name":"left","version":"1.0.0","scripts":{"postinstall":"exit 1"}}`,
		"package/index.js":     "left",
	})
	sum := sha512.Sum512(tarball)
	integrity = "sha512-" + base64.StdEncoding.EncodeToString(sum[:])
	mux := http.NewServeMux()
	mux.HandleFunc("/left/-/left-1.0.0.tgz", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(tarball) })
	mux.HandleFunc("/left", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"name":"left","dist-tags":{"latest":"1.0.0"},"versions":{"1.0.0":{"name":"left","version":"1.0.0",
			"hasInstallScript":true,"dist":{"integrity":%q,"tarball":"http://%s/left/-/left-1.0.0.tgz"}}}}`, integrity, r.Host)
	})
	registry = httptest.NewServer(mux)
	t.Cleanup(registry.Close)
	t.Setenv("OCSNAP_CACHE", t.TempDir())
	t.Setenv("npm_config_registry", registry.URL)
	t.Setenv("npm_config_noproxy", "127.0.0.1")
	return registry, integrity
}

// useNPM puts a release of npm first on PATH.
func useNPM(t *testing.T, version string) {
	t.Helper()
	npm, err := FetchPackage(t.Context(), "npm", version)
	if err != nil {
		t.Fatal(err)
	}
	bin := t.TempDir()
	script := fmt.Sprintf("#!/bin/sh\nexec node '%s/bin/npm-cli.js' \"$@\"\n", npm.Dir)
	if err := os.WriteFile(filepath.Join(bin, "npm"), []byte(script), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
}

// The other tests run the machine's own npm.
func TestTheOldestAndNewestNPM(t *testing.T) {
	testenv.Live(t)
	testenv.Program(t, "sh")
	for _, version := range []string{"10.9.11", "12.2.3"} {
		t.Run(version, func(t *testing.T) {
			useNPM(t, version)
			t.Run("a protected registry", protectedRegistry)
			t.Run("from cold to warm", fromColdToWarm)
		})
	}
}

// npm will not print such an address, and company mirrors often have one.
func protectedRegistry(t *testing.T) {
	const registry = "http://me:secret@127.0.0.1:9/0f8fad5b-d9cb-469f-a165-70867728950e/"
	userconfig, home := filepath.Join(t.TempDir(), "npmrc"), t.TempDir()
	if err := os.WriteFile(userconfig, []byte("fund=false\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for name, value := range map[string]string{"npm_config_userconfig": userconfig, "npm_config_registry": registry} {
		t.Setenv(name, value)
		t.Setenv(strings.ToUpper(name), value)
	}
	settings, err := readNPMSettings(t.Context(), t.TempDir())
	err = errors.Join(err, settings.writeTo(home))
	if got, _ := os.ReadFile(filepath.Join(home, ".npmrc")); string(got) != "fund=false\n\nregistry="+registry+"\n" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestBunPackageFor(t *testing.T) {
	old := machine{os: "linux", arch: "amd64"}
	for version, want := range map[string]string{"1.3.14": "@oven/bun-linux-x64-baseline", "1.4.0": "@oven/bun-linux-x64", "1.5.0": "@oven/bun-linux-x64"} {
		if got, err := bunPackageFor(version, old); got != want {
			t.Errorf("%s without AVX2: %q, %v", version, got, err)
		}
	}
}

func fromColdToWarm(t *testing.T) {
	registry, integrity := registryOfOne(t)
	ctx := t.Context()
	manifest := []byte(`{"private":true,"dependencies":{"left":"1.0.0"}}`)
	fetchAll := func() {
		t.Helper()
		pkg, err := FetchPackage(ctx, "left", "1.0.0")
		if err != nil || pkg.Integrity != integrity {
			t.Fatalf("FetchPackage: %+v, %v", pkg, err)
		}
		lockfile, err := Lockfile(ctx, manifest)
		if err != nil || !bytes.Contains(lockfile, []byte(integrity)) || bytes.Contains(lockfile, []byte("127.0.0.1")) {
			t.Fatalf("Lockfile: %v\n%s", err, lockfile)
		}
		dir, err := Install(ctx, manifest, lockfile)
		if err != nil {
			t.Fatal(err)
		}
		for _, dir := range []string{pkg.Dir, filepath.Join(dir, "node_modules", "left")} {
			if got, err := os.ReadFile(filepath.Join(dir, "index.js")); string(got) != "left" {
				t.Errorf("%s: %q, %v", dir, got, err)
			}
		}
	}
	fetchAll()
	if version, err := Latest(ctx, "left"); version != "1.0.0" {
		t.Errorf("Latest: %q, %v", version, err)
	}
	if _, err := FetchPackage(ctx, "left", "2.0.0"); !errors.Is(err, ErrNotPublished) || !badinput.Is(err) {
		t.Errorf("a version that does not exist: %v", err)
	}

	registry.Close()
	if _, err := FetchPackage(ctx, "left", "3.0.0"); err == nil || badinput.Is(err) || !strings.Contains(err.Error(), "unreachable") {
		t.Errorf("cold cache, no registry: %v", err)
	}
	t.Setenv("PATH", "")
	fetchAll()
}

func TestInstallRefusesAPackageWithoutIntegrity(t *testing.T) {
	_, err := Install(t.Context(), []byte(`{"dependencies":{"left":"1.0.0"}}`), []byte(`{"packages":{"node_modules/left":{}}}`))
	if !badinput.Is(err) || !strings.Contains(err.Error(), "node_modules/left") {
		t.Errorf("got %v", err)
	}
}

func TestOnlyExactVersionsAreFetched(t *testing.T) {
	for _, version := range []string{"", "latest", "2.1", "^2.1.2", "v2.1.2", "../2.1.2"} {
		if _, err := FetchPackage(t.Context(), "left", version); !badinput.Is(err) {
			t.Errorf("%q: %v", version, err)
		}
	}
}

func TestTarballStaysInItsFolder(t *testing.T) {
	dir := t.TempDir()
	tarball := filepath.Join(dir, "a.tgz")
	if err := os.WriteFile(tarball, tarballOf(t, map[string]string{"package/../beside": "x"}), 0o644); err != nil {
		t.Fatal(err)
	}
	if _, err := unpackTarball(tarball, filepath.Join(dir, "package")); err == nil {
		t.Error("unpacked a file outside the package")
	}
}

func TestServerPackageFor(t *testing.T) {
	for _, tt := range []struct {
		version string
		machine machine
		want    string
	}{
		{"2.1.2", machine{os: "linux", arch: "amd64", avx2: true}, "@opencode/cli-linux-x64"},
		{"2.1.2", machine{os: "darwin", arch: "arm64"}, "@opencode/cli-darwin-arm64"},
		{"1.18.29", machine{os: "linux", arch: "amd64", musl: true}, "opencode-linux-x64-baseline-musl"},
		{"10.0.0", machine{os: "windows", arch: "amd64", avx2: true}, "@opencode/cli-windows-x64"},
		{"2.1.2", machine{os: "plan9", arch: "amd64"}, ""},
	} {
		if got, err := serverPackageFor(tt.version, tt.machine); got != tt.want || (err != nil) != (tt.want == "") {
			t.Errorf("%s on %+v: %q, %v", tt.version, tt.machine, got, err)
		}
	}
}
