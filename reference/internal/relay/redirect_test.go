package relay

import (
	"net/url"
	"testing"
)

func TestIsOrigin(t *testing.T) {
	r := &Relay{cfg: Config{Origin: &url.URL{Scheme: "https", Host: "git.example"}}}
	for target, want := range map[string]bool{
		"https://git.example/other":         true,
		"https://GIT.example:443/":          true,
		"http://git.example:443/":           false,
		"https://git.example:8443/":         false,
		"https://sub.git.example/":          false,
		"https://git.example@evil.example/": false,
	} {
		u, err := url.Parse(target)
		if err != nil {
			t.Fatal(err)
		}
		if got := r.isOrigin(u); got != want {
			t.Errorf("isOrigin(%s) = %v, want %v", target, got, want)
		}
	}
}
