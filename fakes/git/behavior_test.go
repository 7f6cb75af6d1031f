package git_test

import (
	"encoding/base64"
	"net/http"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/assay/assay/fakes/git"
)

func TestRequireToken(t *testing.T) {
	g, c, repo := NewWithT(t), newClient(t), serve(t, git.RequireToken("dummy"))
	basic := func(pair string) string { return "Basic " + base64.StdEncoding.EncodeToString([]byte(pair)) }
	for value, code := range map[string]int{
		basic("anyone:dummy"): 200, basic("dummy:"): 200, "Bearer dummy": 200, "token dummy": 200,
		basic("anyone:wrong"): 401, "Bearer wrong": 401, "Digest dummy": 401, "": 401,
	} {
		g.Expect(status(t, repo.URL()+advertisement, http.Header{"Authorization": {value}}, nil)).To(Equal(code), value)
	}
	g.Expect(c.fails("clone", repo.URL())).To(ContainSubstring("could not read Username"))
	c.git("clone", strings.Replace(repo.URL(), "//", "//user:dummy@", 1))

	repo.Use(git.RequireToken(""))
	g.Expect(status(t, repo.URL()+advertisement, http.Header{"Authorization": {basic("anyone:")}}, nil)).To(Equal(401))
}

func TestChallengeOnPost(t *testing.T) {
	g, repo := NewWithT(t), serve(t, git.OnPost(git.Challenge()))
	url := repo.URL() + "/git-upload-pack"
	g.Expect(status(t, repo.URL()+advertisement, nil, nil)).To(Equal(200))
	g.Expect(status(t, url, nil, want(repo.commit, "ofs-delta"))).To(Equal(401))
	g.Expect(status(t, url, http.Header{"Authorization": {"anything"}}, want(repo.commit, "ofs-delta"))).To(Equal(200))
}

func TestFirstBehaviorIsOutermost(t *testing.T) {
	repo := serve(t, git.Status(503), git.Challenge())
	NewWithT(t).Expect(status(t, repo.URL()+advertisement, nil, nil)).To(Equal(503))
}

func TestRedirect(t *testing.T) {
	g, c, elsewhere := NewWithT(t), newClient(t), serve(t)
	origin := serve(t, git.Redirect(301, elsewhere.URL()))
	c.git("clone", origin.host.URL()+"/app")
	g.Expect(origin.last(t).Status).To(Equal(301))
	g.Expect(elsewhere.Requests()[0].Path).To(Equal("/app.git" + advertisement))
	g.Expect(elsewhere.last(t).SentPack).To(BeTrue())

	elsewhere = serve(t)
	origin.Use(git.OnPost(git.Redirect(307, elsewhere.URL())))
	c.git("-c", "http.followRedirects=true", "clone", origin.URL(), "posted")
	g.Expect(elsewhere.Requests()).To(HaveEach(HaveField("Method", "POST")))
}

func TestPushWhileHeld(t *testing.T) {
	g, c, hold := NewWithT(t), newClient(t), git.NewHold()
	repo := serve(t, git.HoldRequest(hold))
	done := make(chan error, 1)
	go func() { _, err := c.try("clone", repo.URL()); done <- err }()
	<-hold.Reached()
	push(t, repo.Repo, git.Branch{Name: "main", Tree: []git.Entry{git.File("late", "pushed")}})
	hold.Release()
	hold.Release()
	g.Expect(<-done).To(Succeed())
	g.Expect(c.read("app/late")).To(Equal("pushed"))
}
