package worker

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"

	"github.com/assay/assay/reference/internal/sse"
	"github.com/assay/assay/vectors/wire"
)

const maxAnswerBytes = 1 << 20

// A client calls one worker's API, with no proxy and following no redirect.
type client struct {
	url, token string
}

// transport opens a connection for each call, so none is left over from a worker that has died.
var transport = &http.Transport{DisableKeepAlives: true}

// A statusError is an answer other than success. Its body is the worker's text, and is not kept.
type statusError int

func (e statusError) Error() string { return fmt.Sprintf("the worker answered %d", int(e)) }

// open returns the body of a successful answer.
func (c client) open(ctx context.Context, method, path string, body []byte) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.url+"/local/v1"+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode/100 != 2 {
		_ = response.Body.Close()
		return nil, statusError(response.StatusCode)
	}
	return response.Body, nil
}

func (c client) post(ctx context.Context, path string, value any) error {
	body, err := c.open(ctx, http.MethodPost, path, wire.Marshal(value))
	if err == nil {
		_ = body.Close()
	}
	return err
}

func (c client) get(ctx context.Context, path string, into any) error {
	body, err := c.open(ctx, http.MethodGet, path, nil)
	if err != nil {
		return err
	}
	defer body.Close()
	if json.NewDecoder(io.LimitReader(body, maxAnswerBytes)).Decode(into) != nil {
		return fmt.Errorf("the worker's answer to %s is unreadable", path)
	}
	return nil
}

// health returns the kinds of job that the worker lists.
func (c client) health(ctx context.Context) ([]string, error) {
	var answer struct {
		Status string   `json:"status"`
		Kinds  []string `json:"kinds"`
	}
	err := c.get(ctx, "/health", &answer)
	if err == nil && answer.Status != "up" {
		err = fmt.Errorf("the worker's status is not %q", "up")
	}
	return answer.Kinds, err
}

func (c client) submit(ctx context.Context, tenant string, job Job) error {
	assign := job.JobAssign
	assign.Repo = nil
	return c.post(ctx, "/jobs", struct {
		wire.JobAssign
		TenantID    string `json:"tenantId"`
		WorkspaceID string `json:"workspaceId"`
	}{assign, tenant, job.Workspace})
}

func (c client) cancel(ctx context.Context, jobID, reason string) error {
	return c.post(ctx, "/jobs/"+jobID+"/cancel", map[string]string{"reason": reason})
}

func (c client) decide(ctx context.Context, approvalID, decision string) error {
	return c.post(ctx, "/approvals/"+approvalID, map[string]string{"decision": decision})
}

// approvalID returns the id of the open request with this job and hash, or "".
func (c client) approvalID(ctx context.Context, request wire.ApprovalRequest) string {
	var answer struct {
		Approvals []wire.ApprovalRequest `json:"approvals"`
	}
	if c.get(ctx, "/approvals", &answer) != nil {
		return ""
	}
	for _, open := range answer.Approvals {
		if open.JobID == request.JobID && open.RequestHash == request.RequestHash {
			return open.ApprovalID
		}
	}
	return ""
}

// follow hands over the data of each event of a job's stream, until that ends or each returns false.
func (c client) follow(ctx context.Context, jobID, stream string, each func(data []byte) bool) error {
	body, err := c.open(ctx, http.MethodGet, "/jobs/"+jobID+"/"+stream, nil)
	if err != nil {
		return err
	}
	defer body.Close()
	return sse.Read(body, each)
}
