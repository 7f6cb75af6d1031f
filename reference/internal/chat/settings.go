package chat

import (
	"errors"
	"math"
	"path/filepath"
	"time"

	"github.com/assay/assay/reference/internal/setting"
	"github.com/assay/assay/vectors"
)

type settings struct {
	root                       string
	poll, retention, cursorTTL time.Duration
	sweepInterval              time.Duration
	pageEvents, pageBytes      int
	conversationBytes          int
	storeBytes                 int64
}

func readSettings(env setting.Env, limits vectors.Limits) (settings, error) {
	const prefix = "LOCAL_AGENT_CHAT_"
	poll := int64(limits.StreamPollMs)
	s := settings{
		root:              env.Get(prefix + "DIR"),
		poll:              time.Duration(env.Number(prefix+"POLL_MS", 1, poll, poll)) * time.Millisecond,
		retention:         time.Duration(env.Number(prefix+"RETENTION_DAYS", 1, 3650, 30)) * 24 * time.Hour,
		cursorTTL:         time.Duration(env.Number(prefix+"CURSOR_TTL_MS", 100, 86_400_000, 600_000)) * time.Millisecond,
		sweepInterval:     time.Duration(env.Number(prefix+"SWEEP_MS", 100, 86_400_000, 3_600_000)) * time.Millisecond,
		pageEvents:        int(env.Number(prefix+"PAGE_EVENTS", 1, int64(limits.StreamPageEvents), 256)),
		pageBytes:         int(env.Number(prefix+"PAGE_BYTES", 16<<10, 128<<10, 64<<10)),
		conversationBytes: int(env.Number(prefix+"MAX_CONVERSATION_BYTES", 16<<10, 64<<20, 4<<20)),
		storeBytes:        env.Number(prefix+"MAX_BYTES", 1<<20, math.MaxInt64, 256<<20),
	}
	if s.root == "" {
		if env.Get("HOME") == "" {
			return s, errors.New("there is no home folder to keep chat in; set LOCAL_AGENT_CHAT_DIR")
		}
		s.root = filepath.Join(env.Get("HOME"), ".deepdebug", "chat")
	}
	return s, nil
}
