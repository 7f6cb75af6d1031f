// Package setting reads the agent's environment variables. A bad value never stops the agent: it counts as unset.
package setting

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/assay/assay/reference/internal/fault"
)

// Env is where settings come from, and where complaints about them go.
type Env struct {
	Get    func(name string) string
	Warn   func(message string) // may be nil
	Faults fault.Set
}

// Switch reports whether the variable is true, 1 or yes, in any case.
func (e Env) Switch(name string) bool {
	switch strings.ToLower(e.Get(name)) {
	case "true", "1", "yes":
		return true
	case "", "false", "0", "no":
	default:
		if !e.Faults.On(fault.SilentSwitch) {
			e.Warnf("%s is neither true nor false, so it is off", name)
		}
	}
	return false
}

// Number returns the variable if it is a whole number from least to most, and otherwise fallback.
func (e Env) Number(name string, least, most, fallback int64) int64 {
	text := e.Get(name)
	if text == "" {
		return fallback
	}
	n, err := strconv.ParseInt(text, 10, 64)
	if err == nil && (least <= n && n <= most || e.Faults.On(fault.UnclampedSettings)) {
		return n
	}
	e.Warnf("%s is not a whole number from %d to %d, so it counts as unset", name, least, most)
	return fallback
}

// Warnf formats a warning for Warn.
func (e Env) Warnf(format string, args ...any) {
	if e.Warn != nil {
		e.Warn(fmt.Sprintf(format, args...))
	}
}
