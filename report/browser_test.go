package report

import (
	"context"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

// pageFacts measures the page as a reader sees it.
const pageFacts = `(() => {
	const all = (selector, root = document) => [...root.querySelectorAll(selector)];
	const box = element => element.getBoundingClientRect();
	const width = document.documentElement.clientWidth;
	const touch = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom - 2 && b.top < a.bottom - 2;
	const faults = [];
	all('details').forEach(details => details.open = true);
	if (document.documentElement.scrollWidth > width) faults.push('the page scrolls sideways');
	for (const plot of all('.plot')) {
		const name = plot.querySelector('svg').getAttribute('aria-label');
		const frame = box(plot.querySelector('.frame'));
		if (frame.width < 180 || frame.height < 100) faults.push(name + ' is too small');
		if (!all('path, circle', plot).some(mark => box(mark).width > 0)) faults.push(name + ' is empty');
		const labels = all('text', plot).map(box);
		if (labels.some(a => a.left < 0 || a.right > width || a.height < 10)) faults.push(name + ' has a label that cannot be read');
		if (labels.some((a, i) => labels.slice(0, i).some(b => touch(a, b)))) faults.push(name + ' has labels that overlap');
	}
	return {
		faults, title: document.title, text: document.body.innerText, headings: all('h2').map(h => h.textContent),
		foreign: all('script, b, link, iframe').length + performance.getEntriesByType('resource').length,
	};
})()`

func TestReportInABrowser(t *testing.T) {
	browser, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not on the PATH")
	}
	file := filepath.Join(t.TempDir(), "report.html")
	// One page with a forecast has most kinds of plot and table.
	shown, forecast := awkward(t), gridded(t, 6, 5)
	shown.Forecast, shown.Case.Unread, shown.Case.Thresholds = forecast.Forecast, forecast.Case.Unread, forecast.Case.Thresholds
	if err := os.WriteFile(file, []byte(written(t, shown.WriteHTML)), 0o600); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(browser), chromedp.DisableGPU, chromedp.WSURLReadTimeout(time.Minute),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0))...)
	defer cancel()
	ctx, cancel = chromedp.NewContext(ctx)
	defer cancel()

	address := url.URL{Scheme: "file", Path: filepath.ToSlash(file)}
	for screen, width := range map[string]int64{"desktop": 1280, "tablet": 700, "phone": 360} {
		if err := chromedp.Do(ctx, chromedp.EmulateViewport(width, 800), chromedp.Navigate(address.String())); err != nil {
			t.Fatal(err)
		}
		facts, err := chromedp.Run(ctx, chromedp.Evaluate[struct {
			Faults   []string `json:"faults"`
			Headings []string `json:"headings"`
			Title    string   `json:"title"`
			Text     string   `json:"text"`
			Foreign  int      `json:"foreign"`
		}](pageFacts))
		if err != nil {
			t.Fatal(err)
		}
		for _, fault := range facts.Faults {
			t.Errorf("%s: %s", screen, fault)
		}
		if len(facts.Headings) != 12 || !slices.Equal(facts.Headings[:2], []string{"How much, and when", "Forecast"}) {
			t.Errorf("%s: the sections are %q", screen, facts.Headings)
		}
		if facts.Foreign > 0 || facts.Title != "Release estimate" {
			t.Errorf("%s: a name became markup, or the page needs another file", screen)
		}
		for _, want := range []string{markupName, "<b>TBq", "Unseen steps (3)", "Unexplained detections (1)"} {
			if !strings.Contains(facts.Text, want) {
				t.Errorf("%s: the page does not show %s", screen, want)
			}
		}
	}
}
