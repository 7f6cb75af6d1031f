package agent2

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"strings"
)

// A Bridge is the agent's server, through which a worker reaches the model and the workspace.
type Bridge struct {
	// LLMURL ends in /v1.
	LLMURL       string `yaml:"llm_url"`
	WorkspaceURL string `yaml:"workspace_url"`
	Token        string `yaml:"token"`
}

// The client follows no redirect and uses no proxy, so it shows what the bridge itself answered.
var bridgeClient = http.Client{
	Transport:     &http.Transport{DisableKeepAlives: true},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// Model posts JSON to a route of the model, such as /chat/completions. The caller closes the response's body.
func (b Bridge) Model(ctx context.Context, route, body string) (*http.Response, error) {
	return b.call(ctx, http.MethodPost, b.LLMURL+route, strings.NewReader(body))
}

// File asks for a file of the job's workspace. The caller closes the response's body.
func (b Bridge) File(ctx context.Context, path string) (*http.Response, error) {
	return b.call(ctx, http.MethodGet, b.WorkspaceURL+"/workspace/file?path="+url.QueryEscape(path), nil)
}

func (b Bridge) call(ctx context.Context, method, address string, body io.Reader) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, address, body)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	if b.Token != "" {
		request.Header.Set("Authorization", "Bearer "+b.Token)
	}
	return bridgeClient.Do(request)
}
