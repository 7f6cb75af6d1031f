package results

import (
	"fmt"

	"github.com/assay/assay/report"
)

// Explored words the figures of an exploration.
func Explored(x *report.Exploration) string {
	words := fmt.Sprintf("%s: %d histories, %d events, %d orders of three moves", x.Front, x.Histories, x.Events, x.Orders)
	if x.Skipped > 0 {
		words += fmt.Sprintf("; %d more skipped for a known violation", x.Skipped)
	}
	if x.Undecided > 0 {
		words += fmt.Sprintf("; %d undecided", x.Undecided)
	}
	return words
}
