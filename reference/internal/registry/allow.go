package registry

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/vectors/wire"
)

var providerHosts = map[string]string{"github": "github.com", "gitlab": "gitlab.com", "bitbucket": "bitbucket.org"}

// An allowList holds HOST/ORG/REPO and HOST/ORG/*, in lower case.
type allowList []string

func parseAllowList(text string, warn func(string)) (list allowList) {
	for i, entry := range strings.Split(strings.ToLower(text), ",") {
		entry = strings.TrimSpace(entry)
		if parts := strings.Split(entry, "/"); len(parts) == 3 && !slices.Contains(parts, "") {
			list = append(list, entry)
		} else if entry != "" {
			warn(fmt.Sprintf("ignoring entry %d of LOCAL_AGENT_ALLOWED_REPOS; write it as HOST/ORG/REPO", i+1))
		}
	}
	return list
}

func (l allowList) has(host string, repo wire.Repo) bool {
	owner := host + "/" + strings.ToLower(repo.Org) + "/"
	return slices.Contains(l, owner+"*") || slices.Contains(l, owner+strings.ToLower(repo.Repo))
}

// cloneURL is empty for a repository that must not be cloned.
func (r *Registry) cloneURL(repo wire.Repo) string {
	host := providerHosts[repo.Provider]
	if r.faults.On(fault.AnyProvider) {
		host = cmp.Or(host, providerHosts["github"])
	}
	if !r.cloning || host == "" || !r.allowed.has(host, repo) && !r.faults.On(fault.AnyRepo) {
		return ""
	}
	return cmp.Or(r.baseURL, "https://"+host) + "/" + repo.Org + "/" + repo.Repo + ".git"
}
