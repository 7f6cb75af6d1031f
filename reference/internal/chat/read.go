package chat

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/assay/assay/reference/internal/dlp"
	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/vectors/wire"
)

const (
	statusOK          = "ok"
	statusNotFound    = "not_found"
	statusUnavailable = "unavailable"
	statusAborted     = "aborted"

	// envelopeBytes is the room that a frame needs around its events or turns.
	envelopeBytes = 4 << 10
)

// Read answers job.stream and chat.session, with a body that fits in a frame. It waits no longer than ctx.
func (s *Service) Read(ctx context.Context, workspace string, request wire.ContentRequest) (status string, body json.RawMessage) {
	switch request.Op {
	case wire.OpJobStream:
		return s.stream(ctx, workspace, request.Params)
	case wire.OpChatSession:
		return s.session(workspace, request.Params.ConversationID)
	}
	return statusNotFound, nil
}

// find returns a conversation as far as it is durable. The copy stays valid, since its lists only grow.
func (s *Service) find(workspace, id string) (conversation, string) {
	if !isUUID(id) {
		return conversation{}, statusNotFound
	}
	var found *conversation
	var err error
	r := s.live[id]
	if r != nil && r.sync() == nil {
		found = r.conversation
	} else {
		found, err = s.stored(id)
	}
	c, expected := *found, s.expected[id]
	if c.workspace == "" && expected != nil {
		c, err = conversation{workspace: expected.workspace}, nil
	}
	if r != nil || expected != nil && expected.workspace == c.workspace {
		c.state = stateRunning
	}
	switch {
	case c.workspace == "" || c.workspace != workspace && !s.faults.On(fault.AnyChatWorkspace):
		return conversation{}, statusNotFound
	case err != nil && !errors.Is(err, errForeign):
		s.report("reading a conversation", err)
		return conversation{}, statusUnavailable
	}
	return c, statusOK
}

func (s *Service) stream(ctx context.Context, workspace string, params wire.ContentParams) (string, json.RawMessage) {
	s.mu.Lock()
	defer s.mu.Unlock()
	at := position{workspace: workspace, id: params.JobID}
	if params.Cursor != "" {
		var known bool
		if at, known = s.cursors.resolve(params.Cursor, workspace, s.now()); !known {
			return statusNotFound, nil
		}
	}
	wait, cancel := context.WithTimeout(ctx, min(time.Duration(params.WaitMS)*time.Millisecond, s.poll))
	defer cancel()
	for ctx.Err() == nil {
		c, status := s.find(at.workspace, at.id)
		if status != statusOK {
			return status, nil
		}
		if at.next > len(c.events) {
			return statusNotFound, nil
		}
		if at.next < len(c.events) || c.state != stateRunning || wait.Err() != nil || s.faults.On(fault.NoHold) {
			return statusOK, encode(s.page(c, at))
		}
		changed := s.changed
		s.mu.Unlock()
		select {
		case <-changed:
		case <-wait.Done():
		}
		s.mu.Lock()
	}
	return statusAborted, nil
}

func (s *Service) page(c conversation, at position) wire.JobStream {
	events := []wire.StreamEvent{}
	lineBytes, frameBytes := 0, envelopeBytes
	for ; at.next < len(c.events); at.next++ {
		event := wire.StreamEvent{I: at.next, Line: c.events[at.next]}
		if len(event.Line) > s.limits.StreamLineBytes && !s.faults.On(fault.LongLines) {
			event.Line = dlp.WithheldLine // The file was edited, or written under a contract with a higher limit.
		}
		if s.faults.On(fault.MaskOnRead) {
			masker := s.filter.Events()
			event.Line = append(masker.Push(event.Line), masker.Flush()...)[0]
		}
		lineBytes += len(event.Line)
		frameBytes += len(encode(event)) + len(",")
		full := len(events) >= s.pageEvents && !s.faults.On(fault.UnboundedPages) ||
			lineBytes > s.pageBytes && !s.faults.On(fault.UnboundedPageBytes) ||
			frameBytes > s.limits.MaxFrameBytes
		if full && len(events) > 0 {
			break
		}
		events = append(events, event)
	}
	if s.faults.On(fault.ReversePage) {
		slices.Reverse(events)
	}
	return wire.JobStream{
		Events: events, Cursor: s.cursors.handOut(at, s.now()),
		Done: c.state != stateRunning && at.next == len(c.events), Truncated: c.capped,
	}
}

func (s *Service) session(workspace, id string) (string, json.RawMessage) {
	s.mu.Lock()
	c, status := s.find(workspace, id)
	s.mu.Unlock()
	if status != statusOK {
		return status, nil
	}
	session := wire.ChatSession{
		ConversationID: id, State: c.state, Turns: append([]wire.Turn{}, c.turns...), Truncated: c.capped || c.turnsCut,
	}
	if s.faults.On(fault.MaskOnRead) {
		for i, t := range session.Turns {
			session.Turns[i].Text = s.filter.Turn(t.Text)
		}
	}
	// Escaping can make a text six times as long, so the longest turns shrink until the body fits.
	body := encode(session)
	for limit := maxTurnBytes; len(body)+envelopeBytes > s.limits.MaxFrameBytes && limit > 0; body = encode(session) {
		limit, session.Truncated = limit*3/4, true
		for i, t := range session.Turns {
			session.Turns[i].Text = clip(t.Text, limit)
		}
	}
	return statusOK, body
}

// encode escapes all that any encoder would, so a body does not grow when it is put in a frame.
func encode[B wire.JobStream | wire.StreamEvent | wire.ChatSession](body B) json.RawMessage {
	data, _ := json.Marshal(body) // These types always encode.
	return data
}
