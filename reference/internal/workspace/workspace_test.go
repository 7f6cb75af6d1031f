package workspace

import (
	"context"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/assay/assay/reference/internal/fault"
)

func TestCloneThenRefresh(t *testing.T) {
	r := newRig(t)
	r.commit("main", r.file("a", "one"), r.link("l", ".git"), r.folder("old", r.exe("x", "x")))
	r.req.Branch = ""
	r.Expect(os.Mkdir(r.req.Dir, 0o777)).To(Succeed())
	r.Expect(r.ensure("")).To(Succeed())
	r.Expect(r.git(r.req.Dir, "", "status", "--short", "--branch")).To(Equal("## main"))
	r.Expect(r.git(r.req.Dir, "", "remote", "get-url", "origin")).To(Equal(r.req.URL))

	r.write("mine", "untracked")
	r.commit("next/one", r.file("a", "two"), r.folder("l", r.file("config", "not git's")))
	r.req.Branch = "next/one"
	r.Expect(r.ensure("")).To(Succeed())
	r.Expect(r.git(r.req.Dir, "", "status", "--short", "--branch")).To(Equal("## next/one\n?? mine"))
	r.Expect(r.path("old")).NotTo(BeAnExistingFile())

	r.commit("next/one", r.file("../x", "x"), r.file("a", "three"))
	r.Expect(CodeOf(r.ensure(""))).To(Equal(UnsafeTree))
	r.Expect(r.read("a")).To(Equal("two"))
	r.Expect(os.ReadDir(r.path(".."))).To(HaveLen(1))

	r.req.URL += "/other"
	r.Expect(CodeOf(r.ensure(""))).To(Equal(NotAClone))
}

func TestFailureLeavesNothing(t *testing.T) {
	for code, spoil := range map[Code]func(*rig){
		BadRequest:  func(r *rig) { r.req.URL = "ext::true" },
		BadRef:      func(r *rig) { r.req.Branch = "a:b" },
		FetchFailed: func(r *rig) { r.req.Token = "wrong" },
		TooLarge:    func(r *rig) { r.req.MaxBytes = 10 },
		UnsafeTree:  func(r *rig) { r.commit("main", r.file(".git", "x")) },
	} {
		r := newRig(t)
		r.commit("main", r.file("a", "one"))
		spoil(r)
		parent := r.path("..")
		r.req.Dir = r.path("deep/er")
		r.Expect(CodeOf(r.ensure(""))).To(Equal(code))
		r.Expect(os.ReadDir(parent)).To(BeEmpty())
	}
}

func TestRedirectsWithinTheOrigin(t *testing.T) {
	for _, moved := range []string{"/info/refs", "/git-upload-pack"} {
		r := newRig(t)
		r.commit("main", r.file("a", "one"))
		r.req.URL = strings.Replace(r.req.URL, "/app.git", "/old", 1)
		r.intercept = func(w http.ResponseWriter, req *http.Request) bool {
			if req.URL.Path == "/old"+moved {
				http.Redirect(w, req, strings.Replace(req.URL.RequestURI(), "/old", "/app.git", 1), http.StatusFound)
				return true
			}
			if req.Method == http.MethodGet {
				req.URL.Path = "/app.git/info/refs"
			}
			return false
		}
		r.Expect(r.ensure("")).To(Succeed(), moved)
	}
}

func TestSubmodules(t *testing.T) {
	r := newRig(t)
	var contacted atomic.Bool
	other := r.serve(func(http.ResponseWriter, *http.Request) { contacted.Store(true) })
	id := r.commit("lib", r.file("lib", "code"))
	r.commit("main",
		r.file(".gitmodules", submodule("a", other+"/x")+submodule("b", "http::"+other+"/x")+submodule("c", "../app.git")),
		r.raw("160000", "a", id), r.raw("160000", "b", id), r.raw("160000", "c", id))
	r.Expect(r.ensure("")).To(Succeed())
	r.Expect(contacted.Load()).To(BeFalse())
	r.Expect(r.log).To(HaveExactElements(ContainSubstring("refused"), ContainSubstring("refused"), ContainSubstring("ready")))
	r.Expect(r.read("c/lib")).To(Equal("code"))
	r.Expect(r.git(r.req.Dir, "", "status", "--short")).To(BeEmpty())
}

func submodule(path, url string) string {
	return "[submodule \"" + path + "\"]\npath = " + path + "\nurl = " + url + "\n"
}

func TestSharedClone(t *testing.T) {
	for _, lastLeaves := range []bool{false, true} {
		r := newRig(t)
		r.commit("main", r.file("a", "one"))
		arrived, release := make(chan struct{}, 8), make(chan struct{})
		r.intercept = func(_ http.ResponseWriter, req *http.Request) bool {
			if req.Method != http.MethodGet {
				return false
			}
			arrived <- struct{}{}
			select {
			case <-release:
				return false
			case <-req.Context().Done():
				return true
			}
		}
		m := New(fault.Set{}, func(string) {})
		wait := func() (context.CancelFunc, chan error) {
			ctx, cancel := context.WithCancel(t.Context())
			result := make(chan error, 1)
			go func() { result <- m.Ensure(ctx, r.req) }()
			return cancel, result
		}
		cancelFirst, first := wait()
		<-arrived
		cancelSecond, second := wait()
		r.Eventually(func() int {
			m.mu.Lock()
			defer m.mu.Unlock()
			return m.flights[r.req].waiters
		}, "10s").Should(Equal(2))

		cancelFirst()
		r.Expect(CodeOf(<-first)).To(Equal(Aborted))
		if lastLeaves {
			cancelSecond()
			r.Expect(CodeOf(<-second)).To(Equal(Aborted))
			r.Expect(r.leftNothing()).To(BeTrue())
		} else {
			close(release)
			r.Expect(<-second).To(Succeed())
			r.Expect(r.read("a")).To(Equal("one"))
		}
		r.Expect(arrived).To(BeEmpty(), "a second fetch was started")
	}
}

func TestSeparateMaterializersTakeTurns(t *testing.T) {
	r := newRig(t)
	r.commit("main", r.file("a", "one"))
	results := make(chan error, 3)
	for range cap(results) {
		go func() { results <- New(fault.Set{}, func(string) {}).Ensure(t.Context(), r.req) }()
	}
	for range cap(results) {
		r.Expect(<-results).To(Succeed())
	}
	r.Expect(os.ReadDir(r.path(".."))).To(HaveLen(1))
}

func TestPathValidation(t *testing.T) {
	accepts := func(path string) bool {
		known := &tree{modes: map[string]mode{"link": modeSymlink, "dir": modeFolder}}
		return known.add(entry{mode: modeExecutable, path: path}, fault.Set{}) == nil
	}
	for _, path := range []string{"a", "dir/a", "..a", "a..", ".github/x", ".gitignore", "a b\n"} {
		if !accepts(path) {
			t.Errorf("%q was refused", path)
		}
	}
	for _, path := range []string{"", ".", "..", "/a", "a//b", "dir/../../a", "link", "link/a", "dir",
		".git", ".GIT/x", "dir/.git/x", ".git. /x", "GIT~1/x", ".g\u200cit/x", `a\.git`} {
		if accepts(path) {
			t.Errorf("%q was accepted", path)
		}
	}
}

func BenchmarkClone(b *testing.B) {
	r := newRig(b)
	r.commit("main", r.file("a", "one"), r.folder("d", r.exe("x", "x")))
	for b.Loop() {
		r.req.Dir = b.TempDir()
		r.Expect(r.ensure("")).To(Succeed())
	}
}
