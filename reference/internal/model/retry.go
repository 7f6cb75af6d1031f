package model

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/assay/assay/reference/internal/fault"
)

const (
	maxAttempts = 3
	backoff     = 250 * time.Millisecond
	// maxPause is the longest Retry-After that is waited for. A longer one fails the request.
	maxPause = 30 * time.Second
)

type statusError struct {
	status           int
	body, retryAfter string
}

func (e *statusError) Error() string {
	return fmt.Sprintf("the model answered with status %d: %s", e.status, e.body)
}

func (e *statusError) transient() bool {
	return e.status >= http.StatusInternalServerError || e.status == http.StatusTooManyRequests || e.status == http.StatusRequestTimeout
}

func (e *statusError) pause() time.Duration {
	if seconds, err := strconv.ParseUint(e.retryAfter, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if date, err := http.ParseTime(e.retryAfter); err == nil {
		return time.Until(date)
	}
	return 0
}

// Retry says whether to repeat a request whose attempt, counted from 1, has failed, and after what pause.
// A reply of which text was shown is not asked for again, since the user would see that text twice.
func (c Client) Retry(attempt int, partial Reply, err error) (pause time.Duration, again bool) {
	if c.Faults.On(fault.HotRetry) {
		return 0, true
	}
	if c.Faults.On(fault.EndlessRetry) {
		attempt = 1
	}
	pause = time.Duration(attempt) * backoff
	if status, ok := errors.AsType[*statusError](err); ok {
		if !status.transient() {
			return 0, false
		}
		if !c.Faults.On(fault.IgnoreRetryAfter) {
			pause = max(pause, status.pause())
		}
	}
	return pause, attempt < maxAttempts && partial.Text == "" && pause <= maxPause
}
