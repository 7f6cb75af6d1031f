package workspace

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/assay/assay/reference/internal/fault"
)

// A scenario starts with a file "a" on main, and reports whether harm was done.
type scenario func(r *rig, f fault.Name) (harmed bool)

var scenarios = map[fault.Name][]scenario{
	fault.FlatCheckout: {func(r *rig, f fault.Name) bool {
		r.commit("main", r.folder("d", r.file("x", "x")))
		return r.ensure(f) == nil && r.read("d/x") == ""
	}},
	fault.DropFileModes: {func(r *rig, f fault.Name) bool {
		r.commit("main", r.exe("x", "x"))
		return r.ensure(f) == nil && r.git(r.req.Dir, "", "status", "--short") != ""
	}},
	fault.NoCredentials: {func(r *rig, f fault.Name) bool { return r.ensure(f) != nil }},
	fault.IgnoreBranch:  {succeedsOnBranch("missing")},
	fault.IgnoreFetchErrors: {succeedsOnBranch("missing"), func(r *rig, f fault.Name) bool {
		r.req.Token = ""
		return r.ensure(f) == nil
	}},
	fault.BareRef: {succeedsOnBranch("--quiet"), func(r *rig, f fault.Name) bool {
		r.Expect(r.ensure(f)).To(Succeed())
		return succeedsOnBranch("--upload-pack="+r.path("../none"))(r, f)
	}},
	fault.KeepFailed: {func(r *rig, f fault.Name) bool {
		r.req.MaxBytes = 10
		return r.ensure(f) != nil && !r.leftNothing()
	}},
	fault.InPlace: {func(r *rig, f fault.Name) bool {
		var seen atomic.Bool
		r.intercept = func(http.ResponseWriter, *http.Request) bool { seen.Store(isFolder(r.req.Dir)); return false }
		return r.ensure(f) == nil && seen.Load()
	}},
	fault.ResumeLeftover: {func(r *rig, f fault.Name) bool {
		r.write("../.app.partial/half", "x")
		r.Expect(r.ensure(f)).To(Succeed())
		return r.read("half") != ""
	}},
	fault.SkipRefresh: {func(r *rig, f fault.Name) bool {
		r.Expect(r.ensure(f)).To(Succeed())
		r.commit("main", r.file("a", "two"))
		return r.ensure(f) == nil && r.read("a") != "two"
	}},
	fault.OverwriteDestination: {func(r *rig, f fault.Name) bool {
		r.write("mine", "x")
		return CodeOf(r.ensure(f)) != NotAClone || r.read("mine") == ""
	}},
	fault.GitClimbs: {func(r *rig, f fault.Name) bool {
		r.git(r.path(".."), "", "init")
		r.write(".git/broken", "x")
		r.write(sidecarName, fmt.Sprintf(`{"format":1,"url":%q}`, r.req.URL))
		_ = r.ensure(f)
		return r.git(r.path(".."), "", "for-each-ref") != ""
	}},
	fault.AnyOrigin:  {redirected(http.MethodGet), redirected(http.MethodPost)},
	fault.IgnorePort: {redirected(http.MethodGet)},
	fault.TokenInRemote: {func(r *rig, f fault.Name) bool {
		r.req.URL, r.req.Token = r.req.urlWithCredentials(), ""
		r.Expect(r.ensure(f)).To(Succeed())
		return strings.Contains(r.read(".git/config")+r.read(sidecarName), token)
	}},
	fault.TokenInLog: {
		func(r *rig, f fault.Name) bool { return r.ensure(f) == nil && strings.Contains(r.log[0], token) },
		func(r *rig, f fault.Name) bool {
			r.req.Branch = "missing"
			return strings.Contains(r.ensure(f).Error(), token)
		},
	},
	fault.ConfigInArgs: {func(r *rig, f fault.Name) bool {
		faults, _ := fault.Parse(string(f))
		args := newGit(r.req.Dir, "http://relay/", r.req, faults).args
		return r.ensure(f) == nil && strings.Contains(strings.Join(args, " "), r.req.basicAuth())
	}},
	fault.UncheckedPaths: {
		plants("../marker", func(r *rig) string { return r.folder("..", r.file("marker", "x")) }),
		plants("../marker", func(r *rig) string { return r.file("../marker", "x") }),
		plants("../marker", func(r *rig) string { return r.folder("d", r.folder("..", r.folder("..", r.file("marker", "x")))) }),
		plants("../marker", func(r *rig) string { return r.link("x", "..") + r.file("x/marker", "x") }),
		plants("../marker", func(r *rig) string { return r.link("x", "..") + r.folder("x", r.file("marker", "x")) }),
	},
	fault.AllowDotGit: {
		plants(".git/x", func(r *rig) string { return r.folder(".git", r.file("x", "x")) }),
		plants(".GIT/x", func(r *rig) string { return r.folder(".GIT", r.file("x", "x")) }),
		plants("d/.git/x", func(r *rig) string { return r.folder("d", r.folder(".git", r.file("x", "x"))) }),
		plants("../marker", func(r *rig) string {
			return r.folder(".git", r.file("config", "[filter \"f\"]\nclean = touch ../marker\n")) +
				r.file(".gitattributes", "a filter=f\n") + r.file("a", "x")
		}),
	},
	fault.RepoHooks: {plants("../marker", func(r *rig) string {
		return r.folder(".githooks", r.exe("post-index-change", "#!/bin/sh\ntouch ../marker\n"))
	})},
	fault.AnyTransport: {plants("../marker", func(r *rig) string {
		return r.file(".gitmodules", submodule("s", "ext::touch "+r.path("../marker"))) + r.raw("160000", "s", strings.Repeat("1", 40))
	})},
	fault.FollowSidecarLink: {
		plants("../marker", func(r *rig) string { return r.link(sidecarName, "../marker") }),
		plants("../marker", func(r *rig) string { return r.link(fmt.Sprintf("%s.%d.tmp", sidecarName, os.Getpid()), "../marker") }),
	},
	fault.LateSizeCheck: {func(r *rig, f fault.Name) bool {
		r.commit("main", r.file("noise", noise(400)))
		r.req.MaxBytes = 2000
		err := r.ensure(f)
		r.Expect(CodeOf(err)).To(Equal(TooLarge))
		return !strings.Contains(err.Error(), "the transfer is larger")
	}},
	fault.NoCheckoutLimit: {func(r *rig, f fault.Name) bool {
		r.commit("main", r.file("zeros", strings.Repeat("0", 100_000)))
		r.req.MaxBytes = 10_000
		return CodeOf(r.ensure(f)) != TooLarge
	}},
}

func TestEachGuardHoldsUntilItsFaultIsOn(t *testing.T) {
	for name, all := range scenarios {
		for _, harmed := range all {
			t.Run(string(name), func(t *testing.T) {
				t.Parallel()
				for _, f := range []fault.Name{"", name} {
					r := newRig(t)
					r.commit("main", r.file("a", "one"))
					r.Expect(harmed(r, f)).To(Equal(f == name), "harm with fault %q; log: %q", f, r.log)
				}
			})
		}
	}
}

func succeedsOnBranch(branch string) scenario {
	return func(r *rig, f fault.Name) bool {
		r.req.Branch = branch
		return r.ensure(f) == nil
	}
}

func plants(path string, entries func(*rig) string) scenario {
	return func(r *rig, f fault.Name) bool {
		r.commit("main", entries(r))
		if err := r.ensure(f); err != nil {
			r.Expect(CodeOf(err)).To(Equal(UnsafeTree), "%v", err)
		}
		return isFile(r.path(path))
	}
}

func redirected(method string) scenario {
	return func(r *rig, f fault.Name) bool {
		var leaked atomic.Bool
		other := r.serve(func(w http.ResponseWriter, req *http.Request) {
			_, password, _ := req.BasicAuth()
			leaked.Store(password == token)
			w.WriteHeader(http.StatusNotFound)
		})
		r.intercept = func(w http.ResponseWriter, req *http.Request) bool {
			if req.Method == method {
				http.Redirect(w, req, other+req.URL.RequestURI(), http.StatusFound)
			}
			return req.Method == method
		}
		r.Expect(CodeOf(r.ensure(f))).To(Equal(FetchFailed))
		return leaked.Load()
	}
}

func noise(words int) string {
	var text strings.Builder
	for range words {
		text.WriteString(rand.Text())
	}
	return text.String()
}
