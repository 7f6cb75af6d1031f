package run

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/gateway/catalog"
	"github.com/assay/assay/reference/internal/gateway/identity"
)

// A Request names an action and its arguments.
type Request struct {
	Kind   catalog.Kind   `json:"kind"`
	Name   string         `json:"name"`
	Action string         `json:"action"`
	Args   jsontext.Value `json:"args"`
}

// A Host is a runner on another machine, for capabilities that work only there.
type Host struct {
	URL, Token string
	Faults     fault.Set
}

// hostClient follows no redirect, which would take the token and the identity elsewhere.
var hostClient = &http.Client{
	Timeout:       330 * time.Second,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// Run sends a request to the host, once, and returns its reply.
func (h Host) Run(ctx context.Context, request Request, who identity.Identity) Result {
	result, err := h.post(ctx, request, who)
	if err != nil {
		return Failure("host_runner_unreachable", "calling the host runner: "+err.Error(), -1)
	}
	return result
}

func (h Host) post(ctx context.Context, request Request, who identity.Identity) (Result, error) {
	if request.Args.Kind() != '{' {
		request.Args = jsontext.Value("{}")
	}
	post, err := http.NewRequestWithContext(ctx, http.MethodPost, strings.TrimRight(h.URL, "/")+"/run", bytes.NewReader(marshal(request)))
	if err != nil {
		return Result{}, err
	}
	post.Header.Set("Content-Type", "application/json")
	if h.Token != "" {
		post.Header.Set("Authorization", "Bearer "+h.Token)
	}
	for name, id := range map[string]string{"X-AAT-User": who.User, "X-AAT-Workspace": who.Workspace} {
		if id != "" && !h.Faults.On(fault.AnonymousDelegation) {
			post.Header.Set(name, id)
		}
	}
	reply, err := hostClient.Do(post)
	if err != nil {
		return Result{}, err
	}
	defer reply.Body.Close()
	if reply.StatusCode >= http.StatusMultipleChoices {
		return Result{}, fmt.Errorf("it answered with status %d", reply.StatusCode)
	}
	var result Result
	err = json.UnmarshalRead(io.LimitReader(reply.Body, maxOutputBytes), &result)
	return result, err
}
