package acpagent

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/coder/acp-go-sdk"

	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/permit"
)

// maxLineBytes is under the SDK's own limit.
const maxLineBytes = 8 << 20

var served = []string{
	acp.AgentMethodInitialize, acp.AgentMethodSessionNew, acp.AgentMethodSessionLoad,
	acp.AgentMethodAuthenticate, acp.AgentMethodSessionResume, acp.AgentMethodSessionClose,
	acp.AgentMethodSessionSetMode, acp.AgentMethodSessionSetConfigOption,
	acp.AgentMethodSessionPrompt, acp.AgentMethodSessionCancel, "$/cancel_request",
}

// A lineWriter keeps the lines of the screen and of the SDK apart. Each writes a line at a time.
type lineWriter struct {
	mu sync.Mutex
	to io.Writer
}

func (w *lineWriter) Write(line []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.to.Write(line)
}

type response struct {
	Version string            `json:"jsonrpc"`
	ID      json.RawMessage   `json:"id"`
	Result  *struct{}         `json:"result,omitempty"`
	Error   *acp.RequestError `json:"error,omitempty"`
}

// screen passes the input on to the SDK, but answers malformed lines, about which the SDK is silent,
// and methods that are not served.
func (a *agent) screen(in io.Reader, sdk, out io.Writer) error {
	lines, replies := bufio.NewScanner(in), json.NewEncoder(out)
	lines.Buffer(nil, maxLineBytes)
	for lines.Scan() {
		line := bytes.TrimSpace(lines.Bytes())
		var message struct {
			ID     json.RawMessage `json:"id"`
			Method string          `json:"method"`
			Params json.RawMessage `json:"params"`
		}
		var err error
		switch {
		case len(line) == 0:
		case json.Unmarshal(line, &message) != nil:
			if a.faults.On(fault.DieOnInvalid) {
				return errors.New("a line of input is malformed")
			}
			err = replies.Encode(response{Version: "2.0", Error: acp.NewParseError(nil)})
		case message.Method == "" || slices.Contains(served, message.Method):
			a.notice(message.Method, message.Params)
			_, err = fmt.Fprintf(sdk, "%s\n", line)
		case message.ID == nil:
		case a.faults.On(fault.UnknownMethodOK):
			err = replies.Encode(response{Version: "2.0", ID: message.ID, Result: &struct{}{}})
		default:
			err = replies.Encode(response{Version: "2.0", ID: message.ID, Error: acp.NewMethodNotFound(message.Method)})
		}
		if err != nil {
			return fmt.Errorf("handling a line of input: %w", err)
		}
	}
	if err := lines.Err(); err != nil {
		return fmt.Errorf("reading a line of at most %d bytes: %w", maxLineBytes, err)
	}
	return nil
}

// notice ends a running turn when the next prompt arrives, or its session is closed. The SDK would not say why,
// and serves each request in a goroutine, so that an allow which follows a close could overtake it.
func (a *agent) notice(method string, params json.RawMessage) {
	var (
		prompt  acp.PromptRequest
		closing acp.CloseSessionRequest
	)
	switch {
	case method == acp.AgentMethodSessionPrompt && json.Unmarshal(params, &prompt) == nil:
		a.interrupt(prompt.SessionId, permit.ErrSuperseded)
	case method == acp.AgentMethodSessionClose && !a.faults.On(fault.CloseKeepsTurn) && json.Unmarshal(params, &closing) == nil:
		a.interrupt(closing.SessionId, nil)
	}
}

func (a *agent) interrupt(id acp.SessionId, cause error) {
	if s := a.session(id); s != nil {
		s.Interrupt(cause)
	}
}
