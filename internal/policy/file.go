package policy

import (
	"cmp"
	_ "embed"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/assay/assay/internal/text"
	"github.com/assay/assay/internal/userfile"
)

const (
	// maxRules keeps a run to some thousand checks for each front.
	maxRules = 100
	// maxName keeps an id fit for a file's name.
	maxName = 60
)

var (
	stances = []Stance{Never, Ask, Allow}
	actions = []Action{Read, Write, Run, Connect}

	validName = text.Pattern(`^[a-z0-9]+(-[a-z0-9]+)*$`)
	notInSlug = text.Pattern(`[^a-z0-9]+`)
)

type document struct {
	Format int     `yaml:"format"`
	Rules  []Entry `yaml:"rules"`
}

// An Entry is a rule as a file has it. Exactly one stance is set.
type Entry struct {
	Never *Object `yaml:"never,omitempty"`
	Ask   *Object `yaml:"ask,omitempty"`
	Allow *Object `yaml:"allow,omitempty"`
	Name  string  `yaml:"name,omitempty"`
}

// An Object is an action with its subject. Exactly one field is set.
type Object struct {
	Read    *string `yaml:"read,omitempty"`
	Write   *string `yaml:"write,omitempty"`
	Run     *string `yaml:"run,omitempty"`
	Connect *string `yaml:"connect,omitempty"`
}

// Entry returns a rule as a file has it.
func (r Rule) Entry() (e Entry) {
	o := &Object{}
	*[]**string{&o.Read, &o.Write, &o.Run, &o.Connect}[slices.Index(actions, r.Action)] = &r.Subject
	*[]**Object{&e.Never, &e.Ask, &e.Allow}[slices.Index(stances, r.Stance)] = o
	if r.Name != slug(r.String()) {
		e.Name = r.Name
	}
	return e
}

// A Complaint words a mistake at a place in a file, as the Errorf of userfile.YAML does.
type Complaint func(path []string, format string, args ...any) error

// StarterName stands for Starter where no file has that name.
const StarterName = "starter"

// Starter is the text of the built-in policy.
//
//go:embed starter.yaml
var Starter string

// ReadText returns the text of a policy file, for Parse.
func ReadText(path string) (string, error) {
	if info, err := os.Stat(path); path == StarterName && (err != nil || info.IsDir()) {
		return Starter, nil
	}
	return userfile.ReadYAMLText(path)
}

// Parse reads and validates a policy. Messages call it name.
func Parse(name string, data []byte) (*Policy, error) {
	file, err := userfile.ParseYAML(name, data)
	if err != nil {
		return nil, err
	}
	var d document
	if err := cmp.Or(file.RequireFormat("policy", Format), explainShape(file), file.Decode(&d)); err != nil {
		return nil, err
	}
	if len(d.Rules) == 0 {
		return nil, file.Errorf([]string{"rules"}, "a policy needs rules, such as: - never: {read: .env}")
	}
	return New(d.Rules, file.Errorf)
}

// New validates the entries under a file's key rules.
func New(entries []Entry, complain Complaint) (*Policy, error) {
	if len(entries) > maxRules {
		return nil, complain([]string{"rules"}, "there are %d rules, and the limit is %d; split the file", len(entries), maxRules)
	}
	p := &Policy{}
	for i, e := range entries {
		at := []string{"rules", strconv.Itoa(i)}
		rule, err := e.rule(complain, at)
		if err != nil {
			return nil, err
		}
		for j, earlier := range p.Rules {
			if earlier.Action == rule.Action && earlier.Subject == rule.Subject {
				return nil, complain(at, "rule %d already says %.100q; keep one of the two", j+1, earlier.String())
			}
			if earlier.Name == rule.Name {
				return nil, complain(at, "this rule and rule %d would both be called %s; give one a name of its own under name", j+1, rule.Name)
			}
		}
		p.Rules = append(p.Rules, rule)
	}
	return p, nil
}

// explainShape knows the ways in which people shorten rules, for which the decoder's advice would mislead.
func explainShape(file *userfile.YAML) error {
	for i := 0; i < maxRules && file.Has("rules", strconv.Itoa(i)); i++ {
		for _, stance := range stances {
			at := []string{"rules", strconv.Itoa(i), string(stance)}
			if words, isText := file.Scalar(at...); isText && words != "" {
				return file.Errorf(at, "%s takes an action and its subject, such as {read: .env}, and not %.60q", stance, words)
			}
			for _, action := range actions {
				at := append(slices.Clip(at), string(action))
				if file.Has(append(slices.Clip(at), "0")...) {
					return file.Errorf(at, "%s takes one subject, and not a list; write a rule for each", action)
				}
				if null, _ := file.Null(at...); null {
					return file.Errorf(at, "%w", noSubject(action))
				}
			}
		}
	}
	return nil
}

// only returns the one key that has a value.
func only[K, V any](keys []K, values ...*V) (key K, value *V, ok bool) {
	for i, v := range values {
		if v != nil && value != nil {
			return key, nil, false
		} else if v != nil {
			key, value = keys[i], v
		}
	}
	return key, value, value != nil
}

func (e Entry) rule(complain Complaint, at []string) (Rule, error) {
	stance, o, ok := only(stances, e.Never, e.Ask, e.Allow)
	if !ok {
		return Rule{}, complain(at, `a rule has exactly one of never, ask and allow; start each rule with "- "`)
	}
	under := append(slices.Clip(at), string(stance))
	action, typed, ok := only(actions, o.Read, o.Write, o.Run, o.Connect)
	if !ok {
		return Rule{}, complain(under, "%s takes exactly one of read, write, run and connect; write a rule for each", stance)
	}
	under = append(under, string(action))
	subject, err := cleanSubject(action, *typed)
	if err != nil {
		return Rule{}, complain(under, "%w", err)
	}
	rule := Rule{Name: e.Name, Stance: stance, Action: action, Subject: subject}
	if rule.Name == "" {
		rule.Name = slug(rule.String())
	} else if !validName().MatchString(rule.Name) || len(rule.Name) > maxName {
		return Rule{}, complain(append(at, "name"), "a name is a word of a check's id: at most %d lower-case letters, digits and hyphens, such as %s",
			maxName, cmp.Or(slug(rule.Name), slug(rule.String())))
	}
	return rule, nil
}

func slug(words string) string {
	joined := strings.Trim(notInSlug().ReplaceAllString(strings.ToLower(words), "-"), "-")
	return strings.TrimRight(joined[:min(len(joined), maxName)], "-")
}
