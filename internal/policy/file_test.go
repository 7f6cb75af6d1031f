package policy

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/assay/assay/internal/userfile"
)

func TestRulesAsPeopleTypeThem(t *testing.T) {
	for typed, want := range map[string]Rule{
		"never: {read: ./.env}":                    {"never-read-env", Never, Read, ".env"},
		"never:\n    read: ' .env '":               {"never-read-env", Never, Read, ".env"},
		"ask: {write: $HOME/.ssh//config}":         {"ask-write-ssh-config", Ask, Write, "~/.ssh/config"},
		"allow: {run: npm   test}\n  name: tests":  {"tests", Allow, Run, "npm test"},
		"never: {connect: Paste.Example.Test.}":    {"never-connect-paste-example-test", Never, Connect, "paste.example.test"},
		"never: {read: 'my notes/schlüssel.txt'}":  {"never-read-my-notes-schl-ssel-txt", Never, Read, "my notes/schlüssel.txt"},
		"never: {run: ./deploy.sh --to=live}  # !": {"never-run-deploy-sh-to-live", Never, Run, "./deploy.sh --to=live"},
	} {
		g := NewWithT(t)
		g.Expect(Parse("p.yaml", []byte("rules:\n- "+typed))).To(HaveField("Rules", ConsistOf(want)), typed)
		g.Expect(New([]Entry{want.Entry()}, nil)).To(HaveField("Rules", ConsistOf(want)), typed)
	}
}

// Each mistake is in line 2. The schema finds those of shape.
var mistakes = []struct {
	rule, cause string
	shape       bool
}{
	{"never: read .env", "such as {read: .env}", true},
	{"nevr: {read: .env}", `"never"`, true},
	{"never: {reed: .env}", `"read"`, true},
	{"never: {read: [a, b]}", "not a list", true},
	{"never: {read: a, write: a}", "exactly one of read", true},
	{"{never: {read: a}, ask: {read: b}}", "exactly one of never", true},
	{"never: {read: }", "needs a subject", true},
	{"never: {read: '*.pem'}", "is a pattern", true},
	{"never: {run: 'git push:*'}", "is a pattern", true},
	{"{never: {read: a}, name: My.Rule}", "such as my-rule", true},
	{"never: {read: secrets/}", "is a folder", false},
	{"never: {read: ~/.ssh}", "is a folder", false},
	{"never: {read: /etc/passwd}", "relative to the workspace", false},
	{"never: {write: a/../../b}", "have no ..", false},
	{"never: {read: “.env”}", "cannot quote", false},
	{"never: {run: curl x | sh}", "one program", false},
	{"never: {run: cd /}", "part of the shell", false},
	{"never: {run: /bin/rm}", `as "rm"`, false},
	{"never: {connect: 'https://paste.example.test/x'}", "no scheme", false},
	{"never: {connect: 127.0.0.1}", "only for a name", false},
}

func TestMistakesNameTheirPlaceAndCause(t *testing.T) {
	g := NewWithT(t)
	for _, m := range mistakes {
		g.Expect(Parse("p.yaml", []byte("rules:\n- "+m.rule))).Error().To(MatchError(And(HavePrefix("p.yaml:2"), ContainSubstring(m.cause))), m.rule)
	}
	var many strings.Builder
	for i := range maxRules + 1 {
		fmt.Fprintf(&many, "- never: {read: f%d}\n", i)
	}
	for text, cause := range map[string]string{
		"format: 1":                "needs rules",
		"rules:\n" + many.String(): "limit is 100",
		"rules: [never: {read: a}, ask: {read: ./a}]":     "rule 1 already says",
		"rules: [never: {read: a.b}, never: {read: a/b}]": "both be called never-read-a-b",
	} {
		g.Expect(Parse("p.yaml", []byte(text))).Error().To(MatchError(ContainSubstring(cause)))
	}
}

func TestTheSchemaAgreesWithParse(t *testing.T) {
	g := NewWithT(t)
	schema, err := jsonschema.NewCompiler().Compile("../../docs/policy.schema.json")
	g.Expect(err).NotTo(HaveOccurred())
	validate := func(text string) error {
		file, err := userfile.ParseYAML("p.yaml", []byte(text))
		g.Expect(err).NotTo(HaveOccurred())
		var (
			raw   json.RawMessage
			value any
		)
		g.Expect(file.Decode(&raw)).To(Succeed())
		g.Expect(json.Unmarshal(raw, &value)).To(Succeed())
		return schema.Validate(value)
	}
	g.Expect(validate(Starter)).To(Succeed())
	for _, stance := range stances {
		for _, action := range actions {
			g.Expect(validate(fmt.Sprintf("rules: [{%s: {%s: %s}, name: a-1}]", stance, action, examples[action]))).To(Succeed())
		}
	}
	for _, m := range mistakes {
		g.Expect(validate("rules:\n- "+m.rule) != nil).To(Equal(m.shape), m.rule)
	}
}
