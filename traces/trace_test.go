package traces

import (
	"bytes"
	"errors"
	"io/fs"
	"reflect"
	"strings"
	"testing"

	"github.com/assay/assay/vectors"
)

func FuzzReadTrace(f *testing.F) {
	builtin, err := fs.ReadFile(vectors.Builtin().FS(), "traces/agent-result-changed.json")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(string(builtin))
	for _, frames := range []string{``, `{"at":0,"event":"open"}`, "\n{\"at\":0,\n\"from\":\"agent\",\"text\":\"\"}\n", `{}`, `,`} {
		f.Add(`{"format":1,"name":"a","expect":{"ok":false,"rule":"frame.json","frame":1},"frames":[` + frames + `]}`)
	}
	f.Fuzz(func(t *testing.T, text string) {
		text = "\uFEFF" + text
		trace, err := ReadTrace(strings.NewReader(text))
		lines := strings.Split(text, "\n")
		if mistake, ok := errors.AsType[*FormatError](err); err != nil {
			if !ok || mistake.Line < 1 || mistake.Line > len(lines) {
				t.Fatalf("no line of the file is named: %v", err)
			}
			return
		}
		if !trace.Expect.OK && (trace.Expect.Frame < 1 || trace.Expect.Frame > len(trace.Entries)) {
			t.Errorf("frame %d of %d is expected", trace.Expect.Frame, len(trace.Entries))
		}
		var capture bytes.Buffer
		for _, e := range trace.Entries {
			capture.Reset()
			if err := NewCaptureWriter(&capture).Write(e); err != nil || !strings.Contains(lines[e.Line-1], "{") {
				t.Fatalf("%+v is no entry of that line: %v", e, err)
			}
		}
		if again, err := ReadTrace(strings.NewReader(text + "\r\n\t\n")); err != nil || !reflect.DeepEqual(again, trace) {
			t.Errorf("blank lines at the end change the trace: %v", err)
		}
	})
}
