package git_test

import (
	"io"
	"net/http"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/assay/assay/fakes/git"
)

type branches = map[string]map[string]string

func TestZeroScriptServesTheDemo(t *testing.T) {
	g, c, host := NewWithT(t), newClient(t), start(t, git.Config{})
	g.Expect(git.Script{}.Apply(host)).To(Succeed())
	g.Expect(host.Repos()).To(HaveLen(1))
	c.git("clone", host.Repos()[0].URL())
	g.Expect(c.read("app/src/hello.txt")).To(Equal("hello\n"))
}

func TestScript(t *testing.T) {
	g, c, host := NewWithT(t), newClient(t), start(t, git.Config{})
	two := branches{"main": {"a/b/c": "main", "a/d": ""}, "dev": {"a/b/c": "dev"}}
	g.Expect(git.Script{Format: 1, Token: "dummy", Repos: map[string]git.ScriptRepo{
		"app":     {Branches: two},
		"dev":     {Branches: two, Head: "dev", Slow: 1 << 20},
		"moved":   {Redirect: &git.ScriptRedirect{To: "/app.git"}},
		"down":    {Status: 503},
		"cut":     {Branches: two, Cut: true},
		"endless": {Branches: two, Endless: true},
	}}.Apply(host)).To(Succeed())

	origin, token := "http://user:dummy@"+host.Addr(), http.Header{"Authorization": {"Bearer dummy"}}
	for name, text := range map[string]string{"app": "main", "dev": "dev", "moved": "main"} {
		c.git("clone", origin+"/"+name)
		g.Expect(c.read(name + "/a/b/c")).To(Equal(text))
	}
	g.Expect(c.fails("clone", origin+"/cut")).To(ContainSubstring("early EOF"))
	g.Expect(status(t, host.URL()+"/down"+advertisement, nil, nil)).To(Equal(401))
	g.Expect(status(t, host.URL()+"/down"+advertisement, token, nil)).To(Equal(503))

	resp, err := send(t, host.URL()+"/endless/git-upload-pack", token, want(c.git("-C", "app", "rev-parse", "HEAD"), "ofs-delta"))
	g.Expect(err).NotTo(HaveOccurred())
	defer resp.Body.Close()
	g.Expect(io.CopyN(io.Discard, resp.Body, 16<<10)).Error().NotTo(HaveOccurred())
}

func TestBadScripts(t *testing.T) {
	g, host := NewWithT(t), start(t, git.Config{})
	g.Expect(git.Script{Format: 2}.Apply(host)).To(MatchError(ContainSubstring("has format 2")))
	g.Expect(git.Script{Repos: map[string]git.ScriptRepo{"app": {}}}.Apply(host)).To(MatchError(ContainSubstring("no format")))
	for message, repo := range map[string]git.ScriptRepo{
		"keep one":                          {Status: 500, Redirect: &git.ScriptRedirect{To: "/b"}},
		"do nothing beside":                 {Status: 500, Cut: true},
		"status is 42":                      {Status: 42},
		"slow is -1":                        {Slow: -1},
		"no middle":                         {Cut: true, Endless: true},
		"add a branch":                      {Cut: true},
		"redirect.status is 200":            {Redirect: &git.ScriptRedirect{To: "/b", Status: 200}},
		`redirect.to is "b"`:                {Redirect: &git.ScriptRedirect{To: "b"}},
		`head is "dev"`:                     {Head: "dev"},
		`"a//b" has an empty part`:          {Branches: branches{"main": {"a//b": ""}}},
		`"a/b" is both a file and a folder`: {Branches: branches{"main": {"a/b": "", "a/b/c": ""}}},
	} {
		script := git.Script{Format: 1, Repos: map[string]git.ScriptRepo{"app": repo}}
		g.Expect(script.Apply(host)).To(MatchError(And(HavePrefix(`repository "app": `), ContainSubstring(message))))
	}
}
