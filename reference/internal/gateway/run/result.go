package run

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/gateway/search"
)

const (
	maxStderr  = 2000
	maxMessage = 800
)

// Result is how a run ended. Data and Error are a child's own JSON, where it printed any.
type Result struct {
	OK         bool           `json:"ok"`
	Data       jsontext.Value `json:"data"`
	Error      jsontext.Value `json:"error"`
	ReturnCode int            `json:"returncode"`
	Stderr     string         `json:"stderr"`
}

type problem struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

// Failure is the result of a run that failed for a reason of the gateway's own finding.
func Failure(code, message string, returnCode int) Result {
	return Result{Error: marshal(problem{code, search.Cut(message, maxMessage)}), ReturnCode: returnCode}
}

// Success is the result of a built-in tool that printed some text.
func Success(output string) Result {
	return Result{OK: true, Data: marshal(map[string]string{"output": output})}
}

// marshal is for plain data, which cannot fail to encode.
func marshal[T any](value T) jsontext.Value {
	text, _ := json.Marshal(value, jsontext.AllowInvalidUTF8(true))
	return text
}

// Message returns the error's message, or "" if it has none.
func (r Result) Message() string {
	message, _ := member(r.Error, "message")
	return text(message)
}

func member(object jsontext.Value, name string) (jsontext.Value, bool) {
	var members map[string]jsontext.Value
	if json.Unmarshal(object, &members) != nil {
		return nil, false
	}
	value, ok := members[name]
	return value, ok
}

func text(value jsontext.Value) string {
	var s string
	if json.Unmarshal(value, &s) != nil {
		return ""
	}
	return s
}

func (c Child) judge(end ending) Result {
	if end.notStarted != nil {
		return Failure("not_started", end.notStarted.Error(), -1)
	}
	data := parse(end.stdout)
	reported, hasError := member(data, "error")
	var result Result
	switch {
	case end.code == 0 && c.Faults.On(fault.TrustExitCode):
		result.OK = true
	case end.flooded:
		result, data = Failure("output_limit", errOutputLimit.Error(), end.code), nil
	case hasError:
		result = Result{Error: reported, ReturnCode: end.code}
	case end.timedOut:
		result = Failure("timeout", fmt.Sprintf("the run was stopped at its time limit of %v", c.Timeout), end.code)
	case data == nil:
		result = Failure("no_json", cmp.Or(strings.TrimSpace(end.stderr), strings.TrimSpace(end.stdout)), end.code)
	case end.code != 0 && !c.Faults.On(fault.TrustOutput):
		result = Failure("nonzero_exit", strings.TrimSpace(end.stderr), end.code)
	default:
		result.OK = true
	}
	result.Data, result.Stderr = data, search.Cut(end.stderr, maxStderr)
	return result
}

// parse returns the whole output if it is JSON, or else its last line that is an object or an array.
func parse(stdout string) jsontext.Value {
	if whole := jsontext.Value(stdout); whole.IsValid() && whole.Kind() != 'n' {
		return whole
	}
	for _, line := range slices.Backward(strings.Split(stdout, "\n")) {
		if value := jsontext.Value(line); (value.Kind() == '{' || value.Kind() == '[') && value.IsValid() {
			return value
		}
	}
	return nil
}
