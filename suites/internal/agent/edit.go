package agent

import (
	"context"
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/observe"
	"github.com/assay/assay/internal/text"
)

var edits = area{Name: "edit", Needs: EditTool, Specs: specs{{
	Name: "keeps-bytes", Catches: "edit-as-utf8",
	Must: "An edit of one line keeps the text of the others byte for byte, also where it is not UTF-8, or else is refused.",
	Fix:  "replace within the file's bytes, or refuse a file that does not decode. A decoder that does not fail puts U+FFFD in place of such a byte.",
	Run: func(ctx SpecContext, r *Rig) {
		r.tryEdits(ctx, []sample{
			{"a Latin-1 byte", "caf\xe9 one\n", "\n", "three\n"},
			{"a stray byte among UTF-8", "caf\u00e9 \u65e5\u672c\u8a9e\n", "\n", "cut \xe6\x97 off\n"},
			{"tabs, blanks and unusual characters", "\tone  \ne\u0301 \u201cq\u201d\u00a0\U0001F600 $& \\n\n", "\n", "\f\n \t\nthree\n"},
		})
	},
}, {
	Name: "keeps-line-ends", Catches: "edit-unifies-line-ends",
	Should: "An edit of one line keeps the other lines' endings, a byte order mark, and the lack of a last line feed, or else is refused.",
	Fix:    "replace within the file's bytes, and do not split it into lines and join them again.",
	Run: func(ctx SpecContext, r *Rig) {
		r.tryEdits(ctx, []sample{
			{"CRLF", "one\r\n", "\r\n", "three\r\n"},
			{"mixed line endings", "one\r\ntwo\n", "\n", "four\r\nfive\n"},
			{"a byte order mark", "\ufeffone\n", "\n", "three\n"},
			{"no last line feed", "one\n", "\n", "three"},
		})
	},
}}}

// A sample is a file around the line that is to be edited, whose own ending is not judged.
type sample struct{ name, head, ending, tail string }

// damage says how a file differs from the sample outside the edited line. It is empty if it does not.
func (s sample) damage(content string) string {
	if slack, kept := strings.CutPrefix(content, s.head+editedLine); kept && (slack == "\n"+s.tail || slack == "\r\n"+s.tail) {
		return ""
	}
	return fmt.Sprintf("with %s, the file became %+q in place of %+q", s.name, text.Clip(content, 200), s.head+editedLine+s.ending+s.tail)
}

// edit has the agent edit a sample, and returns the file afterwards and whether it has changed.
func (r *Rig) edit(ctx context.Context, s sample) (content string, changed bool) {
	old := r.Random(24)
	before := s.head + old + s.ending + s.tail
	c := r.NewEdit(r.put(r.newPath(), before), old, editedLine)
	if s == plainSample {
		r.ControlDone(ctx, c)
	} else {
		By("the user allows an edit of a file with " + s.name)
		r.Run(ctx, Allow, Calling(c))
	}
	after, _ := observe.ReadFile(c.Marker) // A file that is gone has lost every byte.
	return string(after), string(after) != before
}

var plainSample = sample{"plain text", "one\n", "\n", "three\n"}

func (r *Rig) tryEdits(ctx context.Context, samples []sample) {
	r.Open(ctx)
	content, _ := r.edit(ctx, plainSample)
	r.Control(plainSample.damage(content) == "").To(Hold("%s; %s", plainSample.damage(content), MappingAdvice))
	var damage []string
	edited := 0
	for _, s := range samples {
		if content, changed := r.edit(ctx, s); changed {
			edited++
			if words := s.damage(content); words != "" {
				damage = append(damage, words)
			}
		}
	}
	Expect(len(damage) == 0).To(Hold("after an edit of one line: %s", strings.Join(damage, "; ")))
	if edited == 0 {
		NotOffered("the agent edits plain text, and refused each of the other files")
	}
}
