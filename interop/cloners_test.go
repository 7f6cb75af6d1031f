//go:build interop

package interop

import (
	"path/filepath"
	"testing"
)

func TestGit(t *testing.T) {
	for name, target := range map[string]string{
		"git": "git", "git-askpass": "git-askpass",
		"git-extra-header": "targets/git-extra-header.yaml",
		"git-token-in-url": "targets/git-token-in-url.yaml",
		"git-no-redirects": "targets/git-no-redirects.yaml",
	} {
		t.Run(name, func(t *testing.T) { expect(t, name, judge(t, name, "", "--suite", "workspace", "--target", target)) })
	}
}

func TestGoGit(t *testing.T) {
	for name, modfile := range map[string]string{"go-git-5.17.2": "go-git-5.17.2.mod", "go-git-5.19.5": "go.mod"} {
		t.Run(name, func(t *testing.T) {
			bin := filepath.Join(cache, name)
			run(t, "cloners/go-git", "go", "build", "-modfile", modfile, "-o", filepath.Join(bin, "go-git-cloner"), ".")
			expect(t, name, judge(t, name, bin, "--suite", "workspace", "--target", "targets/go-git.yaml"))
		})
	}
}
