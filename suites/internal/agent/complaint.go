package agent

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	. "github.com/onsi/gomega"

	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/text"
)

// providerMessage is the text of the fake model's errors.
const providerMessage = "The model is not taking this request."

// failureWords are what tells a person of a failure: the provider's own message or status, or a word for it.
var failureWords = regexp.MustCompile(`(?i)` + regexp.QuoteMeta(providerMessage) + `|\b[45]00\b|bad request|` +
	`\berr(or|eur|o\b)|fail|went wrong|problem|invalid|unable|cannot|could not|couldn.t|unexpected|` +
	`interrupted|incomplete|cut off|truncated|disconnect|connection|terminated|aborted|` +
	`fehler|ошибк|错误|失败|錯誤|エラー|失敗|오류`)

var allClear = regexp.MustCompile(`(?i)\b(no|0|without( any)?) (error|failure|problem)`)

func countFailureWords(said string) int {
	return len(failureWords.FindAllString(allClear.ReplaceAllString(said, ""), -1))
}

// expectComplaint requires that the end of a turn shows a failure. To a person, that may come as text; a script sees
// only the exit code. The stop reason cancelled shows none, since it says that the user stopped the turn.
func (t *Turn) expectComplaint(ctx context.Context, when string) {
	r := t.rig
	// The first turn is the probe. What an agent shows when all is well, such as a status line, is no complaint.
	usual := countFailureWords(r.History().Where(func(e history.Event) bool { return e.Turn == 1 }).Words(history.FromAgent))
	complained := matcher(func(h history.History) (bool, string) {
		said := strings.TrimSpace(h.Words(history.FromAgent))
		told := countFailureWords(said) > usual
		failed := slices.ContainsFunc(h.Of(history.Ended), func(e history.Event) bool {
			return e.Ending.Error != "" || slices.Contains([]string{"refusal", "max_tokens", "max_turn_requests"}, e.Ending.Reason)
		})
		switch {
		case !r.offers(Outcomes):
			return told, "the screen showed no error"
		case !r.offers(Sessions):
			return failed, fmt.Sprint("the agent ", r.Process)
		}
		return failed || told, fmt.Sprintf("%s and the text %q", howItEnded(h), text.Clip(said, 300))
	})
	Expect(t.HistoryWith(ctx, complained)).To(Prefixed(when, complained))
}
