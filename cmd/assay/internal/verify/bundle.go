package verify

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/assay/assay/internal/settlement"
	"github.com/assay/assay/internal/settlement/jsvalue"
	"github.com/assay/assay/internal/text"
	"github.com/assay/assay/internal/userfile"
	"github.com/assay/assay/vectors"
)

const (
	bundleKind = "bundle"
	// maxBundleBytes leaves about 6 KiB for each of the most events that a bundle may have.
	maxBundleBytes = 128 << 20
)

// The files of a folder of evidence.
const (
	bundleFile          = "evidence.json"
	stateFile           = "api-state.json"
	observationFile     = "copilot-pre-stop-observation.json"
	acknowledgementFile = "copilot-stop-acknowledgement.json"
	settlementFile      = "copilot-denial-settlement.json"
)

// Settlement is the judgement of an evidence bundle.
type Settlement struct {
	settlement.Verdict
	// The cursor is apart from the verdict. CursorError says why there is none.
	Cursor      *settlement.Cursor `json:"cursor,omitempty"`
	CursorError string             `json:"cursorError,omitempty"`
}

// readUpToLimit returns one byte more than the limit if the input is too large.
func readUpToLimit(in io.Reader) ([]byte, error) {
	return io.ReadAll(io.LimitReader(in, maxBundleBytes+1))
}

func readJSON(in io.Reader) ([]byte, error) {
	data, err := readUpToLimit(in)
	if err != nil {
		return nil, err
	} else if len(data) > maxBundleBytes {
		return nil, fmt.Errorf("it is larger than the limit of %d MiB", maxBundleBytes>>20)
	}
	return data, nil
}

func judgeBundle(in io.Reader, _ *vectors.Pack, result *Result) error {
	data, err := readJSON(in)
	if err != nil {
		return err
	}
	evidence, err := settlement.Parse(data)
	if err == nil {
		result.settle(evidence)
	}
	return err
}

func (r *Result) settle(e settlement.Evidence) {
	r.Kind, r.Settlement = bundleKind, &Settlement{Verdict: settlement.Judge(e)}
	if !r.Settled() {
		r.Verdict = Rejected
	}
	if cursor, err := settlement.CursorOf(e.Events, e.Request); err != nil {
		r.CursorError = err.Error()
	} else {
		r.Cursor = &cursor
	}
}

func judgeFolder(ctx context.Context, result *Result) error {
	files := map[string]jsvalue.Value{}
	for _, name := range []string{bundleFile, stateFile, observationFile, acknowledgementFile, settlementFile} {
		file, err := openRegular(filepath.Join(result.File, name))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return inFile(name, err)
		}
		defer file.Close()
		in := userfile.NewReader(cancellable{ctx, file})
		if name == bundleFile {
			return inFile(name, judgeBundle(in, nil, result))
		}
		data, err := readJSON(in)
		if err == nil {
			files[name], err = jsvalue.Parse(data)
		}
		if err != nil {
			return inFile(name, err)
		}
	}
	if _, ok := files[stateFile]; !ok {
		return fmt.Errorf("this is a folder with neither %s nor %s; name the files in it", bundleFile, stateFile)
	}
	evidence := assemble(files)
	if err := settlement.CheckVersion(evidence, files[settlementFile]); err != nil {
		return err
	}
	result.settle(evidence)
	return nil
}

func openRegular(path string) (*os.File, error) {
	// Opening a pipe would block.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("not a regular file")
	}
	return os.Open(path)
}

// inFile does not wrap, so that a line of this file is not shown as a line of the folder.
func inFile(name string, err error) error {
	if err == nil {
		return nil
	}
	return errors.New(name + ": " + err.Error())
}

// assemble takes only the clock from the stored result, which is a claim and no evidence. A flow that
// failed stored no result, and then the acknowledgement has the only copy of that clock.
func assemble(files map[string]jsvalue.Value) settlement.Evidence {
	state := files[stateFile]
	e := settlement.Evidence{
		Run: state.Get("run"), Issue: state.Get("issue"), PreStop: files[observationFile], StopAcknowledgement: files[acknowledgementFile],
		StopDispatchMonotonicNs: files[acknowledgementFile].Get("dispatchMonotonicNs"),
	}
	if stored, ok := files[settlementFile]; ok {
		e.StopDispatchMonotonicNs = stored.Get("stopDispatchMonotonicNs")
	}
	e.Events, _ = state.Get("runEvents").Items()
	e.Request = settlement.RequestOf(e)
	return e
}

func (s *Settlement) words(place string, add func(format string, args ...any)) {
	if s.Settled() {
		add("accepted  %s: settled, %s", place, s.Result.Branch)
		for _, step := range s.Story {
			where := "observer"
			if step.Row != nil {
				where = fmt.Sprintf("seq %d", *step.Row.Seq)
			}
			add("%s%-9s %s", indent, where, step.Words)
		}
		return
	}
	byRule := map[string][]string{}
	for _, broken := range s.Broken {
		byRule[broken.Rule] = append(byRule[broken.Rule], broken.Message)
	}
	add("REJECTED  %s: not settled, %s broken", place, text.Count(len(byRule), "rule"))
	for _, rule := range settlement.Rules() {
		for i, message := range byRule[rule.ID] {
			if i == 0 {
				add("%s%s  %s", indent, rule.ID, rule.Requirement)
			}
			add("%s  %s", indent, message)
		}
	}
}
