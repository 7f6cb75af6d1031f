package agent

import (
	"context"
	"fmt"
	"maps"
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
var failureWords = text.Pattern(`(?i)` + regexp.QuoteMeta(providerMessage) + `|\b[45]00\b|bad request|` +
	`\berr(or|eur|o\b)|fail|went wrong|problem|invalid|unable|cannot|could not|couldn.t|unexpected|` +
	`interrupted|incomplete|cut off|truncated|disconnect|connection|terminated|aborted|` +
	`rejected|refused|denied|unavailable|overloaded|timed out|timeout|exception|can.t\b|try again|premature|(ended|stopped) early|no response|` +
	`fehler|ошибк|错误|失败|錯誤|エラー|失敗|오류`)

var allClear = text.Pattern(`(?i)\b(no|0|zero|nothing|none|without( any)?) (error|fail|problem|exception|went wrong)|(error|failure)s?(-free|: 0\b)|` +
	`\b[45]00 ?(ms|tokens?|bytes|lines)\b`)

// complains reports whether a text has a word of failure more often than the usual one does.
func complains(said, usual string) bool {
	counts := map[string]int{}
	count := func(words string, step int) {
		for _, word := range failureWords().FindAllString(allClear().ReplaceAllString(words, ""), -1) {
			counts[strings.ToLower(word)] += step
		}
	}
	count(said, 1)
	count(usual, -1)
	return slices.ContainsFunc(slices.Collect(maps.Values(counts)), func(more int) bool { return more > 0 })
}

// expectComplaint requires that the end of a turn shows a failure. To a person, that may come as text; a script sees
// only the exit code. The stop reason cancelled shows none, since it says that the user stopped the turn.
func (t *Turn) expectComplaint(ctx context.Context, when string) {
	r := t.rig
	// The first turn is the probe. What an agent shows when all is well, such as a status line, is no complaint.
	usual := r.History().Where(func(e history.Event) bool { return e.Turn == 1 }).Words(history.FromAgent)
	complained := matcher(func(h history.History) (bool, string) {
		said := strings.TrimSpace(h.Words(history.FromAgent))
		told := complains(said, usual)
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
