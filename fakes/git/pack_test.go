package git_test

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/assay/assay/fakes/git"
)

// similarFiles are alike enough for git to send one as a delta of the other.
func similarFiles() []git.Entry {
	var text strings.Builder
	for i := range 500 {
		fmt.Fprintln(&text, "line", i*i)
	}
	return []git.Entry{git.File("a", text.String()), git.File("b", text.String()+"more\n")}
}

func inEachProtocol(t *testing.T, test func(t *testing.T, c client, clone []string)) {
	for _, version := range []string{"0", "2"} {
		t.Run("v"+version, func(t *testing.T) {
			test(t, newClient(t), []string{"-c", "protocol.version=" + version, "clone", "--progress"})
		})
	}
}

func TestPadPack(t *testing.T) {
	inEachProtocol(t, func(t *testing.T, c client, clone []string) {
		g, repo := NewWithT(t), serveTree(t, similarFiles(), git.PadPack(1<<20))
		g.Expect(c.git(append(clone, repo.URL())...)).To(ContainSubstring("(delta 1)"))
		g.Expect(strings.Count(c.git("-C", "app", "fsck"), "dangling blob")).To(Equal(16))
		g.Expect(repo.last(t).SentBytes).To(BeNumerically("~", 1<<20, 8<<10))
	})
}

func TestBrokenPacks(t *testing.T) {
	for message, behavior := range map[string]git.Behavior{"early EOF": git.CutPack(), "inflate": git.CorruptPack()} {
		inEachProtocol(t, func(t *testing.T, c client, clone []string) {
			g, repo := NewWithT(t), serve(t, behavior)
			out := c.fails(append(clone, repo.URL())...)
			g.Expect(out).To(ContainSubstring(message))
			g.Expect(repo.last(t).SentPack).To(BeTrue())
		})
	}
}

func TestHoldPack(t *testing.T) {
	inEachProtocol(t, func(t *testing.T, c client, clone []string) {
		g, hold := NewWithT(t), git.NewHold()
		repo := serve(t, git.PadPack(1<<20), git.HoldPack(hold))
		done := make(chan error, 1)
		go func() { _, err := c.try(append(clone, repo.URL())...); done <- err }()
		<-hold.Reached()
		g.Expect(repo.Requests()).To(ContainElement(And(
			HaveField("Status", 0), HaveField("SentPack", true), HaveField("SentBytes", BeNumerically("~", 1<<19, 4<<10)))))
		hold.Release()
		g.Expect(<-done).To(Succeed())
	})
}

func TestPaddedPackInOlderFramings(t *testing.T) {
	for _, capability := range []string{"ofs-delta", "side-band"} {
		t.Run(capability, func(t *testing.T) {
			g, c, repo := NewWithT(t), newClient(t), serveTree(t, similarFiles(), git.PadPack(1))
			_, answer := fetch(t, repo.URL()+"/git-upload-pack", nil, want(repo.commit, capability))
			pack := bytes.TrimPrefix(answer, []byte("0008NAK\n"))
			if capability == "side-band" {
				pack = dataBand(g, pack, 1000)
			}
			g.Expect(len(pack)).To(BeNumerically(">", 64<<10))
			g.Expect(os.WriteFile(filepath.Join(c.dir, "got.pack"), pack, 0o600)).To(Succeed())
			c.git("index-pack", "got.pack")
		})
	}
}

func dataBand(g Gomega, lines []byte, limit int) (data []byte) {
	for string(lines) != "0000" {
		length, err := strconv.ParseUint(string(lines[:4]), 16, 16)
		g.Expect(length, err).To(BeNumerically("<=", limit))
		if lines[4] == 1 {
			data = append(data, lines[5:length]...)
		}
		lines = lines[length:]
	}
	return data
}

func TestCutPackIsNotAHangUp(t *testing.T) {
	g, repo := NewWithT(t), serve(t, git.CutPack())
	resp, err := send(t, repo.URL()+"/git-upload-pack", nil, want(repo.commit, "ofs-delta"))
	g.Expect(err).NotTo(HaveOccurred())
	defer resp.Body.Close()
	answer, err := io.ReadAll(resp.Body)
	g.Expect(err).To(MatchError(io.ErrUnexpectedEOF))
	g.Expect(string(answer)).To(HavePrefix("0008NAK\nPACK"))
	g.Expect(repo.last(t).HungUp).To(BeFalse())
}

func TestClientLeavesMidPack(t *testing.T) {
	for name, behaviors := range map[string][]git.Behavior{
		"held":    {git.HoldPack(git.NewHold()), git.PadPack(1 << 20)},
		"stalled": {git.Slow(256<<10, 0), git.EndlessPack()},
		"slow":    {git.Slow(256<<10, 1000), git.EndlessPack()},
		"fast":    {git.EndlessPack()},
	} {
		t.Run(name, func(t *testing.T) {
			g, repo := NewWithT(t), serve(t, behaviors...)
			resp, err := send(t, repo.URL()+"/git-upload-pack", nil, want(repo.commit, "side-band-64k"))
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(io.CopyN(io.Discard, resp.Body, 256<<10)).Error().NotTo(HaveOccurred())
			resp.Body.Close()
			g.Expect(repo.last(t)).To(And(HaveField("Status", 200), HaveField("SentPack", true), HaveField("HungUp", true)))
		})
	}
}
