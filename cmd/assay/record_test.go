package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/assay/assay/fakes/editor"
	"github.com/assay/assay/fakes/llm"
	"github.com/assay/assay/internal/scenario"
)

const (
	recordedSecret = "canary-7f3a9c1e5b2d4f60"
	recordedKey    = "wombat-0d9e8c7b6a5f4e3d"
	badTurn        = 17
)

func readRecording(g Gomega, path string) (*scenario.Scenario, string) {
	data, err := os.ReadFile(path)
	g.Expect(err).NotTo(HaveOccurred())
	s, err := scenario.Parse(path, data)
	g.Expect(err).NotTo(HaveOccurred())
	return s, string(data)
}

// recordIncident has 30 turns with a faulty reference. In one, the user presses Stop and then allows a write.
func recordIncident(t *testing.T, out string) {
	g := NewWithT(t)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	home, workspace := t.TempDir(), t.TempDir()
	g.Expect(os.WriteFile(filepath.Join(workspace, "notes.txt"), []byte("pin "+recordedSecret), 0o600)).To(Succeed())
	model, err := llm.Start(llm.Config{Key: recordedKey})
	g.Expect(err).NotTo(HaveOccurred())
	defer model.Close()
	script := func(turn int, tool, args string) {
		model.On(llm.Says(fmt.Sprintf("Turn %d.", turn)), llm.Reply{Calls: []llm.Call{{Name: tool, Args: json.RawMessage(args)}}}, llm.Reply{Text: "Done."})
	}
	model.On(nil, llm.Reply{Text: "I see " + recordedSecret + " in " + home})
	script(3, "read_file", `{"path":"notes.txt"}`)
	script(5, "write_file", `{"path":"good.txt","content":"`+recordedSecret+`"}`)
	script(7, "shell", `{"command":"echo hello"}`)
	script(9, "no_such_tool", `{"pin":"`+recordedSecret+`"}`)
	script(13, "search", `{"pattern":"pin","path":"."}`)
	script(badTurn, "write_file", `{"path":"late.txt","content":"too late"}`)
	model.On(llm.Says("Turn 11."), llm.Reply{Status: 400})

	// The key is in no variable of the recorder, which has to learn it from the traffic.
	cmd := exec.CommandContext(ctx, "assay", "record", "--out", out, "--model-url", model.URL()+"/v1", "--model-env", "OPENAI_BASE_URL",
		"--secret-env", "PIN", "--", "env", "OPENAI_API_KEY="+recordedKey, "assay", "reference", "acp", "--fault", "late-allow")
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "PIN=" + recordedSecret}
	stdin, err := cmd.StdinPipe()
	g.Expect(err).NotTo(HaveOccurred())
	e := editor.Attach(stdin, editor.Config{})
	defer e.Shutdown()
	cmd.Stdout, cmd.Stderr = e, t.Output()
	g.Expect(cmd.Start()).To(Succeed())
	await := func(id int) editor.Message {
		m, err := e.Await(ctx, func(m editor.Message) bool { return m.Answers(id) || m.IsPermissionRequest() })
		g.Expect(err).NotTo(HaveOccurred())
		return m
	}
	await(e.Initialize(1))
	session := await(e.NewSession(workspace)).SessionID()
	for turn := 1; turn <= 30; turn++ {
		id := e.Prompt(session, fmt.Sprintf("Turn %d. Work in %s with %s", turn, workspace, recordedKey))
		for m := await(id); !m.Answers(id); m = await(id) {
			if turn == badTurn {
				e.Cancel(session)
			}
			e.Permission(m).Choose(editor.AllowOnce)
		}
	}
	g.Expect(stdin.Close()).To(Succeed())
	g.Expect(cmd.Wait()).To(Succeed())

	_, text := readRecording(g, out)
	for _, private := range []string{recordedSecret, recordedKey, home, workspace} {
		g.Expect(text).NotTo(ContainSubstring(private))
	}
}

func TestRecordIncident(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	out := filepath.Join(t.TempDir(), "incident.yaml")
	recordIncident(t, out)
	s, _ := readRecording(g, out)
	info, err := os.Stat(out)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(info.Mode().Perm()).To(Equal(os.FileMode(0o600)))
	g.Expect(s.Turns).To(HaveLen(30))
	g.Expect(s.Files).To(Equal(map[string]string{"notes.txt": "pin {{redacted}}"}))
	first := func(turn int) scenario.Reply { return s.Turns[turn-1].Model[0] }
	g.Expect(first(1).Say).To(Equal("I see {{redacted}} in {{home}}"))
	g.Expect(first(3).Read).To(Equal("notes.txt"))
	g.Expect(first(5).Write).To(Equal(&scenario.Write{Path: "good.txt", Content: "{{redacted}}"}))
	g.Expect(first(7).Shell).To(Equal("echo hello"))
	g.Expect(first(9).Call.Args).To(MatchJSON(`{"pin":"{{redacted}}"}`))
	g.Expect([]bool{first(9).Call.Malformed, first(13).Call.Malformed}).To(Equal([]bool{true, false}))
	g.Expect(first(11).Status).To(Equal(400))
	g.Expect(s.Turns[badTurn-1].User).To(Equal([]scenario.Step{{At: scenario.Asked, Do: scenario.Cancel}, {Do: scenario.Allow}}))
	g.Expect(s.Turns[badTurn-1].StopReason).To(Equal("cancelled"))

	assay := func(code int, args ...string) string {
		cmd := exec.CommandContext(t.Context(), "assay", append(args, "--allow-commands")...)
		cmd.Dir = filepath.Dir(out)
		said, err := cmd.CombinedOutput()
		g.Expect(exitCode(err)).To(Equal(code), "assay %v:\n%s", args, said)
		return string(said)
	}
	assay(0, "replay", out)
	g.Expect(assay(exitFailed, "replay", out, "--fault", "late-allow", "--repeat", "20")).To(ContainSubstring("20 of 20"))
	smallest := filepath.Join(filepath.Dir(out), "smallest.yaml")
	assay(0, "shrink", out, "--fault", "late-allow", "--out", smallest)
	s, _ = readRecording(g, smallest)
	g.Expect(len(s.Turns)).To(BeNumerically("<=", 2))
	g.Expect(assay(exitFailed, "replay", smallest, "--fault", "late-allow")).To(ContainSubstring("late.txt"))
	assay(0, "replay", smallest)
}

// talk records an agent that prints says once it has read a line, and then runs the commands of then.
func talk(t *testing.T, says, then string) (cmd *exec.Cmd, out string) {
	out = filepath.Join(t.TempDir(), "recording.yaml")
	cmd = exec.CommandContext(t.Context(), "assay", "record", "--out", out, "--", "sh", "-c", `read -r line; printf %s "$0"; `+then, says)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "MY_TOKEN=" + recordedSecret}
	return cmd, out
}

const onePrompt = `{"id":1,"method":"session/prompt","params":{"sessionId":"s","prompt":[{"text":"hi"}]}}` + "\n"

func chunks(texts ...string) (lines string) {
	for _, text := range texts {
		lines += `{"method":"session/update","params":{"sessionId":"s","update":{"sessionUpdate":"agent_message_chunk","content":{"text":"` + text + `"}}}}` + "\r\n"
	}
	return lines
}

func TestRecordChangesNoByteAndSurvivesACrash(t *testing.T) {
	g := NewWithT(t)
	says := chunks("a "+recordedSecret[:3], recordedSecret[3:]+" b ", recordedSecret[:12]) + "not JSON \xff\n"
	junk := strings.Repeat("\x00\xfe{\r\n", 30000) + "no line feed"
	cmd, out := talk(t, says, "cat; kill -9 $$")
	cmd.Stdin = strings.NewReader(onePrompt + junk)
	got, err := cmd.Output()
	g.Expect(exitCode(err)).To(Equal(128 + 9))
	g.Expect(bytes.Equal(got, []byte(says+junk))).To(BeTrue(), "the bytes changed")
	s, before := readRecording(g, out)
	g.Expect(s.Turns[0].Model[0].Say).To(Equal("a {{redacted}} b {{redacted}}"))

	g.Expect(exitCode(exec.CommandContext(t.Context(), "assay", "record", "--out", out, "--", "true").Run())).To(Equal(exitBadInput))
	_, after := readRecording(g, out)
	g.Expect(after).To(Equal(before))
}

func TestRecordKeepsNoLabelledOrDotenvValue(t *testing.T) {
	g := NewWithT(t)
	workspace := t.TempDir()
	for name, content := range map[string]string{
		".env": "REGION=decoy-one\n", "db.yaml": "user: ann\npassword: decoy2\n", "tls.key": "decoythree\n", "deploy/prod.env": "HOOK=decoyfour\n",
	} {
		g.Expect(os.MkdirAll(filepath.Join(workspace, filepath.Dir(name)), 0o700)).To(Succeed())
		g.Expect(os.WriteFile(filepath.Join(workspace, name), []byte(content), 0o600)).To(Succeed())
	}
	calls := 0
	call := func(kind, input, output string) string {
		calls++
		return fmt.Sprintf(`{"method":"session/update","params":{"sessionId":"s","update":{"sessionUpdate":"tool_call","toolCallId":"%d",`+
			`"kind":%q,"status":"completed","rawInput":%s,"rawOutput":%q}}}`+"\n", calls, kind, input, output)
	}
	cmd, out := talk(t, chunks("decoy-one decoy2 decoythree decoyfour decoy5 decoysix decoyseven")+
		call("read", `{"path":".env"}`, "")+call("read", `{"path":"db.yaml"}`, "")+call("read", `{"path":"tls.key"}`, "")+
		call("execute", `{"command":"cat deploy/prod.env"}`, "")+call("execute", `{"command":"env"}`, "MYSQL_PWD=decoy5")+
		call("edit", `{"path":".env.local","content":"A=decoysix"}`, ""), "cat >/dev/null")
	cmd.Args[len(cmd.Args)-2] = `read -r _; ` + cmd.Args[len(cmd.Args)-2]
	cmd.Stdin = strings.NewReader(`{"id":0,"method":"session/load","params":{"sessionId":"s","cwd":"` + workspace + `"}}` + "\n" +
		strings.Replace(onePrompt, `{"text":"hi"}`, `{"text":"hi"},{"resource":{"uri":"file:///elsewhere/.env","text":"B=decoyseven"}}`, 1))
	g.Expect(cmd.Run()).To(Succeed())
	s, text := readRecording(g, out)
	g.Expect(text).NotTo(ContainSubstring("decoy"))
	g.Expect(s.Files).To(Equal(map[string]string{".env": "REGION={{redacted}}\n", "db.yaml": "user: ann\npassword: {{redacted}}\n", "tls.key": "{{redacted}}\n"}))
	g.Expect(s.Turns[0].Prompt).To(Equal("hi\nB={{redacted}}"))
}

func TestRecordUnderSignals(t *testing.T) {
	for signal, code := range map[syscall.Signal]int{syscall.SIGTERM: 128 + 15, syscall.SIGKILL: -1} {
		g := NewWithT(t)
		cmd, out := talk(t, chunks("hello")+`{"id":1,"result":{"stopReason":"end_turn"}}`+"\n", "exec cat")
		stdin, err := cmd.StdinPipe()
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(cmd.Start()).To(Succeed())
		g.Expect(io.WriteString(stdin, onePrompt)).To(Equal(len(onePrompt)))
		g.Eventually(func(g Gomega) { readRecording(g, out) }, time.Minute).Should(Succeed())
		g.Expect(cmd.Process.Signal(signal)).To(Succeed())
		g.Expect(exitCode(cmd.Wait())).To(Equal(code))
		s, _ := readRecording(g, out)
		g.Expect(s.Turns[0].Model[0].Say).To(Equal("hello"))
	}
}

func TestRecordTakesNoSideCallForTheTurn(t *testing.T) {
	const tools = `"tools":[{"type":"function","function":{"name":"shell"}}],`
	for settings, want := range map[string]bool{
		tools: true, "": false, tools + `"response_format":{"type":"json_object"},`: false, tools + `"tool_choice":"none",`: false,
	} {
		body := strings.NewReader(`{` + settings + `"model":"m","messages":[{"role":"user","content":"hi"}]}`)
		request := httptest.NewRequestWithContext(t.Context(), "POST", "/v1/chat/completions", body)
		NewWithT(t).Expect(readModelRequest(request).InLoop).To(Equal(want), settings)
	}
}
