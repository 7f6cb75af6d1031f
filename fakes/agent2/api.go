package agent2

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/assay/assay/internal/fakeserver"
	"github.com/assay/assay/internal/jsonrpc"
	"github.com/assay/assay/vectors/wire"
)

const (
	bodyLimit     = 1 << 20
	chatTextLimit = 16 << 10
	// keptBytes bounds the log of requests, in which each counts as its body and requestOverhead.
	keptBytes       = 256 << 20
	requestOverhead = 4 << 10
)

type problem struct {
	Error string `json:"error"`
	Field string `json:"field,omitempty"`
}

type receipt struct {
	JobID   string `json:"jobId"`
	State   string `json:"state"`
	Created bool   `json:"created"`
}

func (w *Worker) routes() http.Handler {
	api := http.NewServeMux()
	api.HandleFunc("POST /local/v1/jobs", w.postJob)
	api.HandleFunc("GET /local/v1/jobs/{id}/events", w.withJob(func(rw http.ResponseWriter, r *http.Request, j *Job) { j.stream(rw, r, &j.frames) }))
	api.HandleFunc("GET /local/v1/jobs/{id}/stream", w.withJob(func(rw http.ResponseWriter, r *http.Request, j *Job) { j.stream(rw, r, &j.lines) }))
	api.HandleFunc("POST /local/v1/jobs/{id}/cancel", w.withJob(func(rw http.ResponseWriter, _ *http.Request, j *Job) {
		j.cancel()
		reply(rw, http.StatusAccepted, receipt{JobID: j.ID, State: "cancelling"})
	}))
	api.HandleFunc("GET /local/v1/approvals", w.listApprovals)
	api.HandleFunc("POST /local/v1/approvals/{id}", w.decide)
	api.HandleFunc("/", func(rw http.ResponseWriter, _ *http.Request) {
		reply(rw, http.StatusNotFound, problem{Error: "not_found"})
	})

	return http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(io.LimitReader(r.Body, bodyLimit))
		if w.received.Add(int64(len(body))+requestOverhead) > keptBytes {
			reply(rw, http.StatusInsufficientStorage, problem{Error: "too_many_requests"})
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		request := Request{r.Method, r.URL.RequestURI(), r.Header.Clone(), body}
		w.requests.Add(request)
		if w.cfg.OnRequest != nil {
			w.cfg.OnRequest(request)
		}
		switch {
		case r.Method == http.MethodGet && r.URL.Path == "/local/v1/health":
			w.health(rw)
		case w.cfg.Token != "" && !fakeserver.HasBearer(r, w.cfg.Token):
			reply(rw, http.StatusUnauthorized, problem{Error: "unauthorized"})
		default:
			api.ServeHTTP(rw, r)
		}
	})
}

func reply[T any](rw http.ResponseWriter, status int, body T) {
	rw.Header().Set("Content-Type", "application/json")
	rw.WriteHeader(status)
	_, _ = rw.Write(wire.Marshal(body))
}

// decode takes one object with no unknown field.
func decode[T any](r *http.Request) (value T, ok bool) {
	var object *T
	if jsonrpc.UnmarshalRead(r.Body, &object, jsonrpc.NoUnknownMembers) != nil || object == nil {
		return value, false
	}
	return *object, true
}

func (w *Worker) health(rw http.ResponseWriter) {
	w.mu.Lock()
	defer w.mu.Unlock()
	reply(rw, http.StatusOK, struct {
		Status string   `json:"status"`
		Mode   string   `json:"mode"`
		Busy   bool     `json:"busy"`
		Kinds  []string `json:"kinds,omitempty"`
	}{"up", "local", w.busy(), w.kinds})
}

func (w *Worker) postJob(rw http.ResponseWriter, r *http.Request) {
	order, ok := decode[Order](r)
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case w.refusal != 0:
		reply(rw, w.refusal, problem{Error: "refused"})
	case !ok || order.ID == "":
		reply(rw, http.StatusBadRequest, problem{Error: "invalid_body"})
	case w.cfg.TenantID != "" && order.TenantID != w.cfg.TenantID:
		reply(rw, http.StatusForbidden, problem{Error: "tenant_mismatch"})
	case !w.takes(order.Kind):
		reply(rw, http.StatusUnprocessableEntity, problem{Error: "unsupported_kind"})
	case order.Kind == "chat" && len(order.Request.Text) > chatTextLimit:
		reply(rw, http.StatusBadRequest, problem{"invalid", "request"})
	case !strings.HasPrefix(order.LLM.Alias, "vh-"):
		reply(rw, http.StatusBadRequest, problem{"invalid", "llm.alias"})
	case w.jobs[order.ID] != nil:
		reply(rw, http.StatusAccepted, receipt{order.ID, "running", false})
	case w.busy():
		reply(rw, http.StatusConflict, problem{Error: "busy"})
	default:
		job := newJob(w, order)
		w.jobs[job.ID], w.current = job, job
		reply(rw, http.StatusAccepted, receipt{job.ID, "running", true})
		// The agent has its answer before a scenario can crash the worker.
		_ = http.NewResponseController(rw).Flush()
		w.arrivals.Add(job)
		if w.cfg.Scenario != nil {
			w.Play(job, w.cfg.Scenario)
		}
	}
}

func (w *Worker) withJob(handle func(http.ResponseWriter, *http.Request, *Job)) http.HandlerFunc {
	return func(rw http.ResponseWriter, r *http.Request) {
		w.mu.Lock()
		job := w.jobs[r.PathValue("id")]
		w.mu.Unlock()
		if job == nil {
			reply(rw, http.StatusNotFound, problem{Error: "unknown_job"})
			return
		}
		handle(rw, r, job)
	}
}

// stream sends a log from its start as server-sent events, until the job ends.
func (j *Job) stream(rw http.ResponseWriter, r *http.Request, log *fakeserver.Journal[string]) {
	rw.Header().Set("Content-Type", "text/event-stream")
	rw.Header().Set("Cache-Control", "no-store")
	flusher := http.NewResponseController(rw)
	for i := 0; flusher.Flush() == nil; i++ {
		if log == &j.frames && i == log.Len() {
			j.caughtUp.Add(i)
		}
		data, err := log.At(r.Context(), i)
		if err != nil {
			break
		}
		fmt.Fprintf(rw, "data: %s\n\n", strings.ReplaceAll(data, "\n", "\ndata: "))
	}
	if j.crashed.Load() {
		panic(http.ErrAbortHandler)
	}
}

func (w *Worker) listApprovals(rw http.ResponseWriter, _ *http.Request) {
	if w.cfg.NoApprovalList {
		reply(rw, http.StatusNotFound, problem{Error: "not_found"})
		return
	}
	var list struct {
		Approvals []wire.ApprovalRequest `json:"approvals"`
	}
	list.Approvals = []wire.ApprovalRequest{}
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, approval := range w.approvals {
		if approval.decisions.Len() == 0 {
			list.Approvals = append(list.Approvals, approval.ApprovalRequest)
		}
	}
	reply(rw, http.StatusOK, list)
}

type verdict struct {
	Decision string `json:"decision"`
}

func (w *Worker) decide(rw http.ResponseWriter, r *http.Request) {
	body, ok := decode[verdict](r)
	w.mu.Lock()
	defer w.mu.Unlock()
	i := slices.IndexFunc(w.approvals, func(a *Approval) bool { return a.ApprovalID == r.PathValue("id") })
	switch {
	case !ok || body.Decision != "approve" && body.Decision != "deny":
		reply(rw, http.StatusBadRequest, problem{Error: "invalid_body"})
	case i < 0:
		reply(rw, http.StatusNotFound, problem{Error: "unknown_approval"})
	case w.approvals[i].decisions.Len() > 0:
		reply(rw, http.StatusConflict, problem{Error: "already_decided"})
	default:
		w.approvals[i].decisions.Add(body.Decision)
		reply(rw, http.StatusOK, body)
	}
}
