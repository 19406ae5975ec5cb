package report

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/launcher"
	"github.com/go-rod/rod/lib/proto"

	"github.com/ocsnap/ocsnap/internal/testrig/testenv"
)

func startChromium(t *testing.T) *rod.Browser {
	testenv.Live(t)
	l := launcher.New().Bin(testenv.Program(t, "chromium", "chromium-browser", "google-chrome")).
		Leakless(false).NoSandbox(os.Geteuid() == 0).
		Set("disable-gpu").Set("disable-quic").Set("disable-component-update").Set("host-resolver-rules", "MAP * ~NOTFOUND")
	browser := rod.New().ControlURL(l.MustLaunch()).NoDefaultDevice().MustConnect()
	t.Cleanup(func() {
		_ = browser.Close()
		l.Cleanup()
	})
	return browser
}

type tab struct {
	*rod.Page
	t *testing.T
}

func open(t *testing.T, browser *rod.Browser, page, fragment string) tab {
	path := filepath.Join(t.TempDir(), "page.html")
	if err := os.WriteFile(path, []byte(page), 0o644); err != nil {
		t.Fatal(err)
	}
	p := browser.WithPanic(func(v any) { t.Fatal(v) }).MustPage("file://" + filepath.ToSlash(path) + fragment).Timeout(time.Minute)
	t.Cleanup(func() { _ = p.Close() })
	p.MustWait(`() => document.querySelector(".tools")?.hidden === false`)
	return tab{p.MustWaitLoad(), t}
}

func (p tab) want(expression, want string) {
	p.t.Helper()
	if got := p.MustEval(`() => String(` + expression + `)`).Str(); got != want {
		p.t.Errorf("%s is %q, want %q", expression, got, want)
	}
}

func TestPagesInChromium(t *testing.T) {
	browser := startChromium(t)
	pages := func(t *testing.T, x string) []string {
		return []string{render(t, Of(sampleResult(x)).HTML), render(t, Of(sampleReview(x)).HTML), render(t, Of(sampleMatrix(x)).HTML)}
	}

	t.Run("foreign text stays text, and nothing is fetched", func(t *testing.T) {
		for _, page := range pages(t, hostile) {
			p := open(t, browser, page, "")
			p.want(`[document.images.length, document.scripts.length, performance.getEntriesByType("resource").length]`, "0,1,0")
			p.want(`document.title.endsWith("ocsnap") && document.body.textContent.includes("<img src=x")`, "true")
		}
	})

	t.Run("every link leads to one place", func(t *testing.T) {
		for _, page := range pages(t, hostile) {
			open(t, browser, page, "").want(`[...document.links].map((a) => a.hash.slice(1))
				.filter((id) => document.querySelectorAll("#" + CSS.escape(id)).length !== 1)`, "")
		}
	})

	t.Run("a phone needs no sideways scrolling", func(t *testing.T) {
		for _, page := range pages(t, hostile) {
			p := open(t, browser, page, "")
			p.MustSetViewport(360, 740, 1, true)
			p.MustEval(`() => document.querySelectorAll("details").forEach((d) => (d.open = true))`)
			p.want(`document.documentElement.scrollWidth`, "360")
		}
	})

	t.Run("a deep link opens its place", func(t *testing.T) {
		p := open(t, browser, pages(t, "")[0], "#op-info")
		p.want(`document.querySelector("#op-info .exchange").checkVisibility()`, "true")
		p.want(`document.querySelector("#op-event .exchange").checkVisibility()`, "false")
	})

	t.Run("search and folds work by keyboard", func(t *testing.T) {
		const visible = `[...document.querySelectorAll(".item")].filter((e) => e.checkVisibility()).map((e) => e.id)`
		p := open(t, browser, pages(t, "")[0], "")
		p.Keyboard.MustType(input.Slash)
		p.MustInsertText("VOICE post")
		p.want(visible, "op-voice")
		p.want(`document.getElementById("matches").textContent`, "1 match")
		p.Keyboard.MustType(input.Tab, input.Tab, input.Tab, input.Enter)
		p.want(`document.getElementById("op-voice").open`, "true")
		p.Keyboard.MustType(input.Escape)
		p.want(`document.getElementById("differences").checkVisibility()`, "true")
	})

	t.Run("light and dark", func(t *testing.T) {
		const paper = `getComputedStyle(document.body).backgroundColor`
		p := open(t, browser, pages(t, "")[0], "")
		dark := proto.EmulationSetEmulatedMedia{Features: []*proto.EmulationMediaFeature{{Name: "prefers-color-scheme", Value: "dark"}}}
		if err := dark.Call(p); err != nil {
			t.Fatal(err)
		}
		p.want(paper, "rgb(20, 22, 26)")
		p.MustElement("#theme").MustClick()
		p.want(paper, "rgb(251, 251, 249)")
	})
}
