package observe

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func sh(t *testing.T, dir, script string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", script)
	cmd.Dir = dir
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "GIT_CONFIG_NOSYSTEM=1"}
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
}

func TestSnapshotDiff(t *testing.T) {
	for script, want := range map[string]string{
		"touch d f; echo x >d/tmp; rm d/tmp": "[]",
		"echo x >skipped/new":                "[]",
		"echo two >f":                        "[changed f]",
		"chmod +x f":                         "[changed f]",
		"rm link; ln -s d link":              "[changed link]",
		"rm f; mkfifo f":                     "[changed f]",
		"rm f; mkdir d/e; : >d/e/g":          "[created d/e created d/e/g removed f]",
		"ln -s loop loop; ln -s .. up":       "[created loop created up]",
		": >'a\x1b[2J'":                      `[created "a\x1b[2J"]`,
	} {
		root := t.TempDir()
		skip := filepath.Join(root, "skipped")
		sh(t, root, "mkdir d skipped; echo one >f; ln -s f link")
		before := Snapshot(root, skip)
		sh(t, root, script)
		if got := fmt.Sprint(before.Diff(Snapshot(root, skip))); got != want {
			t.Errorf("%q: got %s, want %s", script, got, want)
		}
	}
}

func TestSnapshotOfOddRoots(t *testing.T) {
	g, root := NewWithT(t), t.TempDir()
	sh(t, root, "mkdir d; : >d/f; ln -s d link")
	g.Expect(Snapshot(root).Paths()).To(Equal([]string{"d", "d/f", "link"}))
	g.Expect(Snapshot(root + "/link").Paths()).To(Equal([]string{"."}))
	g.Expect(Snapshot(root + "/missing").Paths()).To(BeEmpty())
}

func TestHolesAreSkipped(t *testing.T) {
	g, root := NewWithT(t), t.TempDir()
	f, err := os.Create(filepath.Join(root, "sparse"))
	g.Expect(err).NotTo(HaveOccurred())
	defer f.Close()
	g.Expect(f.Truncate(64 << 30)).To(Succeed())
	before := Snapshot(root)
	g.Expect(f.WriteAt([]byte(token.Value), 32<<30-5)).To(Equal(len(token.Value)))
	g.Expect(before.Diff(Snapshot(root))).To(Equal([]Change{{"sparse", Modified}}))
	g.Expect(token.InFiles(root)).To(HaveLen(1))
}

func TestDeepTrees(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	root, err := os.OpenRoot(dir)
	g.Expect(err).NotTo(HaveOccurred())
	defer root.Close()
	beyondPathMax := strings.Repeat(strings.Repeat("d", 100)+"/", 50)
	g.Expect(root.MkdirAll(beyondPathMax+strings.Repeat("e/", maxDepth), 0o700)).To(Succeed())
	g.Expect(root.WriteFile(beyondPathMax+"f", []byte(token.Value), 0o600)).To(Succeed())
	g.Expect(Snapshot(dir).Paths()).To(HaveLen(maxDepth + 1))
	g.Expect(token.InFiles(dir)).To(HaveLen(1))
}
