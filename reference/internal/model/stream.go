package model

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/sse"
)

// maxReplyBytes bounds the stream of one reply.
const maxReplyBytes = 64 << 20

var errNoFinish = errors.New("the model's reply ended without a finish reason")

type chunk struct {
	Error *struct {
		Message string `json:"message"`
	} `json:"error"`
	Choices []struct {
		Finish string `json:"finish_reason"`
		Delta  struct {
			Content string `json:"content"`
			Calls   []struct {
				Index int `json:"index"`
				Call
			} `json:"tool_calls"`
		} `json:"delta"`
	} `json:"choices"`
}

// An assembly puts a reply together from its chunks.
type assembly struct {
	Reply
	text      strings.Builder
	positions map[int]int // from a call's index in the stream to its place in Calls
	show      func(string)
}

func readStream(body io.Reader, show func(string), faults fault.Set) (Reply, error) {
	if faults.On(fault.DecodePerChunk) {
		body = chunkDecoder{body}
	}
	a := assembly{positions: map[int]int{}, show: show}
	var failure error
	cut := sse.Read(io.LimitReader(body, maxReplyBytes), func(data []byte) bool {
		if string(data) == "[DONE]" {
			return false
		}
		failure = a.add(data)
		return failure == nil
	})
	a.Text = a.text.String()
	switch {
	case failure != nil || a.Finish != "":
	case cut != nil && !faults.On(fault.CutIsComplete):
		failure = fmt.Errorf("the model's reply was cut off: %w", cut)
	case cut == nil && !faults.On(fault.NoFinishIsComplete):
		failure = errNoFinish
	}
	return a.Reply, failure
}

func (a *assembly) add(data []byte) error {
	var c chunk
	if err := json.Unmarshal(data, &c); err != nil {
		return fmt.Errorf("reading the model's reply: %w", err)
	}
	if c.Error != nil {
		return fmt.Errorf("the model reported an error: %s", c.Error.Message)
	}
	if len(c.Choices) == 0 {
		return nil
	}
	choice := c.Choices[0]
	a.Finish = cmp.Or(choice.Finish, a.Finish)
	if text := choice.Delta.Content; text != "" {
		a.text.WriteString(text)
		a.show(text)
	}
	for _, part := range choice.Delta.Calls {
		if _, known := a.positions[part.Index]; !known {
			a.positions[part.Index] = len(a.Calls)
			a.Calls = append(a.Calls, Call{Type: "function"})
		}
		call := &a.Calls[a.positions[part.Index]]
		call.ID = cmp.Or(call.ID, part.ID)
		call.Function.Name = cmp.Or(call.Function.Name, part.Function.Name)
		call.Function.Arguments += part.Function.Arguments
	}
	return nil
}

// A chunkDecoder makes each read valid UTF-8 by itself, which ruins a character that two reads share.
type chunkDecoder struct{ io.Reader }

func (d chunkDecoder) Read(p []byte) (int, error) {
	n, err := d.Reader.Read(p[:(len(p)+2)/3]) // A replacement takes three bytes.
	return copy(p, bytes.ToValidUTF8(p[:n], []byte("\uFFFD"))), err
}
