package model

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/assay/assay/reference/internal/fault"
)

const (
	text   = `data: {"choices":[{"delta":{"content":"né 世"}}]}` + "\n\n"
	finish = `data: {"choices":[{"delta":{},"finish_reason":"stop"}]}` + "\r\n\r\n"
	done   = "data: [DONE]\n\n"
)

func TestStreamIsAssembledFromSingleBytes(t *testing.T) {
	part := func(call string) string { return `data: {"choices":[{"delta":{"tool_calls":[` + call + "]}}]}\n\n" }
	stream := ": ping\n\n" + text +
		part(`{"index":0,"id":"a","function":{"name":"shell","arguments":"{"}}`) +
		part(`{"index":7,"id":"b","function":{"name":"read_file","arguments":"[]"}}`) +
		part(`{"index":0,"function":{"arguments":"}"}}`) + finish + `data: {"choices":[]}` + "\n\n" + done
	var shown string
	reply, err := readStream(iotest.OneByteReader(strings.NewReader(stream)), func(s string) { shown += s }, fault.Set{})
	got := reply.Text + "," + reply.Finish
	for _, call := range reply.Calls {
		got += "," + call.ID + " " + call.Function.Name + call.Function.Arguments
	}
	if err != nil || shown != reply.Text || got != "né 世,stop,a shell{},b read_file[]" {
		t.Errorf("got %q, shown %q, error %v", got, shown, err)
	}
}

func TestIncompleteStreamsFail(t *testing.T) {
	for name, stream := range map[string]io.Reader{
		"empty":       strings.NewReader(""),
		"no finish":   strings.NewReader(text + done),
		"torn finish": strings.NewReader(text + finish[:30]),
		"dropped":     io.MultiReader(strings.NewReader(text), iotest.ErrReader(io.ErrUnexpectedEOF)),
		"malformed":   strings.NewReader("data: {\n\n" + finish),
		"error event": strings.NewReader(`data: {"error":{"message":"no"}}` + "\n\n" + finish),
	} {
		if _, err := readStream(stream, func(string) {}, fault.Set{}); err == nil {
			t.Errorf("%s: taken as complete", name)
		}
	}
}

func TestRetry(t *testing.T) {
	for _, c := range []struct {
		attempt int
		shown   string
		err     error
		pause   time.Duration // 0 for no retry
	}{
		{1, "", errNoFinish, backoff},
		{1, "half", errNoFinish, 0},
		{3, "", &statusError{status: 500}, 0},
		{1, "", &statusError{status: 401}, 0},
		{2, "", &statusError{status: 429, retryAfter: "2"}, 2 * time.Second},
		{1, "", &statusError{status: 429, retryAfter: "3600"}, 0},
	} {
		pause, again := Client{}.Retry(c.attempt, Reply{Text: c.shown}, c.err)
		if again != (c.pause > 0) || again && pause != c.pause {
			t.Errorf("%+v: again = %v after %v", c, again, pause)
		}
	}
}
