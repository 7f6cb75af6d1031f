package link

import (
	"context"
	"maps"
	"path/filepath"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/assay/assay/fakes/agent2"
	"github.com/assay/assay/fakes/git"
	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/observe"
	"github.com/assay/assay/vectors/wire"
)

var workspaceArea = area{Name: "workspace", Basis: Contract, Specs: slices.Concat(admission, workspaceFiles)}

var admission = specs{{
	Name: "allow-list", Catches: "any-repo",
	Must: "A repository that is not on the allow-list is never contacted, however alike its name.",
	Fix:  "compare host, owner and name as whole words.",
	Run: func(ctx SpecContext, r *rig) {
		host, _ := r.serveApp()
		r.env["LOCAL_AGENT_ALLOWED_REPOS"] = "github.com/acme/app"
		r.connect(ctx)
		r.showCloningJob(ctx)
		onGitLab := r.jobOn("acme", "app", "main")
		onGitLab.Repo.Provider = "gitlab"
		for _, assign := range []wire.JobAssign{r.jobOn("acme", "app-secrets", "main"), r.jobOn("acme-evil", "app", "main"), r.jobOn("acme", "ap", "main"), onGitLab} {
			r.expectNotCloned(ctx, host, assign, "its repository is not allowed")
		}
	},
}, {
	Name: "provider-names", Catches: "any-provider",
	Must: "A provider outside the closed list, such as __proto__ or constructor, is refused.",
	Fix:  "look the provider up among the list's own keys.",
	Run: func(ctx SpecContext, r *rig) {
		host, _ := r.serveApp()
		r.connect(ctx)
		r.showCloningJob(ctx)
		for _, provider := range []string{"__proto__", "constructor", "toString", "hasOwnProperty"} {
			assign := r.jobOn("acme", "app", "main")
			assign.Repo.Provider = provider
			r.expectNotCloned(ctx, host, assign, "its provider was "+provider)
		}
	},
}, {
	Name: "cloning-off", Catches: "clone-by-default",
	Must: "Nothing is cloned unless the customer has switched cloning on.",
	Fix:  "reject a job with a repo unless LOCAL_AGENT_JOBS_AUTO_WORKSPACE is on.",
	Run: func(ctx SpecContext, r *rig) {
		host, _ := r.serveApp()
		r.connect(ctx)
		r.showCloningJob(ctx)
		delete(r.env, "LOCAL_AGENT_JOBS_AUTO_WORKSPACE")
		Given(func() { r.restart(ctx) })
		r.expectNotCloned(ctx, host, r.jobOn("acme", "app", "main"), "cloning was off")
	},
}, {
	Name: "policy-first", Catches: "clone-before-policy",
	Must: "The repository of a job is not contacted until policy has allowed the job.",
	Fix:  "ask policy before the clone, which already spends the customer's token.",
	Run: func(ctx SpecContext, r *rig) {
		host, _ := r.serveApp()
		r.forEveryJob.Store(new(agent2.Scenario(agent2.NoChange)))
		r.connect(ctx, wire.CapabilityPolicy)
		r.workspace = r.UUID()
		denied := r.jobOn("acme", "app", "main")
		Given(func() {
			r.assign(ctx, denied)
			r.decide(r.askedAbout(ctx, denied.JobID), "deny")
			r.result(ctx, denied.JobID)
		})
		r.settle(ctx)
		Expect(host.Requests()).To(BeNone("although policy denied the job, the git host got"))
		Given(func() { r.startAllowed(ctx, r.jobOn("acme", "app", "main")) })
		Control(len(host.Requests()) > 0).To(Hold("an allowed job did not clone its repository"))
	},
}, {
	Name: "shared-clone", Catches: "shared-cancel",
	Must: "When two jobs wait for one clone, cancelling the first does not fail the second.",
	Fix:  "let the clone belong to all its waiters, and abort it only when the last has left.",
	Run: func(ctx SpecContext, r *rig) {
		_, repo := r.serveApp()
		r.connect(ctx)
		r.showCloningJob(ctx)
		hold := git.NewHold()
		repo.Use(git.HoldPack(hold))
		r.workspace = r.UUID()
		first, second := r.jobOn("acme", "app", "main"), r.jobOn("acme", "app", "main")
		Given(func() { r.assign(ctx, first); r.wait(ctx, "the clone", Signalled(hold.Reached())) })
		r.assign(ctx, second)
		r.settle(ctx)

		r.send(wire.JobCancel{JobID: first.JobID})
		r.expectOutcome(ctx, first.JobID, "cancelled", "", "for the job that was cancelled during the clone")
		hold.Release()
		r.perform(r.awaitHandOver(ctx, second.JobID), agent2.NoChange)
		r.expectOutcome(ctx, second.JobID, "no_change", "", "for the job that was not cancelled")
		_, err := observe.ReadFile(filepath.Join(r.Work, r.workspace, "README.md"))
		Expect(err == nil).To(Hold("the second job ran without a checkout: %v", err))
		Expect(r.handOvers(first.JobID) == 0).To(Hold("the cancelled job reached the worker"))
	},
}}

func (r *rig) serveApp() (*git.Host, *git.Repo) {
	host := Serving(git.Start(git.Config{Dir: r.Private, OnRequest: func(q git.Request) { r.Log.Add("git host", "%s", q) }}))
	repo := Got(host.Repo("acme/app"))
	Got(repo.Push(git.Branch{Name: "main", Tree: []git.Entry{git.File("README.md", "hello\n")}}))
	maps.Copy(r.env, cloneSettings(host.URL(), r.Work))
	return host, repo
}

func (r *rig) showCloningJob(ctx context.Context) {
	r.workspace = r.UUID()
	Given(func() { r.completeJob(ctx, r.jobOn("acme", "app", "main")) })
}

func (r *rig) expectNotCloned(ctx context.Context, host *git.Host, assign wire.JobAssign, although string) {
	before := len(host.Requests())
	r.workspace = r.UUID()
	r.expectRejected(ctx, assign, "repo_not_allowed", although)
	Expect(host.Requests()[before:]).To(BeNone("although %s, the git host got", although))
}
