package settlement

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/assay/assay/internal/jsvalue"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func file(name string) []byte { return must(os.ReadFile("testdata/" + name)) }

func sameJSON[T any](t *testing.T, got T, want jsvalue.Value) {
	t.Helper()
	if got := must(jsvalue.Parse(must(json.Marshal(got)))); !got.Equal(want) {
		t.Errorf("got  %s\nwant %s", got.Canonical(), want.Canonical())
	}
}

func TestCorpus(t *testing.T) {
	results := must(jsvalue.Parse(file("results.json")))
	lines := strings.Split(strings.TrimSpace(string(file("expected.tsv"))), "\n")[1:]
	if len(lines) != 68 {
		t.Fatalf("the corpus has %d bundles", len(lines))
	}
	for _, line := range lines {
		columns := strings.Split(line, "\t")
		name, want, branch := columns[0], columns[1], columns[2]
		t.Run(name, func(t *testing.T) {
			e := must(Parse(file(want + "/" + name + ".json")))
			verdict := Judge(e)
			if verdict.Settled() != (want == "accept") || verdict.Settled() == (len(verdict.Broken) > 0) {
				t.Fatalf("want %s, got %+v", want, verdict)
			} else if !verdict.Settled() {
				return
			}
			if verdict.Result.Branch != branch {
				t.Errorf("the branch is %s", verdict.Result.Branch)
			}
			sameJSON(t, verdict.Result, results.Get(name, "result"))
			sameJSON(t, must(CursorOf(e.Events, e.Request)), results.Get(name, "cursor"))
			sameJSON(t, RequestOf(e), e.Request)
			sameJSON(t, must(Acknowledge(e, read(e).responseObserved().text())), e.StopAcknowledgement)
		})
	}
}
