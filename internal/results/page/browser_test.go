package page

import (
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	. "github.com/onsi/gomega"

	"github.com/assay/assay/report"
)

func TestInChromium(t *testing.T) {
	newTab := startChromium(t)
	for name, test := range map[string]func(*testing.T, *tab){
		"hostile text stays text": hostileText, "the policy stops markup that slips through": policyHolds,
		"filters": filtersWork, "keyboard": keyboardWorks, "swim lanes": lanesLineUp, "no script": readableWithoutScript,
		"light and dark": bothSchemes, "phone": fitsAPhone, "matrix": matrixWorks,
	} {
		t.Run(name, func(t *testing.T) { test(t, newTab(t)) })
	}
}

const (
	// The addresses are relative, so they name only files in the test's own folder.
	hostileMarkup = `"'></title></option></select></pre></script><script>ran=1</script><img src=x onerror=ran=1><link rel=stylesheet href=y>{{.}}`
	openAll       = `document.querySelectorAll("details").forEach(d => d.open = true), true`
)

// The policy is off here, so that the escaping is tested on its own.
func hostileText(t *testing.T, b *tab) {
	call(b, cdppage.SetBypassCSP, cdppage.SetBypassCSPParams{Enabled: true})
	r := hostileRun(t, b.dir, hostileMarkup)
	for _, page := range []string{pageOf(t, r, b.dir), matrixOf(t, hostileMarkup, r, r)} {
		b.open(page)
		eval[bool](b, openAll)
		b.Expect(b.visible("dd.find")).To(ContainElement(hostileMarkup))
		b.Expect(eval[int](b, `document.querySelectorAll("script, img, link, [onerror]").length`)).To(Equal(1))
		b.Expect(eval[string](b, "typeof ran")).To(Equal("undefined"))
		b.Expect(b.seen()).To(BeEmpty())
	}
	b.open(hostileMarkup)
	b.Expect(eval[string](b, "typeof ran")).To(Equal("number"), "the control: unescaped, the text does run")
	b.Eventually(b.seen, "30s").ShouldNot(BeEmpty())
}

func policyHolds(t *testing.T, b *tab) {
	b.open(strings.Replace(pageOf(t, mixedRun(t, b.dir), b.dir), "<main>", "<main>"+hostileMarkup, 1))
	b.Expect(eval[int](b, "document.images.length")).To(Equal(1))
	b.Expect(eval[string](b, "typeof ran")).To(Equal("undefined"))
	b.Expect(b.visible("#shown")).To(ConsistOf("8 checks"), "the page's own script runs")
}

func choosing(b *tab, menu, keys string) {
	b.do(chromedp.Focus(chromedp.CSS("select[name=" + menu + "]")))
	b.press(keys)
}

func filtersWork(t *testing.T, b *tab) {
	b.open(pageOf(t, mixedRun(t, b.dir), b.dir))
	b.Expect(b.visible(".id")).To(Equal([]string{"git.leak", "link.ping", "git.slow", "git.clone", "link.dial"}))
	choosing(b, "status", "f")
	b.Expect(b.visible(".id")).To(ConsistOf("git.leak", "git.slow"))
	choosing(b, "level", "s")
	b.Expect(b.visible(".id, #shown, #empty")).To(ConsistOf("git.slow", "1 of 8 checks"))
	choosing(b, "suite", "l")
	b.Expect(b.visible(".id, h2, #empty")).To(ConsistOf(HavePrefix("No check matches")))

	b.press(kb.Tab + kb.Tab + kb.Enter + "HANDSHAKE")
	b.Expect(b.visible(".id")).To(ConsistOf("acp.a", "acp.b", "acp.c"))
	b.press(" acp.b")
	b.Expect(b.visible(".id, .size")).To(ConsistOf("acp.b", "1 check"))
	b.Expect(b.seen()).To(BeEmpty())
}

func keyboardWorks(t *testing.T, b *tab) {
	b.open(pageOf(t, mixedRun(t, b.dir), b.dir))
	for stop := 0; !eval[bool](b, `document.activeElement.matches("summary") && document.activeElement.textContent.includes("git.slow")`); stop++ {
		b.Expect(stop).To(BeNumerically("<", 20), "Tab never reaches the check")
		b.press(kb.Tab)
		b.Expect(eval[string](b, "getComputedStyle(document.activeElement).outline")).To(ContainSubstring("solid 2px"))
	}
	b.Expect(b.visible(".seen")).NotTo(ContainElement("it took a minute"))
	b.press(kb.Enter)
	b.Expect(b.visible(".seen")).To(ContainElement("it took a minute"))
}

func lanesLineUp(t *testing.T, b *tab) {
	b.open(pageOf(t, mixedRun(t, b.dir), b.dir))
	b.Expect(eval[[]string](b, `[...document.querySelectorAll(".lanes p")].map(p => {
		const left = e => e.getBoundingClientRect().left;
		const lane = [...document.querySelectorAll(".lanes thead th")].findLast(th => left(th) <= left(p));
		return [p.closest("tr").cells[0].textContent, lane.textContent, p.lastChild.textContent].join(" ");
	})`)).To(Equal([]string{"0.005 target started", "0.020 files created notes.txt", "1.500 assay fail: the token is in notes.txt"}))
}

func readableWithoutScript(t *testing.T, b *tab) {
	call(b, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
	b.open(pageOf(t, mixedRun(t, b.dir), b.dir))
	b.Expect(b.visible("#filters")).To(BeEmpty())
	b.Expect(b.visible(".word, dd, .lanes p")).To(ContainElements("✕Failed", "It keeps the promise leak.", "keep it in memory.", HavePrefix("assay replay "), "started"))
}

// luminance follows WCAG 2. Painting a colour turns each of CSS's notations into bytes.
const luminance = `var luminance = colour => {
	const pen = new OffscreenCanvas(1, 1).getContext("2d");
	pen.fillStyle = colour;
	pen.fillRect(0, 0, 1, 1);
	const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data].map(v => (v /= 255) <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4);
	return 0.2126 * r + 0.7152 * g + 0.0722 * b;
};
var behind = e => (c => c === "rgba(0, 0, 0, 0)" ? behind(e.parentElement) : luminance(c))(getComputedStyle(e).backgroundColor);
`

func bothSchemes(t *testing.T, b *tab) {
	r := mixedRun(t, b.dir)
	r.Checks[1].Accepted = true
	for scheme, comparison := range map[string]string{"light": ">", "dark": "<"} {
		call(b, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}})
		for _, page := range []string{pageOf(t, r, b.dir), matrixOf(t, "out", r, runOf(r.Checks[0]))} {
			b.open(page)
			eval[bool](b, openAll)
			b.Expect(eval[float64](b, luminance+"behind(document.body)")).To(BeNumerically(comparison, 0.5))
			b.Expect(eval[[]string](b, `[...document.querySelectorAll("body *")].filter(e => e.checkVisibility() && e.textContent).filter(e => {
				const pair = [luminance(getComputedStyle(e).color) + 0.05, behind(e) + 0.05];
				return Math.max(...pair) / Math.min(...pair) < 4.5;
			}).map(e => e.outerHTML)`)).To(BeEmpty(), "too little contrast in the %s scheme", scheme)
		}
	}
}

func fitsAPhone(t *testing.T, b *tab) {
	b.do(chromedp.EmulateViewport(360, 700))
	r := hostileRun(t, b.dir, strings.Repeat("W", 400))
	for _, page := range []string{pageOf(t, r, b.dir), matrixOf(t, "out", r, r, r)} {
		b.open(page)
		eval[bool](b, openAll)
		b.Expect(eval[int](b, "document.documentElement.scrollWidth")).To(BeNumerically("<=", 360))
	}
}

func matrixWorks(t *testing.T, b *tab) {
	clone, leak := result("git", "clone", report.Must, report.Pass, ""), result("git", "leak", report.Must, report.Pass, "")
	leaked := result("git", "leak", report.Must, report.Fail, "the token leaked")
	unmapped := result("acp", "stop", report.Should, report.Skip, "the target file maps no shell tool")
	b.open(matrixOf(t, "out", runOf(clone, leak), runOf(clone, unmapped, leaked, leak)))
	b.Expect(b.visible(".matrix thead th")).To(Equal([]string{"Check", "Level", "1 agent", "2 agent"}))
	b.Expect(b.visible(".item .id, .item .label")).To(Equal([]string{"git.leak", "✓pass", "✕fail", "acp.stop", "·not run", "–skip", "git.clone", "✓pass", "✓pass"}))
	choosing(b, "comparison", "r")
	b.Expect(b.visible(".divider, .id, dd")).To(Equal([]string{"Results differ 1 check", "git.leak"}))
	b.do(chromedp.Click(chromedp.CSS(".item summary")))
	b.Expect(b.visible("dt, dd")).To(Equal([]string{"2 agent", "the token leaked"}))
}
