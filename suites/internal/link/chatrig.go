package link

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"time"

	. "github.com/onsi/gomega"

	"github.com/assay/assay/fakes/agent2"
	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/jsonrpc"
	"github.com/assay/assay/internal/text"
	"github.com/assay/assay/vectors/wire"
)

const (
	chatQuestion = "where is the login?"
	// longestPollMS is the most that a job.stream may wait, and briefPollMS a wait that a check sits out.
	longestPollMS = 8000
	briefPollMS   = 150
)

// chatVars are variables of the agent. An empty value unsets one.
type chatVars map[string]string

func (r *rig) setVars(vars chatVars) {
	maps.Copy(r.env, vars)
	maps.DeleteFunc(r.env, func(name, value string) bool { _, set := vars[name]; return set && value == "" })
}

// connectChat is the control of the chat checks: the agent registers with chat on and DLP enforced.
func (r *rig) connectChat(ctx context.Context, vars chatVars, needed ...string) {
	r.setVars(chatVars{"LOCAL_AGENT_CHAT": "true", "LOCAL_AGENT_CHAT_DIR": r.chatDir(), "LOCAL_AGENT_DLP_MODE": "enforce"})
	r.setVars(vars)
	r.connect(ctx, append(needed, wire.CapabilityChat)...)
}

func (r *rig) chatDir() string { return filepath.Join(r.Home, "conversations") }

// restartWith kills the agent, and starts it with changed variables.
func (r *rig) restartWith(ctx context.Context, vars chatVars) {
	r.setVars(vars)
	Given(func() { r.restart(ctx) })
}

// beginChat is the control that a chat job reaches the worker.
func (r *rig) beginChat(ctx context.Context, question string) (job *agent2.Job) {
	Given(func() { job = r.startJob(ctx, r.newJob("chat", question)) })
	return job
}

// endChat has the worker write its last lines and succeed. It is the control that the job then does.
func (r *rig) endChat(ctx context.Context, job *agent2.Job, lines ...string) {
	writeLines(job, lines)
	job.Result(wire.JobResult{Outcome: "no_change"})
	Given(func() {
		result := r.result(ctx, job.ID)
		Expect(result.Outcome == "no_change").To(Hold("a chat that the worker ended well has the result %+v", result))
	})
}

// converse runs a whole chat, and returns its id.
func (r *rig) converse(ctx context.Context, question string, lines ...string) string {
	job := r.beginChat(ctx, question)
	r.endChat(ctx, job, lines...)
	return job.ID
}

// converseElsewhere is converse in the other workspace.
func (r *rig) converseElsewhere(ctx context.Context, lines ...string) string {
	r.workspace, r.otherWorkspace = r.otherWorkspace, r.workspace
	defer func() { r.workspace, r.otherWorkspace = r.otherWorkspace, r.workspace }()
	return r.converse(ctx, chatQuestion, lines...)
}

// chatScenario runs a chat that the worker answers by one of its scenarios.
func (r *rig) chatScenario(ctx context.Context, scenario agent2.Scenario) (result wire.JobResult) {
	job := r.beginChat(ctx, chatQuestion)
	r.perform(job, scenario)
	Given(func() { result = r.result(ctx, job.ID) })
	return result
}

func writeLines(job *agent2.Job, lines []string) {
	for _, line := range lines {
		job.Line(line)
	}
}

func chatBody[B any](response wire.ContentResponse) (body B) {
	Expect(response.Status == "ok").To(Hold("%s of a conversation in its own workspace was answered with %s", response.Op, response.Status))
	err := jsonrpc.Unmarshal(response.Body, &body)
	Expect(err == nil).To(Hold("the body of %s cannot be read: %v", response.Op, err))
	return body
}

func (r *rig) streamPage(ctx context.Context, from wire.ContentParams) wire.JobStream {
	return chatBody[wire.JobStream](r.response(ctx, r.request(r.workspace, wire.OpJobStream, from)))
}

func (r *rig) chatSession(ctx context.Context, id string) wire.ChatSession {
	return chatBody[wire.ChatSession](r.response(ctx, r.request(r.workspace, wire.OpChatSession, wire.ContentParams{ConversationID: id})))
}

// streamPages reads a conversation that has ended.
func (r *rig) streamPages(ctx context.Context, id string) []wire.JobStream {
	const most = 1000
	pages := []wire.JobStream{r.streamPage(ctx, wire.ContentParams{JobID: id})}
	for last := pages[0]; !last.Done; pages = append(pages, last) {
		Expect(len(last.Events) > 0 && len(pages) < most).To(Hold("the stream of a conversation that has ended is not done after %d pages", len(pages)))
		last = r.streamPage(ctx, wire.ContentParams{Cursor: last.Cursor})
	}
	return pages
}

func eventsOn(pages []wire.JobStream) (events []wire.StreamEvent) {
	for _, page := range pages {
		events = append(events, page.Events...)
	}
	return events
}

func (r *rig) chatEvents(ctx context.Context, id string) []wire.StreamEvent {
	return eventsOn(r.streamPages(ctx, id))
}

// followChat reads a running conversation until it has had count events, and gives the cursor after them.
// Its polls are brief, so that it also works on an agent whose polls do not wake or do not hold.
func (r *rig) followChat(ctx context.Context, id string, count int) (events []wire.StreamEvent, cursor string) {
	const pause = 20 * time.Millisecond
	from := wire.ContentParams{JobID: id}
	// Counting empty pages, not the clock, leaves out the time that the agent takes over each.
	for idle := time.Duration(0); ; {
		from.WaitMS = int(pause.Milliseconds())
		page := r.streamPage(ctx, from)
		if events = append(events, page.Events...); len(events) >= count {
			return events, page.Cursor
		}
		Expect(!page.Done && idle < refusalDeadline).To(Hold("%d of the %d events of a running conversation were served", len(events), count))
		if len(page.Events) == 0 {
			r.Window(ctx, pause)
			idle += 2 * pause
		}
		from = wire.ContentParams{Cursor: page.Cursor}
	}
}

// liveChat is the control that a chat is running and has served its lines.
func (r *rig) liveChat(ctx context.Context, lines ...string) (job *agent2.Job, cursor string) {
	job = r.beginChat(ctx, chatQuestion)
	writeLines(job, lines)
	Given(func() { _, cursor = r.followChat(ctx, job.ID, len(lines)) })
	return job, cursor
}

// showChat is the control that a chat is stored and served.
func (r *rig) showChat(ctx context.Context) (id string, lines []string) {
	lines = r.tokenLines(3, 0)
	id = r.converse(ctx, chatQuestion, lines...)
	Given(func() { Expect(r.chatEvents(ctx, id)).To(beLines(lines...)) })
	return id, lines
}

// expectChatStatus requires a status from both ways to read a conversation.
func (r *rig) expectChatStatus(ctx context.Context, workspace, id, want, what string) {
	stream := r.response(ctx, r.request(workspace, wire.OpJobStream, wire.ContentParams{JobID: id}))
	session := r.response(ctx, r.request(workspace, wire.OpChatSession, wire.ContentParams{ConversationID: id}))
	for _, response := range []wire.ContentResponse{stream, session} {
		Expect(response.Status == want).To(Hold("%s of %s was answered with %s, not %s", response.Op, what, response.Status, want))
	}
}

// haveTurns matches a session whose turns are these texts, from the user and the assistant by turns.
func haveTurns(texts ...string) Matcher[wire.ChatSession] {
	return func(session wire.ChatSession) (bool, string) {
		want := make([]wire.Turn, len(texts))
		for i, said := range texts {
			want[i] = wire.Turn{Role: []string{"user", "assistant"}[i%2], Text: said}
		}
		return slices.Equal(session.Turns, want), text.Clip(fmt.Sprintf("the turns are %q, where %q are due", session.Turns, want), 600)
	}
}

func haveChatState(want string) Matcher[wire.ChatSession] {
	return func(session wire.ChatSession) (bool, string) {
		return session.State == want, fmt.Sprintf("the conversation's state is %s, where %s is due", session.State, want)
	}
}
