package controller

import (
	"encoding/json"
	"io"
	"net/http"
	"strconv"

	"github.com/assay/assay/internal/jsonrpc"
)

const pageLimit = 1000

type problem struct {
	Error string `json:"error"`
}

func reply[T any](w http.ResponseWriter, status int, body T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

func (c *Controller) routes() http.Handler {
	api, runPath := http.NewServeMux(), "/api/heartbeat-runs/"+c.run.ID
	get := func(path string, body func() any) {
		api.HandleFunc("GET "+path, func(w http.ResponseWriter, _ *http.Request) {
			c.mu.Lock()
			defer c.mu.Unlock()
			reply(w, http.StatusOK, body())
		})
	}
	get("/api/health", func() any { return struct{}{} })
	get("/api/issues/"+c.issue.ID, func() any { return c.issue })
	get("/api/companies/"+c.issue.CompanyID+"/heartbeat-runs", func() any { return []run{c.run} })
	get(runPath, func() any { return c.run })
	api.HandleFunc("GET "+runPath+"/events", c.events)
	api.HandleFunc("POST "+runPath+"/runtime-requests/{id}/resolve", c.resolve)
	api.HandleFunc("POST "+runPath+"/cancel", c.stop)
	return api
}

func (c *Controller) events(w http.ResponseWriter, r *http.Request) {
	after, _ := strconv.Atoi(r.FormValue("afterSeq"))
	limit, _ := strconv.Atoi(r.FormValue("limit"))
	if limit < 1 || limit > pageLimit {
		limit = pageLimit
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	rest := c.rows[min(max(after, 0), len(c.rows)):]
	reply(w, http.StatusOK, append([]row{}, rest[:min(limit, len(rest))]...))
}

func (c *Controller) resolve(w http.ResponseWriter, r *http.Request) {
	var body struct {
		TurnID      string `json:"turnId"`
		RequestKind string `json:"requestKind"`
		Resolution  struct {
			Action string `json:"action"`
		} `json:"resolution"`
	}
	err := jsonrpc.UnmarshalRead(io.LimitReader(r.Body, 1<<20), &body)
	c.mu.Lock()
	defer c.mu.Unlock()
	switch asks := c.exchange.asks; {
	case len(asks) == 0 || asks[0].id != r.PathValue("id"):
		reply(w, http.StatusNotFound, problem{"no such request"})
	case err != nil || body.TurnID != c.turn || body.RequestKind != approvalKind || body.Resolution.Action != "decline":
		reply(w, http.StatusBadRequest, problem{"this controller only declines, in the request's own turn"})
	case isClosed(c.declined):
		reply(w, http.StatusConflict, problem{"the request is already resolved"})
	default:
		c.emit("runtime_request.resolved", payload{RequestID: asks[0].id, TurnID: c.turn, RequestKind: approvalKind, Action: "decline"})
		close(c.declined)
		reply(w, http.StatusOK, struct{}{})
	}
}

func (c *Controller) stop(w http.ResponseWriter, _ *http.Request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if isClosed(c.stopped) {
		reply(w, http.StatusConflict, problem{"the run is already stopped"})
		return
	}
	c.run.cancel()
	close(c.stopped)
	reply(w, http.StatusOK, c.run)
}
