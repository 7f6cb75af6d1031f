package workspace

import (
	"cmp"
	"encoding/base64"
	"net/url"
	"path/filepath"
	"strings"
	"unicode"
)

// DefaultUser goes with a token that comes without a user name.
const DefaultUser = "x-access-token"

// normalize makes Dir absolute and moves credentials out of URL.
func (r Request) normalize() (Request, error) {
	u, err := url.Parse(r.URL)
	if err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Hostname() == "" || strings.ContainsAny(r.URL, "?#") {
		// The URL is not quoted: a token in it could not be found and redacted.
		return r, errorf(BadRequest, "the repository's URL is unusable; write it as http(s)://HOST/PATH")
	}
	password, _ := u.User.Password()
	r.User, r.Token = cmp.Or(r.User, u.User.Username(), DefaultUser), cmp.Or(r.Token, password)
	u.User = nil
	r.URL = u.String()

	dir, err := filepath.Abs(r.Dir)
	if err != nil || r.Dir == "" || dir == filepath.Dir(dir) {
		return r, errorf(BadRequest, "cannot clone into %q; name a new or empty folder", r.Dir)
	}
	r.Dir = dir
	return r, nil
}

func (r Request) basicAuth() string {
	return base64.StdEncoding.EncodeToString([]byte(r.User + ":" + r.Token))
}

func (r Request) urlWithCredentials() string {
	if r.Token == "" {
		return r.URL
	}
	return strings.Replace(r.URL, "://", "://"+url.UserPassword(r.User, r.Token).String()+"@", 1)
}

// redact hides the token in each form that we or a server's echo may give it.
func (r Request) redact(text string) string {
	if r.Token == "" {
		return text
	}
	const mask = "***"
	inURL := strings.TrimPrefix(url.UserPassword("", r.Token).String(), ":")
	return strings.NewReplacer(r.basicAuth(), mask, inURL, mask, r.Token, mask).Replace(text)
}

// validBranch applies the rules of git check-ref-format --branch, without
// handing an unchecked name to a process.
func validBranch(name string) bool {
	if name == "HEAD" || name == "@" || strings.HasPrefix(name, "-") || strings.HasSuffix(name, ".") ||
		strings.Contains(name, "..") || strings.Contains(name, "@{") ||
		strings.ContainsAny(name, ` ~^:?*[\`) || strings.ContainsFunc(name, unicode.IsControl) {
		return false
	}
	for part := range strings.SplitSeq(name, "/") {
		if part == "" || strings.HasPrefix(part, ".") || strings.HasSuffix(part, ".lock") {
			return false
		}
	}
	return true
}
