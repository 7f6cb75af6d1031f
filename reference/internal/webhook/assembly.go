package webhook

import (
	"maps"
	"slices"
	"time"

	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/vectors/wire"
)

// chunks holds what has arrived, by index. Nothing is set aside on the word of totalBytes.
type chunks map[int][]byte

func (c chunks) size() (n int) {
	for _, chunk := range c {
		n += len(chunk)
	}
	return n
}

func (c chunks) join() (body []byte) {
	for _, index := range slices.Sorted(maps.Keys(c)) {
		body = append(body, c[index]...)
	}
	return body
}

// An assembly is a delivery that is not whole yet. The forwarder's lock guards it.
type assembly struct {
	first  delivery
	chunks chunks
	expiry *time.Timer
}

// follows reports whether a chunk is the next one, and agrees with the first.
func (a *assembly) follows(frame wire.WebhookForward) bool {
	want := *a.first.Chunk
	want.Index = len(a.chunks)
	return *frame.Chunk == want && frame.Event == a.first.Event && frame.SHA256 == a.first.SHA256
}

func (f *Forwarder) begin(d delivery) {
	// A later chunk opens nothing: extend turns it down.
	if d.Chunk.Index == 0 && len(f.open) >= f.limits.WebhookMaxOpenAssemblies && !f.faults.On(fault.UnlimitedAssemblies) {
		f.conn.answer(d, tooMany)
		return
	}
	if f.spare == nil || !f.faults.On(fault.OneAssembly) {
		f.spare = chunks{}
	}
	clear(f.spare)
	a := &assembly{first: d, chunks: f.spare}
	a.expiry = time.AfterFunc(time.Duration(f.limits.WebhookAssemblySeconds)*time.Second, func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		if f.open[d.DeliveryID] == a && !f.faults.On(fault.NoAssemblyTimeout) {
			f.abandon(a, expired)
		}
	})
	f.open[d.DeliveryID] = a
	f.extend(a, d.WebhookForward)
}

func (f *Forwarder) extend(a *assembly, frame wire.WebhookForward) {
	if frame.Chunk == nil || !a.follows(frame) && !f.faults.On(fault.AnyChunkOrder) {
		f.abandon(a, badChunk)
		return
	}
	a.chunks[frame.Chunk.Index] = frame.Body

	size, total, whole := a.chunks.size(), a.first.Chunk.TotalBytes, len(a.chunks) == a.first.Chunk.Count
	capacity := f.limits.WebhookMaxBytes
	if f.faults.On(fault.SmallAssemblies) {
		capacity /= 2
	}
	switch {
	case size > capacity, (size > total || whole && size < total) && !f.faults.On(fault.AnyTotal):
		f.abandon(a, badChunk)
	case whole:
		f.discard(a)
		d := a.first
		d.Body = a.chunks.join()
		f.dispatch(d)
	}
}

func (f *Forwarder) abandon(a *assembly, status string) {
	f.discard(a)
	f.conn.answer(a.first, status)
}

func (f *Forwarder) discard(a *assembly) {
	a.expiry.Stop()
	delete(f.open, a.first.DeliveryID)
}

func (f *Forwarder) discardAll() {
	for _, a := range f.open {
		f.discard(a)
	}
}
