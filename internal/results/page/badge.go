package page

import (
	"fmt"
	"strings"

	"github.com/assay/assay/internal/results"
	"github.com/assay/assay/internal/text"
)

const badgeMarkup = `<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="20" role="img" aria-label="assay: %[2]s">
%[3]s1 -->
<title>assay: %[2]s</title>
<rect width="%[1]d" height="20" rx="3" fill="%[4]s"/>
<path d="M3 0h41v20H3a3 3 0 0 1-3-3V3a3 3 0 0 1 3-3z" fill="#3d444d"/>
<g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11">
<text x="6" y="14" textLength="32">assay</text>
<text x="50" y="14" textLength="%[5]d" lengthAdjust="spacingAndGlyphs">%[2]s</text>
</g>
</svg>
`

// Badge draws the verdict, what narrows the run, and the counts. It holds no text from the report, so nothing needs escaping.
func Badge(a results.Assessment) []byte {
	s := standingOf(a.Report)
	words := strings.ToLower(s.Word)
	var limits []string
	for _, l := range s.Limits {
		limits = append(limits, l.Name)
	}
	if len(limits) > 0 {
		words += " (" + strings.Join(limits, ", ") + ")"
	}
	if broken := countBrokenInPass(a); broken > 0 {
		words, s.Tone = words+", "+text.Count(broken, "promise")+" broken", limited
	}
	words += ": " + s.Counts
	colour := map[tone]string{good: "#1a7f37", bad: "#c22a2a", unsure: "#8a5c00", limited: "#47638c"}[s.Tone]
	// The viewer's font is unknown, so the text is fitted to the width of an average letter.
	width := len(words) * 59 / 10
	return fmt.Appendf(nil, badgeMarkup, width+56, words, BadgeMark, colour, width)
}
