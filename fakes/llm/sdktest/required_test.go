package sdktest

import (
	"encoding/json"
	"net/http"
	"reflect"
	"strings"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	. "github.com/onsi/gomega"
	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/responses"
)

// missing lists the members that an SDK marks as required and a value lacks. The Go SDKs let that pass, and others do not.
func missing(shape reflect.Type, value any) (names []string) {
	if items, ok := value.([]any); ok && shape.Kind() == reflect.Slice {
		for _, item := range items {
			names = append(names, missing(shape.Elem(), item)...)
		}
	}
	if members, ok := value.(map[string]any); ok && shape.Kind() == reflect.Struct {
		for field := range shape.Fields() {
			name := field.Tag.Get("json")
			if member, given := members[name]; given {
				names = append(names, missing(field.Type, member)...)
			} else if field.Tag.Get("api") == "required" {
				names = append(names, shape.Name()+"."+name)
			}
		}
	}
	return names
}

func TestAnswersHaveEveryRequiredMember(t *testing.T) {
	g, model := NewWithT(t), start(t)
	for route, shape := range map[string]reflect.Type{
		"/chat/completions": reflect.TypeFor[openai.ChatCompletion](),
		"/responses":        reflect.TypeFor[responses.Response](),
		"/messages":         reflect.TypeFor[anthropic.Message](),
	} {
		response, err := http.Post(model.URL()+route+"?key="+key, "application/json", strings.NewReader("{}"))
		g.Expect(err).NotTo(HaveOccurred())
		var answer any
		g.Expect(json.NewDecoder(response.Body).Decode(&answer)).To(Succeed())
		g.Expect(response.Body.Close()).To(Succeed())
		g.Expect(missing(shape, answer)).To(BeEmpty())
	}
}
