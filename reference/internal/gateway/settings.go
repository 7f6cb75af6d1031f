package gateway

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
)

const defaultSizeLimit = 40_000

// commaList splits a setting or a header. It is never nil.
func commaList(text string) []string {
	items := []string{}
	for item := range strings.SplitSeq(text, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

func (g *gateway) list(name string) []string { return commaList(g.env.Get(name)) }

func among(word string, words ...string) bool {
	return slices.ContainsFunc(words, func(w string) bool { return strings.EqualFold(w, strings.TrimSpace(word)) })
}

// sizeLimit is the largest schema that is shown whole, in characters. Zero or less means no limit.
func (g *gateway) sizeLimit() int {
	limit, err := strconv.Atoi(strings.TrimSpace(g.env.Get("AAT_CAPABILITIES_MAX_BYTES")))
	if err != nil {
		return defaultSizeLimit
	}
	return limit
}

func (g *gateway) dataRoot() string {
	var fallback string
	if home := g.env.Get("HOME"); home != "" {
		fallback = filepath.Join(home, ".local", "share", "assay-gateway")
	}
	root := cmp.Or(g.env.Get("AAT_USERDATA_DIR"), fallback)
	// Children run in another folder.
	if absolute, err := filepath.Abs(root); root != "" && err == nil {
		return absolute
	}
	return root
}

func (g *gateway) hiddenTools() []string {
	if hidden := g.list("AAT_TOOLS_HIDE"); len(hidden) > 0 || g.store.DataDir == "" {
		return hidden
	}
	var config struct {
		Hide []string `json:"hide"`
	}
	text, err := os.ReadFile(filepath.Join(g.store.DataDir, "config", "registry", "hidden-tools.json"))
	if err != nil || json.Unmarshal(text, &config) != nil {
		return nil
	}
	return config.Hide
}
