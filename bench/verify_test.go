//go:build bench

package bench

import (
	"bufio"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/assay/assay/vectors/wire"
)

// BenchmarkVerify runs assay verify on a capture, and on one of a tenth the size.
// ASSAY_BENCH_BINARY names assay, and ASSAY_BENCH_MB is the size of a capture, by default 200.
func BenchmarkVerify(b *testing.B) {
	binary, megabytes := os.Getenv("ASSAY_BENCH_BINARY"), 200
	if binary == "" {
		b.Fatal("set ASSAY_BENCH_BINARY to the path of assay")
	}
	if size := os.Getenv("ASSAY_BENCH_MB"); size != "" {
		if megabytes, _ = strconv.Atoi(size); megabytes < 1 {
			b.Fatal("ASSAY_BENCH_MB must be a whole number from 1")
		}
	}
	for _, mix := range []struct {
		name  string
		round func(*linkCapture)
	}{{"mixed", (*linkCapture).busyRound}, {"small", (*linkCapture).shortJob}} {
		b.Run(mix.name, func(b *testing.B) {
			whole, tenth := writeLinkCapture(b, megabytes*1e6, mix.round), writeLinkCapture(b, megabytes*1e5, mix.round)
			var ours, oursOnTenth processCost
			for b.Loop() {
				whole.verify(b, binary, &ours)
				tenth.verify(b, binary, &oursOnTenth)
			}
			frames := float64(whole.frames * b.N)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(whole.frames), "frames")
			b.ReportMetric(ours.cpu.Seconds()/oursOnTenth.cpu.Seconds(), "cpu-ratio-10x")
			b.ReportMetric(frames/ours.wall.Seconds(), "frames/s")
			b.ReportMetric(frames/ours.cpu.Seconds(), "frames/cpu-s")
			b.ReportMetric(float64(ours.peakBytes)/1e6, "peak-MB")
			b.ReportMetric(float64(oursOnTenth.peakBytes)/1e6, "tenth-peak-MB")
		})
	}
}

type processCost struct {
	wall, cpu time.Duration
	peakBytes int64
}

// add runs a command, and returns what it printed.
func (c *processCost) add(b *testing.B, command ...string) string {
	forgetPeak()
	cmd, start := exec.CommandContext(b.Context(), command[0], command[1:]...), time.Now()
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		b.Fatalf("%s: %v\n%s", command, err, out)
	}
	c.wall += time.Since(start)
	c.cpu += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	peak := cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS != "darwin" {
		peak *= 1024
	}
	c.peakBytes = max(c.peakBytes, peak)
	return string(out)
}

// A linkCapture is a valid exchange in which no id repeats.
type linkCapture struct {
	path               string
	out                *bufio.Writer
	bytes, frames, ids int
	sent               map[wire.Side]int64
}

func writeLinkCapture(b *testing.B, size int, round func(*linkCapture)) *linkCapture {
	file, err := os.Create(filepath.Join(b.TempDir(), "link.jsonl"))
	if err != nil {
		b.Fatal(err)
	}
	defer file.Close()
	c := &linkCapture{path: file.Name(), out: bufio.NewWriter(file), sent: map[wire.Side]int64{}}
	c.send(wire.Control, "", wire.Hello{Revision: "2.3", Capabilities: []string{}, HeartbeatMS: 1000})
	c.send(wire.Agent, "", wire.Register{Revision: "2.3", AgentVersion: "1", Capabilities: []string{}, ActiveJobs: []string{}})
	c.send(wire.Control, "", wire.RegisterAck{SessionID: c.newID(), SettledJobs: []string{}})
	for c.bytes < size {
		round(c)
	}
	if err := c.out.Flush(); err != nil {
		b.Fatal(err)
	}
	// Otherwise the disk would still be busy during the first measurement.
	if err := file.Sync(); err != nil {
		b.Fatal(err)
	}
	return c
}

func (c *linkCapture) verify(b *testing.B, binary string, cost *processCost) {
	var result struct {
		Files [1]struct {
			Verdict string
			Frames  int
		}
	}
	printed := cost.add(b, binary, "verify", "--json", c.path)
	if err := json.Unmarshal([]byte(printed), &result); err != nil || result.Files[0].Verdict != "accepted" || result.Files[0].Frames != c.frames {
		b.Fatalf("want %d frames accepted, got %s", c.frames, printed)
	}
}

func (c *linkCapture) newID() string {
	c.ids++
	return fmt.Sprintf("%08x-5a4d-4e7b-9c21-%012x", uint32(c.ids)*2654435761, c.ids)
}

func (c *linkCapture) send(from wire.Side, workspace string, payload wire.Payload) {
	frame := wire.NewFrame("3f2b8c1e-5a4d-4e7b-9c21-0a1b2c3d4e5f", workspace, payload)
	c.sent[from]++
	frame.Seq = c.sent[from]
	line := fmt.Appendf(nil, "{\"at\":%d,\"from\":%q,\"frame\":%s}\n", 5*c.frames, from, wire.Marshal(frame))
	// Flush reports the error.
	_, _ = c.out.Write(line)
	c.bytes, c.frames = c.bytes+len(line), c.frames+1
}

func (c *linkCapture) shortJob() { c.job("Fix it.") }

func (c *linkCapture) job(request string, phases ...string) {
	id := c.newID()
	c.send(wire.Control, "shop", wire.JobAssign{JobID: id, Kind: "fix", Request: wire.JobRequest{Text: request}, LLM: wire.JobLLM{Alias: "vh-default"}})
	c.send(wire.Agent, "shop", wire.JobAccept{JobID: id})
	for i, phase := range phases {
		c.send(wire.Agent, "shop", wire.JobEvent{JobID: id, State: "running", Phase: phase, Iteration: i + 1, FilesRead: 3 * i})
	}
	c.send(wire.Agent, "shop", wire.JobResult{JobID: id, Outcome: "pr_opened", PRURL: "https://git.invalid/shop/pull/7", FilesChangedCount: 2})
	c.send(wire.Control, "shop", wire.JobResultAck{JobID: id})
}

// busyRound is a job with its events, a listing of 20 files, a webhook of 2 KiB, and a heartbeat each way.
func (c *linkCapture) busyRound() {
	c.job(strings.Repeat("The total in \"cart.go\" is off by 1 €.\n", 8), "context", "plan", "edit", "verify", "publish")

	request, list := c.newID(), wire.FileList{}
	for i := range 20 {
		list.Entries = append(list.Entries, wire.FileEntry{Name: fmt.Sprintf("handler_%d.go", i), Type: "file", Size: int64(900 + i)})
	}
	c.send(wire.Control, "shop", wire.ContentRequest{RequestID: request, Op: wire.OpFileList, Params: wire.ContentParams{Path: "src"}})
	c.send(wire.Agent, "shop", wire.ContentResponse{RequestID: request, Op: wire.OpFileList, Status: "ok", Body: wire.Marshal(list)})

	delivery := c.newID()
	body := []byte(strings.Repeat(delivery, 57))
	c.send(wire.Control, "shop", wire.WebhookForward{DeliveryID: delivery, Event: "push", SHA256: fmt.Sprintf("%x", sha256.Sum256(body)), Body: body})
	c.send(wire.Agent, "shop", wire.WebhookAck{DeliveryID: delivery, Status: "delivered"})

	c.send(wire.Control, "", wire.Heartbeat{})
	c.send(wire.Agent, "", wire.Heartbeat{})
}
