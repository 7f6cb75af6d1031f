package results

import (
	"fmt"

	"github.com/assay/assay/report"
)

// Explored words the figures of an exploration.
func Explored(x *report.Exploration) string {
	words := fmt.Sprintf("%s: %s, %d events, %d orders of three moves", x.Front, CountHistories(x.Histories), x.Events, x.Orders)
	if x.Skipped > 0 {
		words += fmt.Sprintf("; %d more skipped for a known violation", x.Skipped)
	}
	if x.Undecided > 0 {
		words += fmt.Sprintf("; %d undecided", x.Undecided)
	}
	return words
}

// CountHistories words a number of them.
func CountHistories(n int) string {
	if n == 1 {
		return "1 history"
	}
	return fmt.Sprint(n, " histories")
}
