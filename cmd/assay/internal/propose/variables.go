package propose

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// The values of variables.
const (
	plainURL  = "{{llm_url}}"
	openAIURL = "{{llm_url}}/v1"
	modelKey  = "{{llm_key}}"
	modelName = "fake-model"
)

type variables = map[string]string

var openAIVariables = variables{"OPENAI_BASE_URL": openAIURL, "OPENAI_API_BASE": openAIURL, "OPENAI_API_KEY": modelKey, "OPENAI_MODEL": modelName}

// sdkVariables has what each vendor's SDK reads, by the dialect that it speaks.
var sdkVariables = map[string]variables{
	"chat": openAIVariables, "responses": openAIVariables,
	"anthropic": {"ANTHROPIC_BASE_URL": plainURL, "ANTHROPIC_API_KEY": modelKey},
	"gemini":    {"GOOGLE_GEMINI_BASE_URL": plainURL, "GEMINI_API_KEY": modelKey},
}

func usualVariables() variables { return merged(slices.Collect(maps.Values(sdkVariables))...) }

func withoutUsual(set variables) variables {
	rest, usual := maps.Clone(set), usualVariables()
	maps.DeleteFunc(rest, func(name, _ string) bool { return usual[name] != "" })
	return rest
}

func listed(set variables) string { return strings.Join(slices.Sorted(maps.Keys(set)), ", ") }

func merged(sets ...variables) variables {
	all := variables{}
	for _, set := range sets {
		maps.Copy(all, set)
	}
	return all
}

// askedFor returns values for those of the names that are about a model.
func askedFor(names []string) variables {
	set := variables{}
	for ending, value := range (variables{
		`(^|_)MODEL(_NAME|_ID)?$`: modelName, `(^|_)(API_?KEY|KEY|TOKEN)$`: modelKey, urlSuffix + `$`: openAIURL, `_PROVIDER$`: "openai",
	}) {
		pattern := regexp.MustCompile(ending)
		for _, name := range names {
			if pattern.MatchString(name) {
				set[name] = value
			}
		}
	}
	return set
}

// mentions are the runs of capitals that a survey found, a line for each.
type mentions string

// has allows other capitals on both sides, where a compiler has joined names, but no further word of the same name.
func (m mentions) has(name string) bool {
	return regexp.MustCompile(regexp.QuoteMeta(name) + `([^_]|$)`).MatchString(string(m))
}

// A family is variables with one prefix that say where a model is, as ACME_BASE_URL and ACME_API_KEY do.
type family struct {
	prefix, url string
	rank        int
}

const urlSuffix = `_(?:BASE_URL|API_BASE|API_URL|ENDPOINT|URL)`

// otherVariables returns the sets of variables that an agent's own code suggests, the likeliest first. names are what it is called.
func otherVariables(runs, names []string) (sets []variables) {
	m, own := mentions(strings.Join(runs, "\n")), ownWords(names)
	var families []family
	// These words can stand between an agent's name and the rest. Any other marks a URL for something else, such as search or updates.
	filler := `(?:_(?:` + strings.Join(slices.Concat(own, strings.Fields("API MODEL PROVIDER LLM AI OPENAI CUSTOM CODE CLI AGENT")), "|") + `))*`
	for _, word := range own {
		start := ""
		if len(word) < 4 { // It would be found inside other words.
			start = "^"
		}
		for _, match := range regexp.MustCompile(`(?m)`+start+`((`+word+filler+`)`+urlSuffix+`)(?:[^_]|$)`).FindAllStringSubmatch(string(m), -1) {
			rank := 1
			if hasWord(match[2], []string{"model", "provider", "llm", "openai", "custom"}) {
				rank = 0
			}
			families = append(families, family{match[2], match[1], rank})
		}
	}
	for _, match := range regexp.MustCompile(`(?m)^(\w+?)_(?:BASE_URL|API_BASE|ENDPOINT)$`).FindAllStringSubmatch(string(m), -1) {
		rank := 4
		if hasWord(match[1], []string{"llm", "openai", "anthropic"}) {
			rank = 3
		}
		if m.has(match[1] + "_API_KEY") {
			families = append(families, family{match[1], match[0], rank})
		}
	}
	slices.SortStableFunc(families, func(a, b family) int { return cmp.Or(a.rank-b.rank, len(a.prefix)-len(b.prefix)) })

	add := func(set variables) {
		isNew := len(merged(usualVariables(), set)) > len(usualVariables())
		if isNew && !slices.ContainsFunc(sets, func(other variables) bool { return maps.Equal(set, other) }) {
			sets = append(sets, set)
		}
	}
	others := max(0, slices.IndexFunc(append(families, family{rank: 3}), func(f family) bool { return f.rank >= 3 }))
	for _, f := range families[:others] {
		add(m.complete(f))
	}
	add(m.choosingOpenAI(own))
	for _, f := range families[others:] {
		add(m.complete(f))
	}
	return sets
}

// complete adds a family's key and model, which may have a shorter prefix than its URL. Without a key it is no model's, and nil.
func (m mentions) complete(f family) variables {
	set, hasKey := variables{f.url: openAIURL}, false
	if hasWord(f.prefix, []string{"anthropic", "gemini"}) {
		set[f.url] = plainURL
	}
	if name := f.prefix + "_NAME"; strings.HasSuffix(f.prefix, "_MODEL") && m.has(name) {
		set[name] = modelName
	}
	for words := strings.Split(f.prefix, "_"); len(words) > 0; words = words[:len(words)-1] {
		prefix := strings.Join(words, "_")
		if name := prefix + "_API_KEY"; !hasKey && m.has(name) {
			set[name], hasKey = modelKey, true
		}
		m.addModel(set, prefix)
	}
	if !hasKey {
		return nil
	}
	return set
}

func (m mentions) addModel(to variables, prefix string) {
	for _, suffix := range []string{"_MODEL", "_MODEL_NAME"} {
		if m.has(prefix + suffix) {
			to[prefix+suffix] = modelName
		}
	}
}

// choosingOpenAI is for an agent that reads an SDK's variables once one of its own has chosen the provider or the model.
func (m mentions) choosingOpenAI(own []string) variables {
	set := variables{}
	for _, word := range own {
		if m.addModel(set, word); m.has(word + "_PROVIDER") {
			set[word+"_PROVIDER"] = "openai"
		}
	}
	if m.has("OPENAI_HOST") {
		set["OPENAI_HOST"] = plainURL
	}
	return merged(usualVariables(), set)
}

// ownWords returns the words of an agent's names with which its variables may start.
func ownWords(names []string) (words []string) {
	common := strings.Fields("ACP CLI CODE ADAPTER NODE NPX BUN PYTHON PY JS MJS SH")
	for _, word := range regexp.MustCompile(`[A-Z][A-Z0-9]+`).FindAllString(strings.ToUpper(strings.Join(names, " ")), 16) {
		if !slices.Contains(words, word) && !slices.Contains(common, word) {
			words = append(words, word)
		}
	}
	return words
}
