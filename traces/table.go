package traces

// tableSize is how many things of one kind the judge remembers.
const tableSize = 4096

// agentMemory is how many jobs, and how many deliveries, the contract makes an agent remember.
const agentMemory = 1024

// A record is something that later frames can name.
type record interface {
	// open reports whether a later frame may still lawfully depend on it.
	open() bool
}

// A table holds the newest records, by id. Its zero value is ready to use.
type table[R record] struct {
	byID map[string]R
	// ids is a ring whose oldest id is at next, once it is full.
	ids  []string
	next int
	// lossy is set once an open record has been dropped. From then on an unknown id proves nothing.
	lossy bool
}

func (t *table[R]) get(id string) R { return t.byID[id] }

func (t *table[R]) put(id string, r R) {
	if t.byID == nil {
		t.byID = map[string]R{}
	}
	switch _, known := t.byID[id]; {
	case known:
	case len(t.ids) < tableSize:
		t.ids = append(t.ids, id)
	default:
		oldest := t.ids[t.next]
		t.lossy = t.lossy || t.byID[oldest].open()
		delete(t.byID, oldest)
		t.ids[t.next] = id
		t.next = (t.next + 1) % tableSize
	}
	t.byID[id] = r
}
