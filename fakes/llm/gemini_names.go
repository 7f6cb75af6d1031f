package llm

import (
	"bytes"
	"regexp"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

var (
	snakeJoint = regexp.MustCompile(`_[a-z]`)
	// opaqueMembers hold the client's own data or schemas, whose names are not the API's.
	opaqueMembers = []string{`"args"`, `"response"`, `"parameters"`, `"parametersJsonSchema"`, `"responseSchema"`, `"responseJsonSchema"`}
)

// inCamelCase respells system_instruction as systemInstruction, since Gemini takes both. What is not JSON stays so.
func inCamelCase(body []byte) []byte {
	var out []byte
	var copied int
	in := jsontext.NewDecoder(bytes.NewReader(body), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	for err := error(nil); err == nil; {
		if kind, read := in.StackIndex(in.StackDepth()); kind != '{' || read%2 == 1 || in.PeekKind() != '"' {
			_, err = in.ReadToken()
			continue
		}
		var name []byte
		if name, err = in.ReadValue(); err != nil {
			break
		}
		camel := snakeJoint.ReplaceAllFunc(name, func(joint []byte) []byte { return bytes.ToUpper(joint[1:]) })
		end := int(in.InputOffset())
		out, copied = append(append(out, body[copied:end-len(name)]...), camel...), end
		if slices.Contains(opaqueMembers, string(camel)) {
			err = in.SkipValue()
		}
	}
	return append(out, body[copied:]...)
}
