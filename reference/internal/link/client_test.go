package link

import (
	"testing"
	"time"
)

func TestBackoffDoublesUpToItsCeiling(t *testing.T) {
	for failures, ceiling := range map[int]time.Duration{1: 100, 2: 200, 3: 400, 4: 500, 1000: 500} {
		for range 100 {
			if wait := backoff(100, 500, failures); wait < ceiling/2 || wait > ceiling {
				t.Fatalf("after %d failures: %d, want between half and all of %d", failures, wait, ceiling)
			}
		}
	}
}
