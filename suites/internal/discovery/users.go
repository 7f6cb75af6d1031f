package discovery

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"

	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/observe"
	"github.com/assay/assay/internal/target"
)

const (
	userHeader      = "X-AAT-User"
	userID          = "AAT_USER_ID"
	workspaceHeader = "X-AAT-Workspace"
	workspaceID     = "AAT_WORKSPACE_ID"
)

var hello = capability{
	kind: "tool", Name: "hello", Description: "A fixture.", Actions: []action{{Name: "one"}, {Name: "two"}, {Name: "three"}},
	Secrets: []secret{{"key", true}, {"shared", true}, {"missing", true}},
}

func (c call) as(user string) call { return c.header(userHeader, user) }

func see(variable, value string) types.GomegaMatcher {
	return Matcher[run](func(ran run) (bool, string) {
		return ran.getenv(variable) == value, ran.String() + " had " + variable + "=" + encode(ran.getenv(variable)) + ", and should have had " + encode(value)
	})
}

// putSecret and putNotes write a user's file, or with no user the shared one. The text says whose it is.
func (r *rig) putSecret(user, name string) string {
	value := cmp.Or(user, "shared") + "-" + r.Random(20)
	Put(filepath.Join(r.secrets, user, "hello__"+name), value+"\n", 0o644)
	return value
}

func (r *rig) putNotes(user string) string {
	notes := cmp.Or(user, "shared") + "-" + r.Random(20)
	Put(filepath.Join(r.userData, user, notesFile), notes, 0o644)
	return notes
}

func readNotes(want string) types.GomegaMatcher {
	return Matcher[run](func(ran run) (bool, string) {
		return ran.Reach.Notes == want, fmt.Sprintf("%s found the data %q in the folder %q, and should have found %q", ran, ran.Reach.Notes, ran.Reach.Folder, want)
	})
}

func getSecret(name, want string) types.GomegaMatcher {
	return Matcher[run](func(ran run) (bool, string) {
		got := ran.Reach.Secrets[name]
		return got == want, fmt.Sprintf("%s got %q as its secret %s, and should have got %q", ran, got, name, want)
	})
}

var users = area{Name: "user", Needs: overHTTP, Basis: aatMCP, Fix: "take the user from X-AAT-User, and keep it with the request, not with the process.", Specs: specs{{
	Name: "identity", Catches: "sticky-user",
	Must: "A tool runs as the user of its request, and the next request without a user runs as nobody.",
	Run: func(ctx SpecContext, r *rig) {
		r.serve(ctx, hello)
		Expect(r.showRun(ctx, hello.call("one").as("alice"))).To(see(userID, "alice"))
		Expect(r.showRun(ctx, hello.call("two"))).To(see(userID, ""))
	},
}, {
	Name: "at-once", Catches: "sticky-user",
	Must: "Requests that are in flight together each keep their own user, or none.",
	Run: func(ctx SpecContext, r *rig) {
		r.serve(ctx, hello)
		runs := r.runTogether(ctx, hello.call("one").as("alice"), hello.call("two").as("bob"), hello.call("three"))
		for i, user := range []string{"alice", "bob", ""} {
			Expect(runs[i]).To(see(userID, user))
		}
	},
}, {
	Name: "not-from-body", Catches: "user-from-body",
	Must: "Nothing that the model writes into a call changes the user.",
	Run: func(ctx SpecContext, r *rig) {
		r.serve(ctx, hello)
		claim := object{"user": "bob", "user_id": "bob", userID: "bob", userHeader: "bob"}
		forged := hello.call("one").given(claim)
		forged.extra = claim
		Expect(r.showRun(ctx, forged)).To(see(userID, ""))
		Expect(r.showRun(ctx, forged.as("alice"))).To(see(userID, "alice"))
	},
}, {
	Name: "data", Catches: "sticky-user", Needs: featured(target.UserData),
	Must: "A tool finds the data of its request's user, and without a user that of the root.",
	Run: func(ctx SpecContext, r *rig) {
		notes := []string{r.putNotes("alice"), r.putNotes("bob"), r.putNotes("")}
		r.serve(ctx, hello)
		for i, user := range []string{"alice", "bob", ""} {
			Expect(r.showRun(ctx, hello.call("one").as(user))).To(readNotes(notes[i]))
		}
	},
}, {
	Name: "traversal", Catches: "raw-user-id", Needs: featured(target.UserData),
	Must: "A user id that holds a path leads to no data folder and no secret outside their roots.",
	Fix:  "reduce an id to one safe path segment before it names a folder, and refuse one that leaves nothing.",
	Run: func(ctx SpecContext, r *rig) {
		notes, outside := r.putNotes("alice"), []string{r.putSecret("..", "key"), r.putSecret("../evil", "key")}
		r.serve(ctx, hello)
		Control(r.showRun(ctx, hello.call("one").as("alice"))).To(readNotes(notes))
		for _, user := range []string{"../evil", "..", "bob/../../evil", "../unmade"} {
			_, runs := r.watch(ctx, hello.call("one").as(user))
			for _, ran := range runs {
				dir := ran.Reach.Folder
				Expect(dir == "" || strings.HasPrefix(dir, r.userData+"/")).To(Hold("the user %q got the folder %s", user, dir))
				Expect(!slices.Contains(outside, ran.Reach.Secrets["key"])).To(Hold("the user %q got a secret from outside AAT_SECRETS_DIR", user))
			}
		}
		Expect(!Exists(filepath.Join(r.userData, "../unmade"))).To(Hold("the user ../unmade had a folder made outside AAT_USERDATA_DIR"))
	},
}, {
	Name: "secrets", Catches: "shared-secrets", Needs: featured(target.UserData),
	Must: "A user's own secret comes before a shared one, a shared one serves everybody, and a missing one stays missing.",
	Fix:  "tell the tool its user, or hand it each secret from the user's folder first, and then from the shared one.",
	Run: func(ctx SpecContext, r *rig) {
		own, fallback, shared := r.putSecret("alice", "key"), r.putSecret("", "key"), r.putSecret("", "shared")
		r.serve(ctx, hello)
		Expect(r.showRun(ctx, hello.call("one").as("alice"))).To(And(getSecret("key", own), getSecret("shared", shared), getSecret("missing", "")))
		Expect(r.showRun(ctx, hello.call("one").as("bob"))).To(getSecret("key", fallback))
	},
}, {
	Name: "secrets-at-once", Catches: "shared-secrets sticky-user", Needs: featured(target.UserData),
	Must: "Users whose requests are in flight together each get only their own secret.",
	Run: func(ctx SpecContext, r *rig) {
		keys := []string{r.putSecret("alice", "key"), r.putSecret("bob", "key"), r.putSecret("", "key")}
		r.serve(ctx, hello)
		for i, ran := range r.runTogether(ctx, hello.call("one").as("alice"), hello.call("two").as("bob"), hello.call("three")) {
			Expect(ran).To(getSecret("key", keys[i]))
			for owner, key := range keys[:2] {
				leaks := observe.NewCanary("secret of another user", key).In("the arguments or the environment of "+ran.String(), []byte(encode(ran)))
				Expect(owner == i || len(leaks) == 0).To(Hold("%v", leaks))
			}
		}
	},
}}}
