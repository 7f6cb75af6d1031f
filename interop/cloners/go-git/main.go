// Cloner clones one branch with go-git, the way a plain user of that library would.
//
//	GIT_USER=user GIT_TOKEN=token cloner URL DIR BRANCH
//
// go.mod has the newer go-git release under test, and the older has a mod file of its own:
//
//	go build -modfile go-git-5.17.2.mod -o cloner .
package main

import (
	"fmt"
	"os"

	"github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/transport/http"
)

func main() {
	if len(os.Args) != 4 {
		fmt.Fprintln(os.Stderr, "usage: cloner URL DIR BRANCH, with any credentials in GIT_USER and GIT_TOKEN")
		os.Exit(2)
	}
	url, dir, branch := os.Args[1], os.Args[2], os.Args[3]

	options := &git.CloneOptions{URL: url}
	if branch != "" {
		options.ReferenceName = plumbing.NewBranchReferenceName(branch)
	}
	if token := os.Getenv("GIT_TOKEN"); token != "" {
		options.Auth = &http.BasicAuth{Username: os.Getenv("GIT_USER"), Password: token}
	}
	if _, err := git.PlainClone(dir, false, options); err != nil {
		fmt.Fprintln(os.Stderr, "cloner:", err)
		os.Exit(1)
	}
}
