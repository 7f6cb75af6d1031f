package chat

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/assay/assay/reference/internal/dlp"
	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/journal"
)

// A Recorder writes one job's part of a conversation. It is safe for concurrent use.
// Any error from it means that the job fails with storage_failed. The caller finishes it even then.
type Recorder struct {
	service      *Service
	id           string
	conversation *conversation
	events       *dlp.Events
	writer       *journal.Writer[record] // nil once err is set
	unwritten    []record
	err          error

	// The answer is kept unmasked, and only in memory, so that DLP judges the turn as a whole.
	summary string
	tokens  strings.Builder
}

// Begin stores the user's turn, in a new conversation or after what the same job left earlier.
func (s *Service) Begin(workspace, jobID, userText string) (*Recorder, error) {
	if !isUUID(jobID) || workspace == "" {
		return nil, errors.New("a conversation needs a UUID and a workspace")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.live[jobID] != nil {
		return nil, fmt.Errorf("conversation %s is already being written", jobID)
	}
	if s.faults.On(fault.OverwriteHistory) {
		_ = os.Truncate(s.file(jobID).Path, 0)
	}
	c, err := s.load(jobID)
	if c.workspace != "" && c.workspace != workspace {
		return nil, fmt.Errorf("conversation %s belongs to another workspace", jobID)
	}
	r := &Recorder{service: s, id: jobID, conversation: c, events: s.filter.Events(), err: err}
	if r.err == nil {
		r.writer, r.err = s.file(jobID).Open()
	}
	if c.workspace == "" {
		r.write(record{Kind: kindMeta, Version: format, Workspace: workspace})
	}
	r.writeTurn(roleUser, userText)
	if err := r.sync(); err != nil {
		return nil, err
	}
	s.evict(jobID)
	delete(s.expected, jobID)
	s.live[jobID] = r
	return r, nil
}

// Append stores an event, unless DLP holds it back for now or the conversation is at its cap.
func (r *Recorder) Append(line string) error {
	s := r.service
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.live[r.id] != r {
		return nil
	}
	r.noteAnswer(line)
	if s.faults.On(fault.LogChat) {
		s.env.Warnf("conversation %s: %s", r.id, line)
	}
	if s.faults.On(fault.MaskOnRead) {
		r.writeEvents([]string{line})
	} else {
		r.writeEvents(r.events.Push(line))
	}
	s.wake()
	return r.failure()
}

// Finish stores the held events, the assistant's turn and the state for the outcome of job.result, and then sweeps.
func (r *Recorder) Finish(outcome string) error {
	s := r.service
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.live[r.id] != r {
		return nil
	}
	defer s.wake()
	r.writeEvents(r.events.Flush())
	r.writeTurn(roleAssistant, r.answer())
	end := record{Kind: kindEnd, State: stateDone}
	if (outcome == stateFailed || outcome == stateCancelled) && !s.faults.On(fault.AlwaysDone) {
		end.State = outcome
	}
	if !s.faults.On(fault.NoEndRecord) {
		r.write(end)
	}
	r.flush()
	err := r.sync()
	if err == nil {
		r.conversation.state = end.State
		s.remember(r.id, r.conversation)
	} else {
		r.markFailed()
	}
	// The conversation is still live in this sweep, or its last page could go before anyone has read it.
	s.sweep()
	s.report("closing a conversation", r.detach())
	return err
}

// markFailed tries to end the file after a failure. If it cannot, the conversation reads as interrupted.
func (r *Recorder) markFailed() {
	if writer, err := r.service.file(r.id).Open(); err == nil {
		_ = writer.Append(record{Kind: kindEnd, State: stateFailed})
		_ = writer.Close()
	}
}

func (r *Recorder) noteAnswer(line string) {
	var event struct {
		Type    string          `json:"type"`
		Content json.RawMessage `json:"content"`
	}
	var token string
	var summary struct {
		Answer string `json:"answer"`
	}
	switch {
	case json.Unmarshal([]byte(line), &event) != nil:
	case event.Type == "summary":
		_ = json.Unmarshal(event.Content, &summary) // A summary of another shape has no answer.
		r.summary = summary.Answer
	case event.Type == "token" && json.Unmarshal(event.Content, &token) == nil:
		// Past this size the turn is withheld, whatever follows.
		if r.tokens.Len() <= r.service.filter.MaxBytes() {
			r.tokens.WriteString(token)
		}
	}
}

func (r *Recorder) answer() string {
	if r.summary != "" && !r.service.faults.On(fault.AnswerFromTokens) {
		return r.summary
	}
	return r.tokens.String()
}

func (r *Recorder) writeTurn(role, text string) {
	if !r.service.faults.On(fault.MaskOnRead) {
		text = r.service.filter.Turn(text)
	}
	r.write(turn(role, strings.ToValidUTF8(text, "\uFFFD")))
}

func (r *Recorder) writeEvents(lines []string) {
	s, c := r.service, r.conversation
	for _, line := range lines {
		if len(line) > s.limits.StreamLineBytes && !s.faults.On(fault.LongLines) {
			line = dlp.WithheldLine
		}
		switch {
		case c.capped:
		case c.eventBytes+len(line) > s.conversationBytes && !s.faults.On(fault.NoConversationCap):
			r.write(record{Kind: kindCut})
		default:
			r.write(record{Kind: kindEvent, Event: line})
		}
	}
}

// write lets readers see a record only once the file has it.
func (r *Recorder) write(next record) {
	r.unwritten = append(r.unwritten, next)
	if !r.service.faults.On(fault.BufferedStore) {
		r.flush()
	}
	if r.failure() == nil {
		r.conversation.apply(next)
	}
}

func (r *Recorder) flush() {
	if r.writer != nil {
		r.check(r.writer.Append(r.unwritten...))
	}
	r.unwritten = nil
}

// sync is called before anything is served, so the events between two reads share one.
func (r *Recorder) sync() error {
	if r.writer != nil {
		r.check(r.writer.Sync())
	}
	return r.failure()
}

func (r *Recorder) check(err error) {
	if err != nil {
		_ = r.writer.Close() // It can only repeat err.
		r.writer, r.err = nil, err
	}
}

func (r *Recorder) failure() error {
	if r.err == nil || r.service.faults.On(fault.IgnoreWriteErrors) {
		return nil
	}
	return fmt.Errorf("storing conversation %s: %w", r.id, r.err)
}

// detach ends the recording. Later calls of the job do nothing.
func (r *Recorder) detach() error {
	delete(r.service.live, r.id)
	if r.writer == nil {
		return nil
	}
	return r.writer.Close()
}
