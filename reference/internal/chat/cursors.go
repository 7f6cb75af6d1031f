package chat

import (
	"container/list"
	"crypto/rand"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"strings"
	"time"

	"github.com/assay/assay/reference/internal/fault"
)

// maxCursors bounds the registry. Beyond it, the cursor that was handed out longest ago ends early.
const maxCursors = 8192

// A position is the next event that a workspace reads of a conversation.
type position struct {
	workspace, id string
	next          int
}

type cursor struct {
	position
	token   string
	expires time.Time
}

// cursors is the registry of cursors. It is not safe for concurrent use.
type cursors struct {
	ttl        time.Duration
	faults     fault.Set
	byAge      list.List // of cursor
	byToken    map[string]*list.Element
	byPosition map[position]*list.Element
}

func newCursors(ttl time.Duration, faults fault.Set) *cursors {
	return &cursors{ttl: ttl, faults: faults, byToken: map[string]*list.Element{}, byPosition: map[position]*list.Element{}}
}

// handOut returns the cursor of a position, and starts its life again.
func (c *cursors) handOut(at position, now time.Time) string {
	for c.byAge.Len() > 0 && c.expired(c.byAge.Front(), now) {
		c.drop(c.byAge.Front())
	}
	token := c.newToken(at)
	if known := c.byPosition[at]; known != nil && !c.faults.On(fault.FreshCursors) {
		token = c.drop(known).token
	}
	if c.byAge.Len() == maxCursors {
		c.drop(c.byAge.Front())
	}
	element := c.byAge.PushBack(cursor{at, token, now.Add(c.ttl)})
	c.byToken[token], c.byPosition[at] = element, element
	return token
}

func (c *cursors) newToken(at position) string {
	var token [32]byte
	rand.Read(token[:])
	if c.faults.On(fault.ReadableCursors) {
		token = spell(at)
	}
	return base64.RawURLEncoding.EncodeToString(token[:])
}

// spell gives the job's id and then the position.
func spell(at position) (token [32]byte) {
	id, _ := hex.DecodeString(strings.ReplaceAll(at.id, "-", ""))
	copy(token[:], id)
	binary.BigEndian.PutUint64(token[24:], uint64(at.next))
	return token
}

func (c *cursors) resolve(token, workspace string, now time.Time) (position, bool) {
	element := c.byToken[token]
	if element == nil || c.expired(element, now) {
		return position{}, false
	}
	at := element.Value.(cursor).position
	if at.workspace != workspace && !c.faults.On(fault.UnboundCursors) {
		return position{}, false
	}
	if c.faults.On(fault.SingleUseCursors) {
		c.drop(element)
	}
	return at, true
}

func (c *cursors) expired(element *list.Element, now time.Time) bool {
	return now.After(element.Value.(cursor).expires) && !c.faults.On(fault.EternalCursors)
}

func (c *cursors) drop(element *list.Element) cursor {
	dropped := c.byAge.Remove(element).(cursor)
	delete(c.byToken, dropped.token)
	delete(c.byPosition, dropped.position)
	return dropped
}
