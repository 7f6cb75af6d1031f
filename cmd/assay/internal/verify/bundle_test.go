package verify

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/onsi/gomega"

	"github.com/assay/assay/internal/settlement"
	"github.com/assay/assay/internal/settlement/jsvalue"
)

func settled(t testing.TB) []byte {
	data, err := os.ReadFile("../../../../internal/settlement/testdata/accept/completed-before-stop.json")
	gomega.NewWithT(t).Expect(err).NotTo(gomega.HaveOccurred())
	return data
}

func verdictOn(t testing.TB, path string, in io.Reader) Result {
	result, err := Verifier{Stdin: in}.File(t.Context(), path)
	gomega.NewWithT(t).Expect(err).NotTo(gomega.HaveOccurred())
	return result
}

func TestABundleIsRecognisedWhateverComesFirst(t *testing.T) {
	long := strings.Repeat("x", 2*headBytes)
	for _, start := range []string{
		"\uFEFF{", strings.Repeat(" ", 2*headBytes) + "{", `{"note":"` + long + `",`, `{"kind":"x","frames":[],`, `{"text":"` + long + `",`,
	} {
		if result := verdictOn(t, "-", strings.NewReader(start+string(settled(t)[1:]))); result.Verdict != Accepted {
			t.Errorf("after %.20q: %s", start, result)
		}
	}
}

func TestABundleHasLimits(t *testing.T) {
	large := io.MultiReader(strings.NewReader(`{"events":[`), endless(' '))
	gomega.NewWithT(t).Expect(verdictOn(t, "-", large).String()).To(gomega.ContainSubstring("larger than the limit of 128 MiB"))
	deep := strings.NewReader(`{"events":` + strings.Repeat("[", 3000))
	gomega.NewWithT(t).Expect(verdictOn(t, "-", deep).String()).To(gomega.ContainSubstring("stdin:1: the JSON nests more than 2000 deep"))
}

func TestAFolderOfSeparateFiles(t *testing.T) {
	g, dir := gomega.NewWithT(t), t.TempDir()
	write := func(name string, v jsvalue.Value) {
		g.Expect(os.WriteFile(filepath.Join(dir, name), v.Canonical(), 0o600)).To(gomega.Succeed())
	}
	bundle, err := jsvalue.Parse(settled(t))
	g.Expect(err).NotTo(gomega.HaveOccurred())
	write(stateFile, jsvalue.Object(map[string]jsvalue.Value{"issue": bundle.Get("issue"), "run": bundle.Get("run"), "runEvents": bundle.Get("events")}))
	write(acknowledgementFile, bundle.Get("stopAcknowledgement"))
	g.Expect(verdictOn(t, dir, nil).Broken).To(gomega.ConsistOf(gomega.HaveField("Rule", "27-observation")))

	write(observationFile, bundle.Get("preStop"))
	g.Expect(verdictOn(t, dir, nil).Verdict).To(gomega.Equal(Accepted))
	write(settlementFile, bundle)
	g.Expect(verdictOn(t, dir, nil).Verdict).To(gomega.Equal(Accepted))
	write(settlementFile, jsvalue.Object(map[string]jsvalue.Value{"stopDispatchMonotonicNs": jsvalue.String("81234500900001")}))
	g.Expect(verdictOn(t, dir, nil).Broken).To(gomega.ConsistOf(gomega.HaveField("Rule", "10-acknowledgement")))

	write(bundleFile, bundle)
	g.Expect(verdictOn(t, dir, nil).Verdict).To(gomega.Equal(Accepted))
}

func TestVersion3IsSaidToBeUnsupported(t *testing.T) {
	g, dir := gomega.NewWithT(t), t.TempDir()
	unsupported := gomega.And(gomega.HaveField("Verdict", Unreadable), gomega.HaveField("Error.Message", gomega.ContainSubstring(`version "v3", which is not supported`)))
	bundle, err := jsvalue.Parse(settled(t))
	g.Expect(err).NotTo(gomega.HaveOccurred())
	unacknowledged := strings.Replace(string(settled(t)), `"stopAcknowledgement"`, `"other"`, 1)
	g.Expect(verdictOn(t, "-", strings.NewReader(unacknowledged)).Broken).To(gomega.ConsistOf(gomega.HaveField("Message", gomega.ContainSubstring("v3 has none, and is not supported"))))

	intent := strings.Replace(string(bundle.Get("stopAcknowledgement", "intentId").Canonical()), "native-cancellation:", "", 1)
	v3 := strings.ReplaceAll(unacknowledged, string(bundle.Get("preStop", "cancellationRequestId").Canonical()), intent)
	g.Expect(verdictOn(t, "-", strings.NewReader(v3))).To(unsupported)

	const stored = `{"schema":"paperclip.e2e.copilot-denial-settlement.v3","preStop":{}}`
	g.Expect(verdictOn(t, "-", strings.NewReader(stored))).To(unsupported)
	g.Expect(os.WriteFile(filepath.Join(dir, stateFile), []byte("{}"), 0o600)).To(gomega.Succeed())
	g.Expect(os.WriteFile(filepath.Join(dir, settlementFile), []byte(stored), 0o600)).To(gomega.Succeed())
	g.Expect(verdictOn(t, dir, nil)).To(unsupported)
}

// BenchmarkLargestBundle fills a bundle with notices, which are the rows that take the most checking.
func BenchmarkLargestBundle(b *testing.B) {
	g := gomega.NewWithT(b)
	e, err := settlement.Parse(settled(b))
	g.Expect(err).NotTo(gomega.HaveOccurred())
	failure := string(e.Events[3].Canonical())
	for n := 1000; len(e.Events) < settlement.MaxEvents; n++ {
		row, err := jsvalue.Parse([]byte(strings.NewReplacer(":26", fmt.Sprint(":", n), `"failed"`, `"pending"`).Replace(failure)))
		g.Expect(err).NotTo(gomega.HaveOccurred())
		e.Events = append(e.Events, row)
	}
	data, err := json.Marshal(e)
	g.Expect(err).NotTo(gomega.HaveOccurred())
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		if result := verdictOn(b, "-", bytes.NewReader(data)); result.Verdict != Accepted || result.Cursor == nil {
			b.Fatal(result, result.CursorError)
		}
	}
}
