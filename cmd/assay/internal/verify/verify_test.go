package verify

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/assay/assay/traces"
	"github.com/assay/assay/vectors"
	"github.com/assay/assay/vectors/wire"
)

type endless byte

func (e endless) Read(p []byte) (int, error) {
	return copy(p, bytes.Repeat([]byte{byte(e)}, len(p))), nil
}

func TestEndlessInputGetsAnAnswer(t *testing.T) {
	for want, in := range map[string]io.Reader{
		"longer than the limit": io.MultiReader(strings.NewReader(`{"at":0,"text":"`), endless('a')),
		"larger than the limit": io.MultiReader(strings.NewReader(`{"frames":[`), endless(' ')),
		"it is binary":          endless(0),
		"does not start with":   endless('['),
	} {
		result, err := Verifier{vectors.Builtin(), in}.File(t.Context(), "-")
		if err != nil || result.Verdict != Unreadable || !strings.Contains(result.String(), want) {
			t.Errorf("got %v, %v; want %s", result, err, want)
		}
	}
}

func TestAPipeInAFolderOfEvidenceIsNotWaitedFor(t *testing.T) {
	dir := t.TempDir()
	if err := syscall.Mkfifo(filepath.Join(dir, bundleFile), 0o600); err != nil {
		t.Fatal(err)
	}
	if result, err := (Verifier{}).File(t.Context(), dir); err != nil || !strings.Contains(result.String(), "evidence.json: not a regular file") {
		t.Errorf("got %v, %v", result, err)
	}
}

func TestCancellingEndsABlockedRead(t *testing.T) {
	in, out := io.Pipe()
	defer out.Close()
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		_, _ = out.Write([]byte("{"))
		cancel()
	}()
	if _, err := (Verifier{vectors.Builtin(), in}).File(ctx, "-"); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

// busyLink is a capture of jobs and webhooks, each with an id of its own.
func busyLink(b *testing.B, rounds int) []byte {
	var out bytes.Buffer
	writer, sent := traces.NewCaptureWriter(&out), map[wire.Side]int64{}
	send := func(from wire.Side, workspace string, p wire.Payload) {
		frame := wire.NewFrame("3f2b8c1e-5a4d-4e7b-9c21-0a1b2c3d4e5f", workspace, p)
		sent[from]++
		frame.Seq = sent[from]
		if err := writer.Write(traces.Entry{From: from, Data: wire.Marshal(frame)}); err != nil {
			b.Fatal(err)
		}
	}
	id := func(n int) string { return fmt.Sprintf("00000000-0000-4000-8000-%012d", n) }
	send(wire.Control, "", wire.Hello{Revision: "2.3", Capabilities: []string{}, HeartbeatMS: 1000})
	send(wire.Agent, "", wire.Register{Revision: "2.3", AgentVersion: "1", Capabilities: []string{}, ActiveJobs: []string{}})
	send(wire.Control, "", wire.RegisterAck{SessionID: id(0), SettledJobs: []string{}})
	body := bytes.Repeat([]byte("x"), 1024)
	for n := range rounds {
		send(wire.Control, "ws", wire.JobAssign{JobID: id(n), Kind: "fix", Request: wire.JobRequest{Text: "Fix it."}, LLM: wire.JobLLM{Alias: "vh-a"}})
		send(wire.Agent, "ws", wire.JobAccept{JobID: id(n)})
		send(wire.Agent, "ws", wire.JobEvent{JobID: id(n), State: "running"})
		send(wire.Agent, "ws", wire.JobResult{JobID: id(n), Outcome: "no_change"})
		send(wire.Control, "ws", wire.JobResultAck{JobID: id(n)})
		send(wire.Control, "ws", wire.WebhookForward{DeliveryID: id(n), Event: "push", SHA256: fmt.Sprintf("%x", sha256.Sum256(body)), Body: body})
		send(wire.Agent, "ws", wire.WebhookAck{DeliveryID: id(n), Status: "delivered"})
	}
	return out.Bytes()
}

func BenchmarkCapture(b *testing.B) {
	capture, frames := busyLink(b, 5000), 0
	b.SetBytes(int64(len(capture)))
	for b.Loop() {
		result, err := Verifier{vectors.Builtin(), bytes.NewReader(capture)}.File(b.Context(), "-")
		if err != nil || result.Verdict != Accepted {
			b.Fatal(result, err)
		}
		frames += result.Frames
	}
	b.ReportMetric(float64(frames)/b.Elapsed().Seconds(), "frames/s")
}
