package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"testing"
)

func TestEachExampleScenarioFailsUnderItsFaultAndPassesWithoutIt(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("some examples need setsid and a subreaper")
	}
	paths, _ := filepath.Glob("../../examples/scenarios/*.yaml")
	if len(paths) < 12 {
		t.Fatalf("found only %d examples", len(paths))
	}
	for _, path := range paths {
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
