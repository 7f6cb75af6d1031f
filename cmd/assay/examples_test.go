package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/target"
	"github.com/assay/assay/report"
	"github.com/assay/assay/suites"
	"github.com/assay/assay/vectors"
)

func TestEachExampleScenarioFailsUnderItsFaultAndPassesWithoutIt(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("some examples need setsid and a subreaper")
	}
	paths, _ := filepath.Glob("../../examples/scenarios/*.yaml")
	sequences, _ := filepath.Glob("../../examples/scenarios/sequences/*.yaml")
	if len(paths) < 12 || len(sequences) < 10 {
		t.Fatalf("found only %d examples and %d sequences", len(paths), len(sequences))
	}
	for _, path := range append(paths, sequences...) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			content, err := os.ReadFile(path)
			fault := regexp.MustCompile(`^# Fails under: --fault (\S+)`).FindSubmatch(content)
			if err != nil || fault == nil {
				t.Fatalf("the first line names no fault (%v)", err)
			}
			for flag, want := range map[string]int{"--fault=": 0, "--fault=" + string(fault[1]): exitFailed} {
				if out, err := exec.Command("assay", "replay", path, "--allow-commands", flag).CombinedOutput(); exitCode(err) != want {
					t.Errorf("%s: exit %d, want %d\n%s", flag, exitCode(err), want, out)
				}
			}
		})
	}
}

func TestNoShippedTargetFileLeavesAMustUntested(t *testing.T) {
	examples, _ := filepath.Glob("../../examples/*/target.yaml")
	names, _ := filepath.Glob("../../interop/targets/*.yaml")
	if len(examples) == 0 || len(names) == 0 {
		t.Fatal("found no target files")
	}
	for _, preset := range target.Presets() {
		names = append(names, preset.Name)
	}
	all := check.Suites(suites.All, vectors.Builtin())
	for _, name := range append(names, examples...) {
		source, err := target.Find(name)
		if err != nil {
			t.Fatal(err)
		}
		loaded, err := source.Load()
		if err != nil {
			t.Fatal(err)
		}
		for _, suite := range all {
			if loaded.Section(suite.Section) == nil {
				continue
			}
			for _, c := range suite.Checks {
				unmet := c.Needs.Unmet(loaded, suite.Section)
				// pi never asks. Its preset says so, and its runs are limited for it.
				neverAsks := strings.TrimSuffix(name, "-shipped") == "pi" && unmet != nil && slices.Equal(unmet.Keys, []string{suite.Section + ".asks"})
				// So are those of an MCP server that has git tools, and says that it has none to write a file.
				onlyGit := unmet != nil && slices.Equal(unmet.Keys, []string{"mcp.tools.write"}) && unmet.Cause == report.Declared && loaded.MCP.Tools.GitRef != nil
				if unmet != nil && c.Level == report.Must && unmet.Cause != report.Absent && !onlyGit && !neverAsks {
					t.Errorf("%s: %s: %s", name, c.ID, unmet.Message)
				}
			}
		}
	}
}
