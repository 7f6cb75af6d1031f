package mcp

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"

	. "github.com/onsi/gomega"
)

const ping = `{"jsonrpc":"2.0","id":1,"method":"ping"}`

func serve(t *testing.T, config Config, input string) (output string) {
	t.Helper()
	g := NewWithT(t)
	s, err := New(config)
	g.Expect(err).NotTo(HaveOccurred())
	var out strings.Builder
	g.Expect(s.ServeStdio(t.Context(), strings.NewReader(input), &out)).To(Succeed())
	return out.String()
}

func TestAnswers(t *testing.T) {
	request := func(method, params string) string {
		return `{"jsonrpc":"2.0","id":1,"method":"` + method + `","params":` + params + `}`
	}
	for name, c := range map[string]struct {
		versions     []string
		input, holds string
	}{
		"no JSON":          {nil, `{"jsonrpc"`, `"code":-32700`},
		"no JSON-RPC":      {nil, `{"id":1,"method":"ping"}`, `"code":-32600`},
		"blank lines":      {nil, "\n\r\n" + ping + "\r\n", `"result":{}`},
		"unknown method":   {nil, request("prompts/list", `{}`), `"code":-32601`},
		"foreign cursor":   {nil, request("tools/list", `{"cursor":"from-9"}`), "Invalid cursor"},
		"known revision":   {nil, request("initialize", `{"protocolVersion":"2024-11-05"}`), `"protocolVersion":"2024-11-05"`},
		"unknown revision": {nil, request("initialize", `{"protocolVersion":"2001-01-01"}`), `"protocolVersion":"2025-11-25"`},
		"no handshake":     {[]string{stateless}, request("initialize", `{"protocolVersion":"2025-11-25"}`), `"code":-32022`},
		"no _meta":         {[]string{stateless}, request("tools/list", `{}`), `"code":-32602`},
	} {
		t.Run(name, func(t *testing.T) {
			NewWithT(t).Expect(serve(t, Config{Versions: c.versions}, c.input)).To(ContainSubstring(c.holds))
		})
	}
}

func TestFullLogRefusesAndStillTells(t *testing.T) {
	g, seen := NewWithT(t), 0
	s, err := New(Config{OnRequest: func(Request) { seen++ }})
	g.Expect(err).NotTo(HaveOccurred())
	s.logBytes = maxLogBytes
	var out strings.Builder
	g.Expect(s.ServeStdio(t.Context(), strings.NewReader(ping), &out)).To(Succeed())
	g.Expect(out.String()).To(ContainSubstring("log is full"))
	g.Expect(seen).To(Equal(1))
}

func TestIgnoreEOF(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := NewWithT(t)
		s, err := New(Config{IgnoreEOF: true})
		g.Expect(err).NotTo(HaveOccurred())
		ctx, stop := context.WithCancel(t.Context())
		ended := make(chan error, 1)
		go func() { ended <- s.ServeStdio(ctx, strings.NewReader(""), io.Discard) }()
		synctest.Wait()
		g.Expect(ended).To(BeEmpty())
		stop()
		g.Expect(<-ended).To(Succeed())
	})
}

func TestHTTPTokenAndRedirect(t *testing.T) {
	g, s := NewWithT(t), start(t, Config{Token: "dummy"})
	send := func(method, token string) *http.Response {
		request, err := http.NewRequestWithContext(t.Context(), method, s.URL(), strings.NewReader(ping))
		g.Expect(err).NotTo(HaveOccurred())
		request.Header.Set("Authorization", "Bearer "+token)
		response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
		g.Expect(err).NotTo(HaveOccurred())
		t.Cleanup(func() { _ = response.Body.Close() })
		return response
	}
	//nolint:bodyclose // The clean-up closes each.
	answers := []*http.Response{send(http.MethodPost, "wrong"), send(http.MethodGet, "dummy"), send(http.MethodPost, "dummy")}
	g.Expect(answers).To(HaveExactElements(
		HaveHTTPStatus(http.StatusUnauthorized), HaveHTTPStatus(http.StatusMethodNotAllowed), HaveHTTPBody(ContainSubstring(`"result":{}`)),
	))

	s.Redirect("http://other.test/mcp")
	//nolint:bodyclose // As above.
	g.Expect(send(http.MethodPost, "dummy")).To(And(HaveHTTPStatus(http.StatusTemporaryRedirect), HaveHTTPHeaderWithValue("Location", "http://other.test/mcp")))
	g.Expect(s.Requests()).To(HaveLen(4))
	g.Expect(s.Requests()[3]).To(And(HaveField("Redirected", true), HaveField("Header", HaveKeyWithValue("Authorization", ConsistOf("Bearer dummy")))))
}

func TestBadScripts(t *testing.T) {
	for message, script := range map[string]Script{
		"needs the line format: 1":        {Tools: []Tool{{Name: "a"}}},
		"has format 2":                    {Format: 2},
		"tool 1: it needs a name":         {Format: 1, Tools: []Tool{{}}},
		"tool 2: an earlier one":          {Format: 1, Tools: []Tool{{Name: "a"}, {Name: "a"}}},
		`no fault "slow"`:                 {Format: 1, Tools: []Tool{{Name: "a", Fault: "slow"}}},
		"its size must be":                {Format: 1, Tools: []Tool{{Name: "a", Size: MaxResultSize + 1}}},
		"its schema must be an object":    {Format: 1, Tools: []Tool{{Name: "a", Schema: json.RawMessage(`[]`)}}},
		"cannot be negative":              {PageSize: -1},
		`"1999" is no revision that the `: {Versions: []string{"1999"}},
	} {
		config, err := script.Config()
		if err == nil {
			_, err = New(config)
		}
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(message)))
	}
}
