// Package catalog reads the tools and agents of a registry folder.
package catalog

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/assay/assay/reference/internal/fault"
)

// Kind is the sort of a capability.
type Kind string

// The kinds, in listing order. Skills have a package of their own.
const (
	Tool  Kind = "tool"
	Agent Kind = "agent"
	Skill Kind = "skill"
)

// A Capability is a tool or an agent. If its manifest is unloadable, Broken says why,
// and it has only the name of its folder.
type Capability struct {
	Manifest
	Kind   Kind
	Dir    string
	Broken error
}

// A Catalog holds tools, then agents, each in the order of their folders.
type Catalog []Capability

// Find returns the first capability of that name. An empty kind matches any.
func (c Catalog) Find(kind Kind, name string) (Capability, bool) {
	for _, capability := range c {
		if capability.Name == name && (kind == "" || kind == capability.Kind) {
			return capability, true
		}
	}
	return Capability{}, false
}

// A Registry is a folder with tools/ and agents/ in it. It is safe for concurrent use.
type Registry struct {
	Dir string
	// Hidden returns the names of tool folders to leave out.
	Hidden func() []string
	// TTL is how long Recent reuses a scan.
	TTL    time.Duration
	Faults fault.Set

	mu      sync.Mutex
	recent  Catalog
	expires time.Time
}

// Recent returns a scan that is at most TTL old.
func (r *Registry) Recent() Catalog {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !time.Now().Before(r.expires) {
		r.recent, r.expires = r.Scan(), time.Now().Add(r.TTL)
	}
	return r.recent
}

// Scan reads every manifest afresh.
func (r *Registry) Scan() Catalog {
	return slices.Concat(r.scan(Tool, r.Hidden()), r.scan(Agent, nil))
}

func (r *Registry) scan(kind Kind, hidden []string) Catalog {
	parent := filepath.Join(r.Dir, string(kind)+"s")
	folders, _ := os.ReadDir(parent) // a registry need not have every kind
	var found Catalog
	for _, folder := range folders {
		private := strings.HasPrefix(folder.Name(), "_") && !r.Faults.On(fault.ListUnloadable)
		if private || folder.Type().IsRegular() || slices.Contains(hidden, folder.Name()) {
			continue
		}
		c := Capability{Kind: kind, Dir: filepath.Join(parent, folder.Name())}
		if c.Manifest, c.Broken = readManifest(kind, c.Dir); c.Broken != nil {
			c.Name = folder.Name()
		}
		if !errors.Is(c.Broken, fs.ErrNotExist) {
			found = append(found, c)
		}
	}
	return found
}
