//go:build slow

package report_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/report"
)

// tab is a report open in Chromium. Any request, script error or breach of the
// content policy fails the test.
type tab struct {
	*testing.T
	ctx context.Context
}

func openReport(t *testing.T, result gate.Result) tab {
	path := filepath.Join(t.TempDir(), "report.html")
	must(t, os.WriteFile(path, written(t, report.HTML, result), 0o600))
	ctx, closeBrowser := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.WindowSize(1200, 900))...)
	t.Cleanup(closeBrowser)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)
	must(t, chromedp.Do(ctx))

	var mutex sync.Mutex
	var seen []string
	must(t, chromedp.Listen(ctx, func(event any) {
		mutex.Lock()
		defer mutex.Unlock()
		switch event := event.(type) {
		case *network.EventRequestWillBeSent:
			seen = append(seen, event.Request.URL)
		case *runtime.EventExceptionThrown:
			seen = append(seen, event.ExceptionDetails.Text)
		case *log.EventEntryAdded:
			seen = append(seen, event.Entry.Text)
		}
	}))
	t.Cleanup(func() {
		mutex.Lock()
		defer mutex.Unlock()
		if len(seen) == 0 || slices.ContainsFunc(seen, func(url string) bool { return url != "file://"+path }) {
			t.Errorf("want only the page's own request, got %q", seen)
		}
	})
	start := time.Now()
	must(t, chromedp.Do(ctx, chromedp.Navigate("file://"+path)))
	t.Logf("loaded in %v", time.Since(start).Round(time.Millisecond))
	return tab{t, ctx}
}

func (t tab) text(expression string) string {
	t.Helper()
	text, err := chromedp.Run(t.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	must(t, err)
	return text
}

func (t tab) shows(selector, want string) {
	t.Helper()
	if got := t.text("document.querySelector('" + selector + "').innerText"); !strings.Contains(got, want) {
		t.Errorf("%s: %q is missing from %q", selector, want, got)
	}
}

func (t tab) press(keys string) { must(t, chromedp.Do(t.ctx, chromedp.KeyEvent(keys))) }

// search uses the shortcut. KeyEvent would type the slash even if the page cancels it.
func (t tab) search(text string) {
	_, err := chromedp.Call(t.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyDown", Key: "/", Text: "/"})
	must(t, err)
	t.press(text)
}

// tabTo presses Tab until the element has the focus.
func (t tab) tabTo(selector string) {
	t.Helper()
	for presses := 0; t.text("document.activeElement.matches('"+selector+"')") != "true"; presses++ {
		if t.press(kb.Tab); presses > 100 {
			t.Fatalf("the keyboard does not reach %s", selector)
		}
	}
}

func TestSlowPageWith50000FindingsFromTheKeyboard(t *testing.T) {
	page := openReport(t, judged(regression(50000)))
	page.shows("h1", "Debug info regressed")
	page.shows("#count", "1–20 of 50000")
	page.shows("#trends li", "-5.10 3333333333 Change 3")
	for _, which := range []string{"first", "next"} {
		t.Logf("the %s search took %s ms", which, page.text(`(start => (search.value = "gvn a.c", search.oninput(), rows.offsetHeight, Math.round(performance.now() - start)))(performance.now())`))
	}
	page.tabTo(`[data-cause="1"]`)
	page.press(kb.Enter)
	page.shows("#count", "of 25000 (only: variable lost in gvn")
	page.tabTo("#next")
	page.press(kb.Enter)
	page.shows("#count", "21–40 of")

	page.search("CURSOR4321 emit")
	page.shows("#count", "1–5 of 5 ")
	page.tabTo("#rows summary")
	page.press(kb.Enter)
	page.shows("#rows [open]", "5 | cursor43211++;")
	page.search("x")
	page.shows("#count", "No finding matches")

	const passes = `[...document.querySelectorAll("#passes tbody th")].map(cell => cell.innerText)`
	page.tabTo("#passes th:nth-child(3) button")
	for _, want := range []string{"sroa,gvn,licm", "licm,gvn,sroa"} {
		if page.press(kb.Enter); page.text(passes) != want {
			t.Errorf("got %s, want %s", page.text(passes), want)
		}
	}
}

func TestSlowPageKeepsItsStateInTheAddress(t *testing.T) {
	evidence := regression(60)
	evidence.Findings[7].Variable = "i"
	evidence.Reproduce = []string{"digate", "check", "--full"}
	page := openReport(t, judged(evidence))
	page.shows("#accept", "digate-accept")
	page.tabTo("[data-copy=command]")
	if page.press(kb.Enter); strings.TrimSpace(page.text("getSelection()")) != "digate check --full" {
		t.Errorf("the button selects %q", page.text("getSelection()"))
	}
	page.tabTo("#next")
	page.press(kb.Enter)
	if page.text(`Math.abs(document.getElementById("findings").getBoundingClientRect().top) < 2`) != "true" {
		t.Error("Next does not go to the top of the list")
	}
	page.press(kb.Enter)
	opened := page.text(`document.querySelector("#rows [open] .subject").innerText`)
	must(t, chromedp.Do(page.ctx, chromedp.Reload()))
	page.shows("#count", "21–40 of 60")
	page.shows("#rows [open]", opened)

	page.search("i")
	page.shows("#count", "1–1 of 1")
	const changed = `await new Promise(done => addEventListener("hashchange", done, {once: true}))`
	for _, step := range [][2]string{{`location.hash = "level=note"`, "No finding matches"}, {"history.back()", "1–1 of 1"}} {
		_, err := chromedp.Call(page.ctx, runtime.Evaluate, runtime.EvaluateParams{Expression: "(async () => { " + step[0] + "; " + changed + " })()", AwaitPromise: new(true)})
		must(t, err)
		page.shows("#count", step[1])
	}
	if got := page.text(`search.value + "," + level.value`); got != "i," {
		t.Errorf("after Back the controls show %q", got)
	}
}

func TestSlowPageRunsNobodysText(t *testing.T) {
	const text = `</script><img src=a.png onerror=alert(1)><!--`
	page := openReport(t, saying(text, 2))
	page.shows("#rows summary", text)
	if page.text("document.images.length") != "0" {
		t.Error("text became an element")
	}
}

func TestSlowPageOfAFailedBuild(t *testing.T) {
	openReport(t, judged(notCompared)).shows("h1", "Could not compare")
}

// With -artifacts, go test keeps the screenshots.
func TestSlowPageInLightAndDark(t *testing.T) {
	evidence := regression(3)
	evidence.Alerts = []string{"This change edits the thresholds."}
	page := openReport(t, judged(evidence))
	page.tabTo("#rows summary")
	page.press(kb.Enter)
	backgrounds := map[string]bool{}
	for scheme, width := range map[string]int64{"light": 1200, "dark": 390} {
		_, err := chromedp.Call(page.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}})
		must(t, err)
		must(t, chromedp.Do(page.ctx, chromedp.EmulateViewport(width, 900)))
		backgrounds[page.text("getComputedStyle(document.body).backgroundColor")] = true
		if page.text("document.documentElement.scrollWidth > innerWidth") == "true" {
			t.Errorf("the page is wider than %d pixels", width)
		}
		if page.text(`new Set([...document.querySelectorAll(".bar")].map(cell => Math.round(cell.offsetWidth / 2))).size`) != "1" {
			t.Errorf("at %d pixels the bars have different scales", width)
		}
		if page.text(`[...document.querySelectorAll("td")].some(cell => cell.scrollWidth > cell.clientWidth)`) == "true" {
			t.Errorf("at %d pixels a figure is clipped", width)
		}
		image, err := chromedp.Run(page.ctx, chromedp.FullScreenshot(100))
		must(t, err)
		must(t, os.WriteFile(filepath.Join(t.ArtifactDir(), scheme+".png"), image, 0o600))
	}
	if len(backgrounds) != 2 {
		t.Errorf("both schemes have the background %v", backgrounds)
	}
}
