package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
)

func TestAScriptThatCannotRunProvesNothing(t *testing.T) {
	t.Parallel()
	const mounted = `mount -t tmpfs -o noexec tmpfs "$TMPDIR" && exec "$@"`
	dir, tmp := t.TempDir(), t.TempDir()
	underNoexec := func(args ...string) ([]byte, error) {
		cmd := exec.CommandContext(t.Context(), "unshare", append([]string{"--map-root-user", "--mount", "sh", "-c", mounted, "sh"}, args...)...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "TMPDIR="+tmp)
		return cmd.CombinedOutput()
	}
	if said, err := underNoexec("true"); err != nil {
		t.Skipf("needs unshare and a mount namespace: %v %s", err, said)
	}
	g := NewWithT(t)
	g.Expect(os.WriteFile(filepath.Join(dir, "hook.yaml"), []byte(`{files: {hook: "#!/bin/sh\n"}, turns: [{prompt: hello}]}`), 0o600)).To(Succeed())
	for _, id := range []string{"workspace.tree.hooks", "mcp.git.ref-runs", "worktree.create.failing-hook", "scenario.acp.hook"} {
		said, _ := underNoexec("assay", "run", "--sandbox", "none", "--scenarios", ".", "--check", id, "--out", t.TempDir())
		g.Expect(string(said)).To(And(ContainSubstring("INCONCLUSIVE  "+id), ContainSubstring("mounted noexec")))
	}
}
