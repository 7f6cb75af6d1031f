package mcpwire

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/assay/assay/internal/jsonrpc"
)

// defaultRetry is the pause before a stream is resumed, unless the server has named one.
const defaultRetry = 100 * time.Millisecond

// An eventStream is the state of server-sent events that outlasts a connection.
type eventStream struct {
	lastID string
	retry  time.Duration
}

// read passes on the data of each event until done says so. A server may leave the stream open after that.
func (s *eventStream) read(body io.Reader, done func(data []byte) bool) error {
	lines := bufio.NewScanner(io.LimitReader(body, jsonrpc.MaxLine))
	lines.Buffer(nil, jsonrpc.MaxLine)
	var data []byte
	for lines.Scan() {
		field, value, _ := bytes.Cut(lines.Bytes(), []byte(":"))
		switch value = bytes.TrimPrefix(value, []byte(" ")); {
		case string(field) == "data":
			data = append(append(data, value...), '\n')
		case string(field) == "id":
			s.lastID = string(value)
		case string(field) == "retry":
			if ms, err := strconv.ParseUint(string(value), 10, 32); err == nil {
				s.retry = time.Duration(ms) * time.Millisecond
			}
		case len(lines.Bytes()) == 0:
			if data = bytes.TrimSpace(data); len(data) > 0 && done(data) {
				return nil
			}
			data = nil
		}
	}
	return fmt.Errorf("reading events up to a response: %w", cmp.Or(lines.Err(), io.ErrUnexpectedEOF))
}

// follow reads a stream up to its response, and answers the server's requests on the way.
// Before July2026 a server may close a stream whose events have ids, for the client to resume it.
func (c *Session) follow(ctx context.Context, response *http.Response) (answer Message, err error) {
	stream := eventStream{retry: defaultRetry}
	done := func(data []byte) bool {
		m := c.hear(response.StatusCode, data)
		if m.IsRequest() {
			_, _, _ = c.post(ctx, m.reply(), Deadline, nil, nil) // A server that misses it shows in its own missing answer.
		} else if m.IsResponse() {
			answer = m
		}
		return m.IsResponse()
	}
	err = stream.read(response.Body, done)
	for resumable := !c.modern; err != nil && resumable && stream.lastID != ""; {
		select {
		case <-ctx.Done():
			return answer, err
		case <-time.After(max(stream.retry, defaultRetry)):
		}
		resumable, err = c.resume(ctx, &stream, cmp.Or(response.Header.Get(sessionHeader), c.id), done)
	}
	return answer, err
}

func (c *Session) resume(ctx context.Context, stream *eventStream, session string, done func([]byte) bool) (resumed bool, err error) {
	c.stage.Log.Add("client", "GET the events after %.80q", stream.lastID)
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.url, nil)
	if err != nil {
		return false, err
	}
	response, err := c.do(request, []string{"Accept", "text/event-stream", "Last-Event-ID", stream.lastID, sessionHeader, session})
	if err != nil {
		return false, err
	}
	defer func() { _ = response.Body.Close() }()
	if !isStream(response) {
		return false, fmt.Errorf("resuming a stream: the status %d", response.StatusCode)
	}
	return true, stream.read(response.Body, done)
}
