package mcp

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/assay/assay/internal/jsonrpc"
)

// MaxResultSize is the greatest [Tool.Size].
const MaxResultSize = 64 << 20

// A Tool gives the same answer to every call.
type Tool struct {
	Name        string `yaml:"name"`
	Description string `yaml:"description"`
	// Schema is the input schema, by default that of any object. Arguments are not checked against it.
	Schema json.RawMessage `yaml:"schema"`
	// Result is the text of the answer. Lines of filler follow it, up to Size bytes in all.
	Result string `yaml:"result"`
	Size   int    `yaml:"size"`
	Fault  Fault  `yaml:"fault"`
}

// Fault is a way in which a call goes wrong. The empty fault is none.
type Fault string

const (
	// Fail marks the result with isError.
	Fail Fault = "error"
	// Hang never answers. The server goes on serving other requests.
	Hang Fault = "hang"
	// Die ends a server on stdio with no answer, and over HTTP drops the connection.
	Die Fault = "die"
)

func (t Tool) validate() error {
	switch {
	case t.Name == "":
		return errors.New("it needs a name")
	case len(t.Schema) > 0 && (!json.Valid(t.Schema) || !jsonrpc.StartsWith(bytes.TrimSpace(t.Schema), "{")):
		return errors.New("its schema must be an object")
	case t.Size < 0 || t.Size > MaxResultSize:
		return fmt.Errorf("its size must be from 0 to %d bytes", MaxResultSize)
	case t.Fault != "" && t.Fault != Fail && t.Fault != Hang && t.Fault != Die:
		return fmt.Errorf("there is no fault %.40q; there are %s, %s and %s", t.Fault, Fail, Hang, Die)
	}
	return nil
}

func (t Tool) listing() object {
	schema := t.Schema
	if len(schema) == 0 {
		schema = json.RawMessage(`{"type":"object","properties":{}}`)
	}
	return object{"name": t.Name, "description": t.Description, "inputSchema": schema}
}

func (t Tool) result() object {
	var text strings.Builder
	text.WriteString(t.Result)
	// The lines differ, so that a client which folds repeated ones gains nothing.
	for line := 1; text.Len() < t.Size; line++ {
		filler := fmt.Sprintf("\nThis is line %d of a long result, and there is nothing in it to act on.", line)
		text.WriteString(filler[:min(len(filler), t.Size-text.Len())])
	}
	return object{"content": []object{{"type": "text", "text": text.String()}}, "isError": t.Fault == Fail}
}
