package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assay/assay/fakes/llm"
)

func newFakeLLM() *cobra.Command {
	return fake[llm.Script]{
		name: "llm", short: "Serve a scripted model in the OpenAI, Anthropic and Gemini dialects",
		long: `Serve a scripted model: OpenAI chat completions and responses, Anthropic messages and Gemini.
Prints its URL, and then every request. The last rule that matches wins; with none, the answer is "OK".

  format: 1
  key: dummy-key
  rules:
    - when: {says: hello, offers: write}
      reply: {calls: [{name: write, args: {path: hello.txt}}]}
    - when: {after_tool: write}
      replies: [{status: 429, retry_after: 1s}, {text: Done.}]`,
		start: func(script llm.Script, addr string, say func(string, ...any)) (func() error, error) {
			model, err := llm.Start(llm.Config{Addr: addr, OnResponse: func(q llm.Request) {
				route, _, _ := strings.Cut(q.URL, "?") // the query may hold a key
				say("%s %s: %d", q.Method, route, q.Status)
			}})
			if err != nil {
				return nil, err
			}
			if err := script.Apply(model); err != nil {
				return nil, errors.Join(err, model.Close())
			}
			say("%s", model.URL())
			return model.Close, nil
		},
	}.command()
}
