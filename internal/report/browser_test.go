package report

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/launcher"
	"github.com/go-rod/rod/lib/proto"

	"github.com/ocsnap/ocsnap/internal/project/checks"
	"github.com/ocsnap/ocsnap/internal/project/snapshot"
	"github.com/ocsnap/ocsnap/internal/testrig/testenv"
)

// startChromium returns the one tab that all pages are opened in.
func startChromium(t *testing.T) *rod.Page {
	testenv.Live(t)
	l := launcher.New().Bin(testenv.Program(t, "chromium", "chromium-browser", "google-chrome")).
		Leakless(false).NoSandbox(os.Geteuid() == 0).
		Set("disable-gpu").Set("disable-quic").Set("disable-component-update").Set("host-resolver-rules", "MAP * ~NOTFOUND")
	browser := rod.New().ControlURL(l.MustLaunch()).NoDefaultDevice().MustConnect()
	t.Cleanup(func() {
		_ = browser.Close()
		l.Cleanup()
	})
	return browser.MustPage()
}

type tab struct {
	*rod.Page
	t *testing.T
}

func open(t *testing.T, browser *rod.Page, page, fragment string) tab {
	path := filepath.Join(t.TempDir(), "page.html")
	if err := os.WriteFile(path, []byte(page), 0o644); err != nil {
		t.Fatal(err)
	}
	p := browser.WithPanic(func(v any) { t.Fatal(v) }).Timeout(time.Minute)
	p.MustSetViewport(1280, 720, 1, false).MustNavigate("file://" + filepath.ToSlash(path) + fragment)
	p.MustWait(`() => document.querySelector(".tools")?.hidden === false`)
	return tab{p.MustWaitLoad(), t}
}

func (p tab) want(expression, want string) {
	p.t.Helper()
	if got := p.MustEval(`() => String(` + expression + `)`).Str(); got != want {
		p.t.Errorf("%s is %q, want %q", expression, got, want)
	}
}

// until waits for what an event, such as a move through history, brings about.
func (p tab) until(expression string) { p.MustWait(`() => Boolean(` + expression + `)`) }

func (p tab) search(words string) {
	p.Keyboard.MustType(input.Slash)
	p.MustInsertText(words)
}

// follow activates a link by keyboard, and waits for the page to arrive there.
func (p tab) follow(selector string) {
	p.MustEval(`(s) => document.querySelector(s).focus()`, selector)
	p.move(func() { p.Keyboard.MustType(input.Enter) })
}

func (p tab) back() { p.move(func() { p.MustEval(`() => history.back()`) }) }

func (p tab) move(how func()) {
	p.MustEval(`() => { window.moved = new Promise((done) => addEventListener("hashchange", () => done(), { once: true })) }`)
	how()
	p.MustEval(`() => window.moved`)
}

// Expressions for what a reader sees.
const (
	visibleItems = `[...document.querySelectorAll(".item[id]")].filter((e) => e.checkVisibility()).map((e) => e.id)`
	query        = `document.getElementById("search").value`
	focused      = `document.activeElement.closest("[id]").id`
	paper        = `getComputedStyle(document.body).backgroundColor`
)

func said(selector string) string {
	return fmt.Sprintf(`[...document.querySelectorAll(%q)].filter((e) => e.checkVisibility()).map((e) => e.innerText.replace(/\s+/g, " ").trim()).join("; ")`, selector)
}

// inSight is true of an element that starts on the screen, below the header.
func inSight(selector string) string {
	return fmt.Sprintf(`((e) => e.checkVisibility() && e.getBoundingClientRect().top < innerHeight &&
		e.getBoundingClientRect().top >= document.querySelector("header").offsetHeight)(document.querySelector(%q))`, selector)
}

func TestPagesInChromium(t *testing.T) {
	browser := startChromium(t)
	failingRun := render(t, Of(sampleResult("")).HTML)

	for name, page := range map[string]Report{"run": Of(sampleResult(hostile)), "review": Of(sampleReview(hostile)), "matrix": Of(sampleMatrix(hostile))} {
		t.Run("a "+name+" full of foreign text", func(t *testing.T) {
			p := open(t, browser, render(t, page.HTML), "")
			// It stays text, and nothing is fetched.
			p.want(`[document.images.length, document.scripts.length, performance.getEntriesByType("resource").length]`, "0,1,0")
			p.want(`document.title.endsWith("ocsnap") && document.body.textContent.includes("<img src=x")`, "true")
			// Every link leads to one place.
			p.want(`[...document.links].map((a) => a.hash.slice(1)).filter((id) => document.querySelectorAll("#" + CSS.escape(id)).length !== 1)`, "")
			// On a phone nothing is clipped, or needs sideways scrolling.
			p.MustSetViewport(360, 740, 1, true)
			p.MustEval(`() => document.querySelectorAll("details").forEach((d) => (d.open = true))`)
			p.want(`document.documentElement.scrollWidth`, "360")
			p.want(`[...document.querySelectorAll("body *")].filter((e) => e.getBoundingClientRect().right > 360).map((e) => e.tagName)`, "")
		})
	}

	t.Run("a failing run leads with what failed", func(t *testing.T) {
		p := open(t, browser, failingRun, "")
		p.want(said(".verdict.fail"), "The gate fails at receipt. Fails: 2 differences unaccounted for, beside 2 known.")
		p.want(said("#differences > .list > .item > summary .badge"), "new; stale tolerance; important; auth")
		p.follow(`.hero .term`)
		p.want(focused, "word-seal")
		p.want(inSight("#word-seal")+` && ["tolerance", "gate"].every((w) => document.getElementById("word-" + w))`, "true")
	})

	t.Run("a refused review says why, and offers no way to accept it", func(t *testing.T) {
		r := sampleReview("")
		r.Status, r.Apply, r.Refusals = snapshot.Refused, "", []checks.Finding{{Subject: "a.js", Message: "an anchor is lost"}}
		p := open(t, browser, render(t, Of(r).HTML), "")
		p.MustSetViewport(390, 844, 1, true)
		p.want(said(".verdict.fail")+`.startsWith("Refused: apply will not accept candidate c0ffee.")`, "true")
		p.want(said("#refusals .title")+` + `+inSight("#refusals .item"), "a.js an anchor is losttrue")
		p.want(`document.body.textContent.includes("ocsnap apply")`, "false")
		p.search("one")
		p.follow(`#acknowledge .title a`)
		p.want(focused+` + `+inSight(":target"), "item-breaking_3ab1true")
		p.want(`["pin", "anchor", "witness"].every((w) => document.getElementById("word-" + w))`, "true")
	})

	t.Run("a matrix of three versions answers in its first screen", func(t *testing.T) {
		p := open(t, browser, render(t, Of(sampleMatrix("")).HTML), "")
		p.MustSetViewport(390, 844, 1, true)
		p.want(said(".step h2, .step li"), "1.0 → 2.1.2; 1 new difference in behaviour; 2 operations added; "+
			"2.1.2 → 3.0; 1 operation removed; 1 operation moved to another route; 1 operation id renamed")
		p.want(inSight(".step:last-child li:last-child"), "true")
		p.follow(".step:last-child li:last-child a")
		p.want(said(":target tbody tr"), "GET /api/info info server.info")
		p.want(inSight(":target tbody tr"), "true")
		p.want(`[...document.querySelectorAll("td .badge")].map((b) => b.textContent)
			.filter((word) => ![...document.querySelectorAll(".key dt")].some((dt) => dt.textContent === word))`, "")
		p.want(`[...document.querySelectorAll("td")].some((td) => td.textContent.includes("status 500"))`, "false")
	})

	t.Run("a deep link opens its place", func(t *testing.T) {
		p := open(t, browser, failingRun, "#op-info")
		p.want(inSight("#op-info")+` && document.querySelector("#op-info .exchange").checkVisibility()`, "true")
		p.want(`document.querySelector("#op-event .exchange").checkVisibility()`, "false")
	})

	t.Run("counts follow the search, and Esc keeps the place", func(t *testing.T) {
		p := open(t, browser, failingRun, "")
		p.search("VOICE post")
		p.want(visibleItems, "op-voice")
		p.want(said("#matches, .group .found, nav [href='#operations'] .found, nav [href='#cases'] .found, .total"), "1; 0; 1 match; 1 of 1")
		p.Keyboard.MustType(input.Enter)
		p.want(focused+` + document.getElementById("op-voice").open`, "op-voicetrue")
		p.Keyboard.MustType(input.Escape)
		p.want(query+` + `+said(".found"), "")
		p.want(inSight("#op-voice")+` && document.getElementById("differences").checkVisibility()`, "true")
		p.search("no such thing")
		p.want(said("#matches"), "No match. Esc shows everything again.")
		p.Keyboard.MustType(input.Escape)
		p.want(inSight("#op-voice"), "true")
	})

	t.Run("a link shows its target whatever the search, and Back returns", func(t *testing.T) {
		p := open(t, browser, failingRun, "")
		p.search("voice")
		p.follow(`nav [href="#cases"]`)
		p.want(query+` + `+inSight("#cases"), "true")
		p.back()
		p.want(`[`+query+`, `+visibleItems+`]`, "voice,op-voice")

		p.Keyboard.MustType(input.Escape)
		p.follow(`nav [href="#cases"]`)
		p.search("voice")
		p.MustElement(`nav [href="#cases"]`).MustClick() // the address that the page is at
		p.want(query+` + `+inSight("#cases"), "true")

		p.follow(`#errors .title a`)
		p.want(focused, "case-misc~error")
		p.back()
		p.want(focused+` + `+inSight("#errors .title a")+` + document.getElementById("cases-misc").open`, "errorstruefalse")
	})

	t.Run("copying says so", func(t *testing.T) {
		p := open(t, browser, failingRun, "#op-info")
		p.MustEval(`() => { navigator.clipboard.writeText = async (text) => { window.copied = text } }`)
		p.MustElement("#op-info .command button").MustClick()
		p.until(`document.querySelector("#op-info .command button").textContent === "Copied"`)
		p.want(`window.copied`, "curl $OPENCODE_URL/api")
	})

	t.Run("the theme outlasts a reload", func(t *testing.T) {
		p := open(t, browser, failingRun, "")
		dark := proto.EmulationSetEmulatedMedia{Features: []*proto.EmulationMediaFeature{{Name: "prefers-color-scheme", Value: "dark"}}}
		if err := dark.Call(p); err != nil {
			t.Fatal(err)
		}
		p.want(paper, "rgb(20, 22, 26)")
		p.MustElement("#theme").MustClick()
		p.MustReload().MustWaitLoad()
		p.want(paper, "rgb(251, 251, 249)")
	})
}
