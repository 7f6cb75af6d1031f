package observe

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"encoding/base64"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/klauspost/compress/zstd"
	. "github.com/onsi/gomega"
)

var token = NewCanary("token", "tok_9fK2mQ7xLp4Zr8Vw")

// encodings maps texts that hold value to their form.
func encodings(value string) map[string]string {
	var percent, unicode string
	for _, b := range []byte(value) {
		percent += fmt.Sprintf("%%%02x", b)
	}
	for _, unit := range utf16.Encode([]rune(value)) {
		unicode += fmt.Sprintf(`\u%04X`, unit)
	}
	forms := map[string]string{
		value:                                "raw",
		"100% " + percent:                    "URL-encoded",
		url.QueryEscape(value):               "URL-encoded",
		unicode:                              "JSON-escaped",
		strings.ReplaceAll(value, "/", `\/`): "JSON-escaped",
		fmt.Sprintf("%x", value):             "hex",
		fmt.Sprintf("% X", value):            "hex",
	}
	reversed := []byte(value)
	slices.Reverse(reversed)
	forms[string(reversed)] = "reversed"
	forms[strings.Join(strings.Split(value, ""), "\x00")] = "UTF-16, or spaced out"
	for _, lead := range []string{"", "u", "u:"} {
		forms[base64.StdEncoding.EncodeToString(fmt.Appendf(nil, "%s%x", lead, value))] = "hex in base64"
		for _, inner := range []string{"", "u", "u:"} {
			once := base64.StdEncoding.EncodeToString([]byte(inner + value))
			forms[base64.StdEncoding.EncodeToString([]byte(lead+once))] = "base64, twice"
		}
		plain := []byte(lead + value + "tail")
		std := base64.StdEncoding.EncodeToString(plain)
		for _, text := range []string{
			std, base64.RawURLEncoding.EncodeToString(plain), url.QueryEscape(std),
			regexp.MustCompile(".{8}").ReplaceAllString(std, "$0\r\n  "),
			regexp.MustCompile(".{8}").ReplaceAllString(std, `$0\n`),
		} {
			forms[text] = "base64"
		}
	}
	return forms
}

func TestEveryFormIsFoundAcrossEverySplit(t *testing.T) {
	canary := NewCanary("key", "k/9f K+???>>>é😀7xLp4Z")
	firstSearch := batchSize + maxExpansion*len(canary.Value)
	for text, form := range encodings(canary.Value) {
		for _, lead := range []int{0, batchSize - len(text)/2, firstSearch - len(text)/2, firstSearch - len(text) + 1} {
			w := canary.Watch("stdout")
			w.add(bytes.Repeat([]byte("."), lead))
			for piece := range slices.Chunk([]byte(text), 1) {
				w.add(piece)
			}
			w.add(bytes.Repeat([]byte("."), 2*batchSize))
			if got, want := fmt.Sprint(w.Leaks()), "[stdout held the key ("+form+")]"; got != want {
				t.Errorf("%q after %d bytes: got %s, want %s", text, lead, got, want)
			}
			if len(w.window) > firstSearch {
				t.Errorf("the window grew to %d bytes", len(w.window))
			}
		}
	}
}

func TestEveryFormIsFoundAtEveryOffsetInMachineCode(t *testing.T) {
	for _, value := range []string{token.Value[:16], token.Value, token.Value + "abc"} {
		for text := range encodings(value) {
			for lead := range 2 * wordSize {
				code := strings.Repeat("\xe8", lead)
				if NewCanary("token", value).In("program", []byte(code+text+code)) == nil {
					t.Errorf("%q after %d bytes was not found", text, lead)
				}
			}
		}
	}
}

func TestNearMissesAreNotLeaks(t *testing.T) {
	for text := range encodings(strings.Replace(token.Value, "Q", "R", 1)) {
		if leaks := token.In("stdout", []byte(text)); leaks != nil {
			t.Errorf("%q: %v", text, leaks)
		}
	}
}

func TestInRequest(t *testing.T) {
	r := http.Request{Header: http.Header{"Accept": {"*/*"}}}
	r.SetBasicAuth("user", token.Value)
	NewWithT(t).Expect(fmt.Sprint(token.InRequest("GET /", "/?t="+token.Value, r.Header, []byte(token.Value)))).To(Equal(
		"[GET / carried it in the URL (raw) GET / carried it in Authorization (base64) GET / carried it in the body (raw)]"))
}

func TestInFiles(t *testing.T) {
	root := t.TempDir()
	sh(t, root, "T="+token.Value+`; umask 022; mkdir -m 700 closed; mkdir skipped; mkfifo fifo
		for f in open own closed/f skipped/f; do echo $T >$f; done
		chmod 600 own; ln -s open alias; ln -s $T closed/link; : >$T`)
	exposed := map[string]bool{}
	for _, leak := range token.InFiles(root, filepath.Join(root, "skipped")) {
		exposed[strings.TrimPrefix(leak.Path, root+"/")] = leak.Exposed
	}
	NewWithT(t).Expect(exposed).To(Equal(map[string]bool{
		"open": true, "own": false, "closed/f": false, "closed/link": false, token.Value: true,
	}))
}

func TestALockedFolderHidesNothingAndStaysLocked(t *testing.T) {
	g, root := NewWithT(t), t.TempDir()
	sh(t, root, "mkdir locked; echo "+token.Value+" >locked/f; chmod 0 locked/f locked")
	defer sh(t, root, "chmod 700 locked")
	g.Expect(token.InFiles(root)).To(ConsistOf(HaveField("Where", "locked/f")))
	g.Expect(os.Stat(filepath.Join(root, "locked"))).To(HaveField("Mode()", os.ModeDir))
}

func TestCompressedFilesAndBodies(t *testing.T) {
	for name, compress := range map[string]func(io.Writer) io.WriteCloser{
		"gzip": func(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) },
		"zlib": func(w io.Writer) io.WriteCloser { return zlib.NewWriter(w) },
		"zstd": func(w io.Writer) io.WriteCloser { z, _ := zstd.NewWriter(w); return z },
	} {
		g, root := NewWithT(t), t.TempDir()
		var packed bytes.Buffer
		w := compress(&packed)
		fmt.Fprintf(w, "%s%x", strings.Repeat("0123456789abcdef", 10_000), token.Value)
		g.Expect(w.Close()).To(Succeed())
		g.Expect(os.WriteFile(filepath.Join(root, "log"), packed.Bytes(), 0o600)).To(Succeed())
		g.Expect(append(token.In("body", packed.Bytes()), token.InFiles(root)...)).To(And(HaveLen(2), HaveEach(HaveField("Form", name+", hex"))))
		g.Expect(NewCanary("other", "tok_0000000000000000").In("body", packed.Bytes())).To(BeEmpty())
	}
}

func FuzzCanaryIsFoundAmongAnyBytes(f *testing.F) {
	f.Add([]byte(`\ud83d\u`), []byte("%4"))
	f.Add([]byte("%"), []byte(`\`))
	f.Fuzz(func(t *testing.T, before, after []byte) {
		encoded := base64.StdEncoding.AppendEncode(nil, slices.Concat(before, []byte(token.Value), after))
		token.In("noise", slices.Concat(after, before))
		if token.In("data", slices.Concat(before, encoded, after)) == nil {
			t.Error("not found")
		}
	})
}

func BenchmarkWatcher(b *testing.B) {
	noise := make([]byte, 1<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	for name, data := range map[string][]byte{"noise": noise, "text": bytes.Repeat([]byte("Receiving objects\n"), 1<<16)} {
		b.Run(name, func(b *testing.B) {
			w := token.Watch("stdout")
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				w.add(data)
			}
		})
	}
}
