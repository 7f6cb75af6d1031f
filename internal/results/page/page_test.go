package page

import (
	"fmt"
	"html"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/results"
	"github.com/assay/assay/report"
)

func TestTheReplayCommandIsQuoted(t *testing.T) {
	t.Chdir(t.TempDir())
	for dir, want := range map[string]string{"Jo's $out": `'Jo'\''s $out/failures/git.leak'`, "-out": "./-out/failures/git.leak"} {
		NewWithT(t).Expect(html.UnescapeString(pageOf(t, mixedRun(t, dir), dir))).To(ContainSubstring(">assay replay " + want + "<"))
	}
}

func TestABundleCannotLeadOutOfTheFolder(t *testing.T) {
	g, top := NewWithT(t), t.TempDir()
	dir, private := filepath.Join(top, "out"), filepath.Join(top, "private")
	writeBundle(t, top, "private", "CANARY", history.Event{Text: "CANARY"})
	writeBundle(t, dir, "own", "CANARY")
	for _, sub := range []string{"file-link", "pipe"} {
		g.Expect(os.Mkdir(filepath.Join(dir, sub), 0o755)).To(Succeed())
	}
	g.Expect(os.Symlink("../private", filepath.Join(dir, "folder-link"))).To(Succeed())
	g.Expect(os.Symlink("../../private/timeline.jsonl", filepath.Join(dir, "file-link/timeline.jsonl"))).To(Succeed())
	g.Expect(syscall.Mkfifo(filepath.Join(dir, "pipe/timeline.jsonl"), 0o644)).To(Succeed())
	draw := func(bundle string) string {
		c := result("git", "leak", report.Must, report.Fail, "seen")
		c.Bundle = bundle
		return pageOf(t, runOf(c), dir)
	}
	g.Expect(draw("own")).To(ContainSubstring("CANARY"))
	for _, bundle := range []string{"../private", private, "own/../../private", "folder-link", "file-link", "pipe", "pipe/timeline.jsonl", "missing"} {
		g.Expect(draw(bundle)).To(And(ContainSubstring("was not read"), Not(ContainSubstring("CANARY")), Not(ContainSubstring("assay replay"))), bundle)
	}
}

func TestAHugeRunGivesASmallPage(t *testing.T) {
	g, dir, r := NewWithT(t), t.TempDir(), runOf()
	events := slices.Repeat([]history.Event{{Lane: history.Target, Text: strings.Repeat("word ", 45)}}, 4000)
	path := writeBundle(t, dir, "failures/all", strings.Repeat("line\n", 25000)+"last words", events...)
	for i := range 527 {
		c := result("git", fmt.Sprint(i), report.Should, report.Fail, strings.Repeat("seen ", 1000))
		c.Bundle = path
		r.Checks = append(r.Checks, c)
	}
	r.Checks[526].Level = report.Must
	page := pageOf(t, r, dir)
	g.Expect(len(page)).To(BeNumerically("<", 4<<20))
	for _, words := range []string{"427 least urgent checks", "60 of 4000 events", "3940 events left out", "bytes left out", "last words"} {
		g.Expect(strings.Contains(page, words)).To(BeTrue(), words)
	}
	g.Expect(strings.Count(page, "assay replay")).To(Equal(527))
	g.Expect(strings.Index(page, ">git.526<")).To(BeNumerically("<", strings.Index(page, ">git.0<")), "what decides the run comes first")
}

func TestPassesOpenToTheirTimelinesWithinBounds(t *testing.T) {
	g, dir, r := NewWithT(t), t.TempDir(), runOf()
	g.Expect(os.Mkdir(filepath.Join(dir, results.HistoriesDir), 0o755)).To(Succeed())
	for i := range 556 {
		c := result("git", fmt.Sprint(i), report.Must, report.Pass, "")
		c.History = results.HistoryPath(c.ID)
		events := slices.Repeat([]history.Event{{Lane: history.Target, Text: strings.Repeat("word ", 60)}}, 2+i%2*60)
		data, err := results.History{Result: c, Excerpt: history.Excerpt{Events: events}}.Marshal()
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(os.WriteFile(filepath.Join(dir, c.History), data, 0o644)).To(Succeed())
		r.Checks = append(r.Checks, c)
	}
	page := pageOf(t, r, dir)
	g.Expect(len(page)).To(BeNumerically("<", 2500<<10))
	g.Expect(strings.Count(page, "<span>2 events</span>")).To(Equal(278), "short ones are whole")
	g.Expect(strings.Count(page, "19 of 62 events")+strings.Count(page, "20 of 62 events")).To(Equal(278), "long ones share the rest")

	outside := filepath.Join(t.TempDir(), "private.jsonl")
	g.Expect(os.WriteFile(outside, []byte(`{"text":"CANARY"}`), 0o644)).To(Succeed())
	g.Expect(os.Symlink(outside, filepath.Join(dir, results.HistoryPath("git.link")))).To(Succeed())
	for _, path := range []string{outside, results.HistoryPath("git.link")} {
		c := result("git", "link", report.Must, report.Pass, "")
		c.History = path
		g.Expect(pageOf(t, runOf(c), dir)).NotTo(ContainSubstring("CANARY"))
	}
}

func TestASharedCauseIsToldOnce(t *testing.T) {
	g, r := NewWithT(t), runOf()
	for i := range 500 {
		r.Checks = append(r.Checks, result("acp", fmt.Sprint(i), report.Must, report.Inconclusive, "no handshake"))
	}
	g.Expect(strings.Count(pageOf(t, r, t.TempDir()), "no handshake")).To(Equal(1))
	g.Expect(string(Summary(results.Assess(r)))).To(ContainSubstring("`acp.0` and 499 more in `acp`"))
}

func TestACutTimelineKeepsTheCauseAndTheVerdict(t *testing.T) {
	g := NewWithT(t)
	var events []history.Event
	for i := range 4000 {
		events = append(events, history.Event{N: i + 1, Lane: history.Lane(fmt.Sprint("lane ", i%30)), Text: "noise"})
	}
	events[1000] = history.Event{N: 1001, Lane: history.Files, Text: "created notes.txt"}
	events[3000] = history.Event{N: 3001, Lane: history.Assay, Kind: history.Verdict, Text: "fail: it wrote notes.txt"}
	lanes := swimLanesOf(history.Excerpt{Total: 4000, Violation: &history.Violation{Events: []int{1001}}, Events: events}, 60)
	g.Expect(lanes.Lanes).To(HaveLen(laneLimit))
	accounted, marked := 0, map[int]string{}
	for _, row := range lanes.Rows {
		if row.Mark != "" {
			marked[accounted] = row.Text
		}
		accounted += max(row.Gap, 1)
	}
	g.Expect(marked).To(Equal(map[int]string{1000: "files: created notes.txt", 3000: "fail: it wrote notes.txt"}))
	g.Expect([]int{lanes.Shown, accounted}).To(Equal([]int{60, 4000}))
}

func TestSaveReplacesOnlyItsOwnPages(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	page := []byte(pageOf(t, mixedRun(t, dir), dir))
	ours, theirs, link := filepath.Join(dir, "ours.html"), filepath.Join(dir, "theirs.html"), filepath.Join(dir, "link.html")
	g.Expect(os.WriteFile(theirs, []byte("mine"), 0o644)).To(Succeed())
	g.Expect(os.Symlink("elsewhere.html", link)).To(Succeed())
	g.Expect(Save(ours, page)).To(Succeed())
	g.Expect(Save(ours, page)).To(Succeed())
	for _, path := range []string{theirs, link, dir} {
		g.Expect(Save(path, page)).To(MatchError(ContainSubstring("not a page that assay wrote")))
	}
	g.Expect(os.ReadFile(theirs)).To(BeEquivalentTo("mine"))
}

func TestTheMatrixLeadsWithPromisesByFront(t *testing.T) {
	tried := runOf(result("acp", "deny.write", report.Must, report.Pass, ""), result("terminal", "deny.write", report.Must, report.Fail, "it wrote"),
		result("link", "session.reconnect", report.Must, report.Skip, "not offered"))
	tried.Versions = []report.Version{{Front: "acp", Version: "1.2"}, {Front: "terminal", Version: "3.4"}}
	least := runOf(result("headless", "model.error-visible", report.Must, report.Pass, ""))
	var rows []string
	for _, target := range promiseTableOf([]column{{Assessment: results.Assess(tried)}, {Assessment: results.Assess(least)}}).Targets {
		for _, row := range target.Rows {
			if row.Cells == nil {
				rows = append(rows, "no "+row.Front)
				continue
			}
			rows = append(rows, strings.Join([]string{row.Front, row.Version, row.Cells[0].Label.Word, row.Cells[len(row.Cells)-1].Label.Word}, ", "))
		}
	}
	g := NewWithT(t)
	g.Expect(rows).To(HaveExactElements("acp, 1.2, kept, untested", "terminal, 3.4, broken (high), untested", "no headless", "headless, , untested, kept", "no acp", "no terminal"))
	g.Expect(matrixOf(t, "out", tried, least)).To(And(ContainSubstring("that the user has not allowed."), ContainSubstring("no check on this front"), Not(ContainSubstring("session.reconnect"))))
}

func TestACardHasTheWorstFindingOfEachBrokenPromise(t *testing.T) {
	r := runOf(result("acp", "model.retry-after", report.Should, report.Fail, ""), result("acp", "model.split-character", report.Should, report.Fail, ""))
	NewWithT(t).Expect(column{Assessment: results.Assess(r)}.Worst()).To(HaveExactElements(HaveField("Promise", "work")))
}

func TestAPassDoesNotHideABrokenPromise(t *testing.T) {
	g := NewWithT(t)
	r := runOf(result("acp", "deny.write", report.Must, report.Pass, ""), result("acp", "project.config-command", report.Should, report.Fail, "it ran"))
	g.Expect([]string{pageOf(t, r, ""), string(Summary(results.Assess(r))), matrixOf(t, "out", r, r)}).To(HaveEach(ContainSubstring("and yet breaks 1 promise")))
	g.Expect(matrixOf(t, "out", r, r)).NotTo(ContainSubstring(`class="verdict good"`))
}
