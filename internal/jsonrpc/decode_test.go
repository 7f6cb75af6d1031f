package jsonrpc

import (
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestNamesMatchInTheirOwnCaseOnly(t *testing.T) {
	type tool struct {
		Name string `json:"name"`
	}
	for text, want := range map[string]string{`{"name":"a"}`: "a", `{"Name":"a"}`: "", `{"name":"a","NAME":"b"}`: "a"} {
		if got := Decode[tool]([]byte(text)).Name; got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
	if UnmarshalRead(strings.NewReader(`{"Name":"a"}`), new(tool), NoUnknownMembers) == nil {
		t.Error("a name in another case counted as a known member")
	}
}

// The decoders of encoding/json take "Name" for "name", and so pass a target that no real peer understands.
func TestNoProtocolIsReadWithoutCase(t *testing.T) {
	readsNoProtocol := []string{
		"reference/", "bench/", "interop/",
		// Files and pipes that assay writes itself, or that users do.
		"cmd/assay/init", "runner/internal/outdir/", "runner/internal/worker/", "internal/results/", "internal/scenario/", "internal/target/", "internal/userfile/",
		"internal/check/survey.go", "runner/explore.go",
		// What bubblewrap says of its child.
		"runner/internal/sandbox/usermap.go",
		// The arguments of an agent's tools, whose names are each agent's own.
		"cmd/assay/internal/record/toolcall.go",
		// It decodes into no struct.
		"cmd/assay/internal/redact/json.go",
	}
	decodes := regexp.MustCompile(`\bjson\.Unmarshal\(|(?s:\bjson\.NewDecoder\(.*\.Decode\()`)
	module := os.DirFS("../..")
	err := fs.WalkDir(module, ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && path != "." && (entry.Name()[0] == '.' || entry.Name() == "node_modules"):
			return fs.SkipDir
		case !strings.HasSuffix(path, ".go"), strings.HasSuffix(path, "_test.go"),
			slices.ContainsFunc(readsNoProtocol, func(prefix string) bool { return strings.HasPrefix(path, prefix) }):
			return nil
		}
		data, err := fs.ReadFile(module, path)
		if code := string(data); strings.Contains(code, `"encoding/json"`) && decodes.MatchString(code) || strings.Contains(code, "MatchCaseInsensitiveNames(true)") {
			t.Errorf("%s matches names without case; use jsonrpc.Unmarshal, and give each field a tag", path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
