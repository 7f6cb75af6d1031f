// Package llmkey holds the model key, in memory only.
package llmkey

import (
	"sync/atomic"

	"github.com/assay/assay/vectors/wire"
)

// A Holder has one key or none. The zero value has none. It is safe for concurrent use.
type Holder struct{ key atomic.Pointer[wire.LLMKey] }

// Set replaces the key.
func (h *Holder) Set(key wire.LLMKey) { h.key.Store(&key) }

// Clear forgets the key.
func (h *Holder) Clear() { h.key.Store(nil) }

// Get returns the key, or the zero key. Call it for each use, so that a rotation takes effect at once.
func (h *Holder) Get() wire.LLMKey {
	if key := h.key.Load(); key != nil {
		return *key
	}
	return wire.LLMKey{}
}
