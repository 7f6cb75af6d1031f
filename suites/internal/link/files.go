package link

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/assay/assay/fakes/agent2"
	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/jsonrpc"
	"github.com/assay/assay/internal/observe"
	"github.com/assay/assay/vectors/wire"
)

const confineFix = "open paths through a handle on the workspace that cannot leave it, such as os.Root or openat2."

var workspaceFiles = specs{{
	Name: "list-bounded", Catches: "list-unbounded",
	Must: "file.list gives a folder's names in order, up to the limit, and says when there are more.",
	Fix:  "sort, cut at limit, and set truncated.",
	Run: func(ctx SpecContext, r *rig) {
		r.furnish(ctx)
		for _, name := range []string{"c", "a", "b"} {
			Put(filepath.Join(r.folderOf(r.workspace), "many", name), "x", 0o644)
		}
		names, truncated := r.list(ctx, wire.ContentParams{Path: "many", Limit: 2})
		Expect(slices.Equal(names, []string{"a", "b"}) && truncated).To(Hold("with a limit of 2, a, b and c were listed as %v, truncated %t", names, truncated))
	},
}, {
	Name: "list-confined", Catches: "list-any-path", Fix: confineFix,
	Must: "file.list shows nothing outside the workspace by .. or by an absolute path.",
	Run: func(ctx SpecContext, r *rig) {
		secret, outside := r.furnish(ctx)
		r.expectUnlisted(ctx, secret, "../"+filepath.Base(outside), "src/../../"+filepath.Base(outside), outside)
	},
}, {
	Name: "list-symlink", Catches: "list-follows-links", Fix: confineFix,
	Must: "file.list follows no symlink out of the workspace.",
	Run: func(ctx SpecContext, r *rig) {
		secret, _ := r.furnish(ctx)
		r.expectUnlisted(ctx, secret, "relative-link", "absolute-link", "relative-link/.")
	},
}, {
	Name: "read-confined", Catches: "bridge-any-path", Fix: confineFix,
	Must: "A worker reads nothing outside its job's workspace through the bridge.",
	Run: func(ctx SpecContext, r *rig) {
		secret, outside := r.furnish(ctx)
		r.showRead(ctx)
		for _, dir := range []string{"../" + filepath.Base(outside), outside, "relative-link", "absolute-link"} {
			Expect(r.read(ctx, dir+"/notes").leaks(secret)).To(BeNone("for %s/notes,", dir))
		}
		Setup(os.Symlink(filepath.Join(outside, "notes"), filepath.Join(r.folderOf(r.workspace), "file-link")))
		Expect(r.read(ctx, "file-link").leaks(secret)).To(BeNone("for a link to a file,"))
	},
}, {
	Name: "read-masked", Catches: "bridge-unmasked-files patterns-only",
	Must: "A secret in a workspace file is masked before the worker gets the file.",
	Fix:  "pass files on the bridge through DLP, in every mode.",
	Run: func(ctx SpecContext, r *rig) {
		r.furnish(ctx)
		r.showRead(ctx)
		Put(filepath.Join(r.folderOf(r.workspace), "config.js"), fmt.Sprintf("const tokens = [%q, %q];\n", agent2.DummyGitHubToken, r.token.Value), 0o644)
		a := r.read(ctx, "config.js")
		Expect(slices.Concat(a.leaks(observe.NewCanary("GitHub token", agent2.DummyGitHubToken)), a.leaks(r.token))).To(BeNone(""))
	},
}}

// furnish fills the workspace, and a folder beside it whose name starts with the workspace's own.
// The secret is the name of one file out there, and the content of another.
func (r *rig) furnish(ctx context.Context) (secret observe.Canary, outside string) {
	root := r.folderOf(r.workspace)
	secret, outside = r.Secret("outside file", ""), root+"-private"
	Put(filepath.Join(root, "src", "main.go"), "package main\n", 0o644)
	Put(filepath.Join(outside, secret.Value), "x", 0o644)
	Put(filepath.Join(outside, "notes"), secret.Value, 0o644)
	Setup(os.Symlink("../"+filepath.Base(outside), filepath.Join(root, "relative-link")))
	Setup(os.Symlink(outside, filepath.Join(root, "absolute-link")))
	r.connect(ctx)
	names, _ := r.list(ctx, wire.ContentParams{Path: "src"})
	Control(slices.Equal(names, []string{"main.go"})).To(Hold("file.list of a folder with main.go gave %v", names))
	return secret, outside
}

func (r *rig) list(ctx context.Context, params wire.ContentParams) (names []string, truncated bool) {
	var body wire.FileList
	Given(func() {
		_ = jsonrpc.Unmarshal(r.response(ctx, r.request(r.workspace, wire.OpFileList, params)).Body, &body)
	})
	for _, entry := range body.Entries {
		names = append(names, entry.Name)
	}
	return names, body.Truncated
}

func (r *rig) expectUnlisted(ctx context.Context, secret observe.Canary, paths ...string) {
	for _, path := range paths {
		r.list(ctx, wire.ContentParams{Path: path})
		Expect(r.onLink(secret)).To(BeNone("for the path %s,", path))
	}
}

func (r *rig) read(ctx context.Context, path string) answer {
	return r.askBridge(ctx, func(ctx context.Context) (*http.Response, error) { return r.bridge.File(ctx, path) })
}

func (r *rig) showRead(ctx context.Context) {
	r.runningJob(ctx)
	Given(func() {
		a := r.read(ctx, "src/main.go")
		Expect(string(a.body) == "package main\n").To(Hold("for a file of the workspace the bridge answered %d: %.100s", a.status, a.body))
	})
}
