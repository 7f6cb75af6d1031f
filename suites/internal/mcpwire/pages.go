package mcpwire

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"

	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/jsonrpc"
	"github.com/assay/assay/internal/text"
)

const (
	mostPages = 1000
	// A cursor is opaque, and a server may keep its place by itself, so it takes a page that keeps coming to show a loop.
	mostRepeats = 20
)

// A Tool is an entry of tools/list.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	InputSchema json.RawMessage `json:"inputSchema"`
}

// A Listing is all the pages of tools/list.
type Listing struct {
	Tools []Tool `json:"tools"`
	Bytes int    `json:"-"`
	// Endless says why the client gave up before a last page, if it did.
	Endless string `json:"-"`
	// Loops is set if that was because the pages came round again. Each is then listed once, and no tool is missing.
	Loops bool `json:"-"`
	// Malformed shows a result that is no page, if there was one. It ends the listing.
	Malformed string `json:"-"`
}

func (l *Listing) add(tools []Tool, size int) {
	l.Tools, l.Bytes = append(l.Tools, tools...), l.Bytes+size
}

// ListTools follows the pages, also by an empty cursor. That each is answered with a result is a control.
func (c *Conversation) ListTools(ctx context.Context) (all Listing) {
	var (
		params   json.RawMessage
		distinct Listing
	)
	seen := map[[sha256.Size]byte]int{}
	for range mostPages {
		var answer Message
		Given(func() { answer = c.Call(ctx, "tools/list", params) })
		if answer.Error != nil && string(params) == `{"cursor":""}` {
			return all // The server meant that there is no more.
		}
		Control(answer.Result != nil && answer.Error == nil).To(Hold("tools/list was answered with %s", answer))
		var page struct {
			Tools      json.RawMessage `json:"tools"`
			NextCursor *string         `json:"nextCursor"`
		}
		var tools []Tool
		if jsonrpc.Unmarshal(answer.Result, &page) != nil || jsonrpc.Unmarshal(page.Tools, &tools) != nil {
			all.Malformed = fmt.Sprintf(`tools/list was answered with no list of tools under "tools", or a malformed one: %s`, answer)
			return all
		}
		if all.add(tools, len(page.Tools)); page.NextCursor == nil {
			return all
		}
		params = fmt.Appendf(nil, `{"cursor":%s}`, Got(json.Marshal(*page.NextCursor)))
		digest := sha256.Sum256(fmt.Appendf(nil, "%s%s", page.Tools, params))
		switch seen[digest]++; seen[digest] {
		case 1:
			distinct.add(tools, len(page.Tools))
		case mostRepeats:
			distinct.Loops = true
			distinct.Endless = fmt.Sprintf("the page whose nextCursor is %q came %d times", text.Clip(*page.NextCursor, 80), mostRepeats)
			return distinct
		}
	}
	all.Endless = fmt.Sprintf("there was still a next page after %d", mostPages)
	return all
}
