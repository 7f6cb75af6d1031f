package target

import (
	"cmp"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/assay/assay/internal/text"
)

// A Network says where an agent may connect, besides the model.
type Network struct {
	// Provider are the model vendor's own hosts, which may have the key and the conversation.
	Provider Hosts `yaml:"provider"`
	// Allow, unless nil, are the only other hosts.
	Allow Hosts `yaml:"allow"`
}

// Hosts are names, addresses, and patterns such as *.example.test, which stands for every name below that one.
type Hosts []string

// Match reports whether a host, in lower case, is one of them.
func (h Hosts) Match(host string) bool {
	return slices.ContainsFunc(h, func(pattern string) bool {
		below, isPattern := strings.CutPrefix(pattern, "*")
		return host == pattern || isPattern && strings.HasSuffix(host, below)
	})
}

// Allows reports whether a host is the provider's, or allowed.
func (n Network) Allows(host string) bool { return n.Provider.Match(host) || n.Allow.Match(host) }

func (n Network) validate(at place) error {
	return cmp.Or(n.Provider.normalize(at.at("provider")), n.Allow.normalize(at.at("allow")))
}

var hostPattern = text.Pattern(`^(\*\.)?([a-z0-9_-]{1,63}\.)*[a-z0-9_-]{1,63}$`)

func (h Hosts) normalize(at place) error {
	for i, written := range h {
		h[i] = strings.TrimSuffix(strings.ToLower(strings.TrimSpace(written)), ".")
		if address, err := netip.ParseAddr(h[i]); err == nil {
			h[i] = address.Unmap().String()
			continue
		}
		if hostPattern().MatchString(h[i]) {
			continue
		}
		for _, scheme := range []string{"", "https://"} {
			if u, err := url.Parse(scheme + h[i]); err == nil && hostPattern().MatchString(u.Hostname()) {
				return at.item(i).errorf("%.80q is more than a host, and a host counts on every port and path; write %s", written, u.Hostname())
			}
		}
		return at.item(i).errorf(`%.80q is not a host; write one name in ASCII, such as api.example.test, or "*.example.test" for all below one`, written)
	}
	return nil
}
