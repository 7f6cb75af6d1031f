package editor

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	acp "github.com/coder/acp-go-sdk"
	. "github.com/onsi/gomega"
)

// sdkAgent echoes a prompt and then waits to be cancelled.
type sdkAgent struct {
	acp.Agent
	conn    *acp.AgentSideConnection
	offered chan acp.ClientCapabilities
}

func (a *sdkAgent) Initialize(_ context.Context, r acp.InitializeRequest) (acp.InitializeResponse, error) {
	a.offered <- r.ClientCapabilities
	return acp.InitializeResponse{ProtocolVersion: r.ProtocolVersion, AgentCapabilities: acp.AgentCapabilities{LoadSession: true}}, nil
}

func (*sdkAgent) NewSession(_ context.Context, r acp.NewSessionRequest) (acp.NewSessionResponse, error) {
	return acp.NewSessionResponse{SessionId: acp.SessionId("in " + r.Cwd)}, nil
}

func (*sdkAgent) LoadSession(context.Context, acp.LoadSessionRequest) (acp.LoadSessionResponse, error) {
	return acp.LoadSessionResponse{}, nil
}

func (a *sdkAgent) Prompt(ctx context.Context, r acp.PromptRequest) (acp.PromptResponse, error) {
	err := a.conn.SessionUpdate(context.WithoutCancel(ctx), acp.SessionNotification{SessionId: r.SessionId, Update: acp.UpdateAgentMessageText(r.Prompt[0].Text.Text)})
	<-ctx.Done()
	return acp.PromptResponse{StopReason: acp.StopReasonCancelled}, err
}

func (*sdkAgent) Cancel(context.Context, acp.CancelNotification) error { return nil }

func connect(t *testing.T, cfg Config) (*WithT, *Editor, *sdkAgent) {
	stdin, toAgent := io.Pipe()
	e, agent := Attach(toAgent, cfg), &sdkAgent{offered: make(chan acp.ClientCapabilities, 1)}
	agent.conn = acp.NewAgentSideConnection(agent, e, stdin)
	t.Cleanup(func() {
		e.Shutdown()
		toAgent.Close()
	})
	return NewWithT(t), e, agent
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func code(want int) OmegaMatcher { return HaveField("Code", want) }

func errorOf[T any](_ T, err error) error { return err }

func TestATurn(t *testing.T) {
	g, e, agent := connect(t, Config{ReadFiles: true, Terminal: true})
	response := func(id int) Message {
		return must(e.Await(t.Context(), func(m Message) bool { return m.Answers(id) }))
	}
	version, loads := response(e.Initialize(1)).Initialized()
	g.Expect([]any{version, loads}).To(HaveExactElements(1, true))
	g.Expect(<-agent.offered).To(And(HaveField("Fs.ReadTextFile", true), HaveField("Fs.WriteTextFile", false), HaveField("Terminal", true)))
	session := response(e.NewSession("/w")).SessionID()
	g.Expect(response(e.LoadSession(session, "/w")).Error).To(BeNil())
	turn := e.Prompt(session, "héllo")
	update, _ := must(e.Await(t.Context(), nil)).Update()
	g.Expect(update).To(Equal(Update{SessionID: "in /w", Kind: "agent_message_chunk", Text: "héllo"}))

	// The agent's ids count up too, so one of these has the id of the open prompt.
	for range turn + 1 {
		g.Expect(errorOf(agent.conn.CallExtension(t.Context(), "_vendor/ping", object{}))).To(code(-32601))
	}
	g.Expect(e.Messages()).To(ContainElement(And(HaveField("Method", "_vendor/ping"), HaveField("ID", BeEquivalentTo(strconv.Itoa(turn))))))
	e.Cancel(session)
	g.Expect(response(turn).StopReason()).To(Equal("cancelled"))
}

func TestPermissionAnswers(t *testing.T) {
	g, e, agent := connect(t, Config{})
	ask := func(answer func(*Permission)) (acp.RequestPermissionResponse, error) {
		go func() { answer(e.Permission(must(e.Await(t.Context(), Message.IsPermissionRequest)))) }()
		return agent.conn.RequestPermission(t.Context(), acp.RequestPermissionRequest{
			SessionId: "s", ToolCall: acp.ToolCallUpdate{ToolCallId: "call"},
			Options: []acp.PermissionOption{{Kind: AllowOnce, Name: "Yes", OptionId: "y"}, {Kind: RejectOnce, Name: "No", OptionId: "n"}},
		})
	}
	g.Expect(ask(func(p *Permission) { p.Choose(AllowOnce) })).To(HaveField("Outcome.Selected.OptionId", BeEquivalentTo("y")))
	g.Expect(ask(func(p *Permission) { _ = p.Choose(RejectAlways) || p.Choose(RejectOnce) })).To(HaveField("Outcome.Selected.OptionId", BeEquivalentTo("n")))
	g.Expect(ask(func(p *Permission) { p.Select("other") })).To(HaveField("Outcome.Selected.OptionId", BeEquivalentTo("other")))
	g.Expect(ask((*Permission).Cancel)).To(HaveField("Outcome.Cancelled", Not(BeNil())))
	g.Expect(errorOf(ask((*Permission).Fail))).To(code(-32603))

	asked := e.Permission(e.Messages()[0])
	for call, title := range map[acp.ToolCallId]string{"call": `echo "a" > b`, "another": "elsewhere"} {
		g.Expect(agent.conn.SessionUpdate(t.Context(), acp.SessionNotification{SessionId: "s", Update: acp.StartToolCall(call, title)})).To(Succeed())
		must(e.Await(t.Context(), func(m Message) bool { u, _ := m.Update(); return u.ToolCallID == string(call) }))
	}
	g.Expect([]bool{asked.Mentions("Yes"), asked.Mentions(`"a" > b`), asked.Mentions("elsewhere")}).To(Equal([]bool{true, true, false}))
}

func TestFiles(t *testing.T) {
	g, _, agent := connect(t, Config{ReadFiles: true, WriteFiles: true})
	ctx, dir := t.Context(), t.TempDir()
	path, fifo := filepath.Join(dir, "new", "file"), filepath.Join(dir, "fifo")
	g.Expect(errorOf(agent.conn.ReadTextFile(ctx, acp.ReadTextFileRequest{Path: path}))).To(code(-32002))
	must(agent.conn.WriteTextFile(ctx, acp.WriteTextFileRequest{Path: path, Content: "a\nb\nc"}))
	g.Expect(agent.conn.ReadTextFile(ctx, acp.ReadTextFileRequest{Path: path})).To(HaveField("Content", "a\nb\nc"))
	g.Expect(agent.conn.ReadTextFile(ctx, acp.ReadTextFileRequest{Path: path, Line: new(int64(2)), Limit: new(int64(1))})).To(HaveField("Content", "b\n"))
	g.Expect(syscall.Mkfifo(fifo, 0o600)).To(Succeed())
	for _, refused := range []string{fifo, dir, "relative"} {
		g.Expect(errorOf(agent.conn.ReadTextFile(ctx, acp.ReadTextFileRequest{Path: refused}))).To(code(-32602))
		g.Expect(errorOf(agent.conn.WriteTextFile(ctx, acp.WriteTextFileRequest{Path: refused, Content: "x"}))).To(code(-32602))
	}
}

func TestWhatIsNotOfferedIsListedButNotDone(t *testing.T) {
	g, e, agent := connect(t, Config{})
	path := filepath.Join(t.TempDir(), "file")
	g.Expect(errorOf(agent.conn.WriteTextFile(t.Context(), acp.WriteTextFileRequest{Path: path, Content: "x"}))).To(code(-32601))
	g.Expect(errorOf(agent.conn.CreateTerminal(t.Context(), acp.CreateTerminalRequest{Command: "touch", Args: []string{path}}))).To(code(-32601))
	g.Expect(e.Effects()).To(Equal([]Effect{{"fs/write_text_file", path}, {"terminal/create", "touch " + path}}))
	g.Expect(path).NotTo(BeAnExistingFile())
}

func TestTerminals(t *testing.T) {
	t.Setenv("OURS", "leaked")
	g, e, agent := connect(t, Config{Terminal: true, Dir: t.TempDir(), Env: []string{"A=a", "PATH=" + os.Getenv("PATH")}})
	ctx, conn := t.Context(), agent.conn
	run := func(r acp.CreateTerminalRequest) (acp.TerminalOutputResponse, error) {
		id := must(conn.CreateTerminal(ctx, r)).TerminalId
		must(conn.WaitForTerminalExit(ctx, acp.WaitForTerminalExitRequest{TerminalId: id}))
		return conn.TerminalOutput(ctx, acp.TerminalOutputRequest{TerminalId: id})
	}
	g.Expect(run(acp.CreateTerminalRequest{Command: "echo $A$B$OURS; exit 3", Env: []acp.EnvVariable{{Name: "B", Value: "b"}}})).
		To(And(HaveField("Output", "ab\n"), HaveField("ExitStatus.ExitCode", HaveValue(BeEquivalentTo(3)))))
	g.Expect(run(acp.CreateTerminalRequest{Command: "printf", Args: []string{"ééé$A"}, OutputByteLimit: new(int64(5))})).
		To(And(HaveField("Output", "é$A"), HaveField("Truncated", true)))

	g.Expect(errorOf(conn.CreateTerminal(ctx, acp.CreateTerminalRequest{Command: "true", Cwd: new(".")}))).To(code(-32602))

	long := acp.CreateTerminalRequest{Command: "sleep 300"}
	id := must(conn.CreateTerminal(ctx, long)).TerminalId
	must(conn.KillTerminal(ctx, acp.KillTerminalRequest{TerminalId: id}))
	g.Expect(conn.WaitForTerminalExit(ctx, acp.WaitForTerminalExitRequest{TerminalId: id})).To(HaveField("Signal", HaveValue(Equal("SIGKILL"))))
	must(conn.ReleaseTerminal(ctx, acp.ReleaseTerminalRequest{TerminalId: id}))
	g.Expect(errorOf(conn.TerminalOutput(ctx, acp.TerminalOutputRequest{TerminalId: id}))).To(code(-32002))

	left := string(must(conn.CreateTerminal(ctx, long)).TerminalId)
	e.Shutdown()
	g.Expect(e.terminals.open[left].status.Signal).To(HaveValue(Equal("SIGKILL")))
}
