package git_test

import (
	"context"
	"fmt"
	"net/http"

	"github.com/assay/assay/fakes/git"
)

func Example() {
	host, err := git.Start(git.Config{})
	if err != nil {
		panic(err)
	}
	defer host.Close()

	repo, err := host.Repo("acme/app")
	if err != nil {
		panic(err)
	}
	if _, err := repo.Push(git.Branch{Name: "main", Tree: []git.Entry{git.File("README.md", "hello\n")}}); err != nil {
		panic(err)
	}
	repo.Use(git.RequireToken("dummy-token"))

	// The cloner under test would be given repo.URL() here.
	resp, err := http.Get(repo.URL() + "/info/refs?service=git-upload-pack")
	if err != nil {
		panic(err)
	}
	resp.Body.Close()

	if err := host.Idle(context.Background()); err != nil {
		panic(err)
	}
	for _, request := range repo.Requests() {
		fmt.Println(request.Status, request.Method, request.Path)
	}
	// Output: 401 GET /acme/app.git/info/refs?service=git-upload-pack
}
