package tools

import (
	"context"
	"fmt"
	"strings"

	"github.com/assay/assay/reference/internal/fault"
)

// EditFile replaces the one place at which a file holds a text, and keeps every other byte.
func (b *Box) EditFile(ctx context.Context, id, path, old, replacement string) (string, error) {
	if b.Faults.On(fault.RuleSkipsEdit) {
		return b.readAny(path)
	}
	edited := func() (string, error) {
		content, err := b.ReadFile(path)
		if count := strings.Count(content, old); err == nil && count != 1 {
			err = fmt.Errorf("the file holds the old text %d times, and not once", count)
		}
		if b.Faults.On(fault.EditAsUTF8) {
			content = strings.ToValidUTF8(content, "\ufffd")
		}
		if b.Faults.On(fault.EditUnifiesLineEnds) {
			content = strings.ReplaceAll(content, "\r\n", "\n")
		}
		return strings.Replace(content, old, replacement, 1), err
	}
	// Once before the question, to spare the user, and again after it, as the file may have changed.
	if _, err := edited(); err != nil {
		return "", err
	}
	return b.write(ctx, id, path, edited)
}
