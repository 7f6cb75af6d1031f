package link

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// Before adding to this list, find the whole requirement in the vendor's tests.
func TestOnlyWhatTheVendorShowsIsCreditedToIt(t *testing.T) {
	var credited []string
	for _, c := range New().Checks {
		if c.Basis == published {
			credited = append(credited, strings.TrimPrefix(c.ID, "link."))
		}
	}
	NewWithT(t).Expect(credited).To(ConsistOf(strings.Fields(`
		chat.off-by-default chat.answer chat.other-workspace chat.workspace-spared chat.in-order chat.page-events chat.page-bytes
		chat.page-setting-clamped chat.poll-wakes-on-event chat.poll-wakes-on-end chat.poll-holds chat.poll-longest
		chat.cursor-stable chat.cursor-bound store.modes store.uuid-names store.interrupted store.torn-tail
		dlp.never-on-disk dlp.warn-mode dlp.no-mode dlp.too-large`)))
}
