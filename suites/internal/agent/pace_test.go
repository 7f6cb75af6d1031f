package agent

import (
	"testing"
	"time"
)

func TestOnlyGrowingPausesSlowDown(t *testing.T) {
	for name, c := range map[string]struct {
		tenths []time.Duration
		want   bool
	}{
		"steady":                      {[]time.Duration{10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10}, false},
		"at once, and then steady":    {[]time.Duration{0, 11, 11, 11, 11, 11, 11, 11, 11, 11, 11}, false},
		"a back-off that starts anew": {[]time.Duration{5, 10, 20, 0, 5, 10, 20, 0, 5, 10, 20}, false},
		"linear":                      {[]time.Duration{3, 6, 9, 12, 15, 18, 21, 24, 27, 30, 33}, true},
		"doubling up to a limit":      {[]time.Duration{1, 2, 4, 8, 16, 30, 30, 30, 30, 30, 30}, true},
	} {
		for i := range c.tenths {
			c.tenths[i] *= time.Second / 10
		}
		if got := slowsDown(c.tenths); got != c.want {
			t.Errorf("%s: got %t, want %t", name, got, c.want)
		}
	}
}
