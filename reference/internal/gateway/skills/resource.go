package skills

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"mime"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"unicode/utf8"

	"github.com/assay/assay/reference/internal/fault"
)

const maxResourceBytes = 512_000

var categories = []string{"references", "scripts", "assets"}

// A Resource describes a file of a skill.
type Resource struct {
	Path      string `json:"path"`
	Category  string `json:"category"`
	Size      int64  `json:"size"`
	MediaType string `json:"media_type"`
}

// Text is a resource with its content.
type Text struct {
	Resource
	Content string `json:"content"`
}

// An Index lists a skill's resources, by category and all together.
type Index struct {
	References []string   `json:"references"`
	Scripts    []string   `json:"scripts"`
	Assets     []string   `json:"assets"`
	Resources  []Resource `json:"resources"`
}

// Index lists the files that stay inside the skill, also those too large or too binary to read.
func (s Skill) Index() Index {
	var index Index
	if s.faults.On(fault.SkillEager) {
		return index
	}
	for i, paths := range []*[]string{&index.References, &index.Scripts, &index.Assets} {
		for _, name := range s.walk(categories[i]) {
			if _, resource, err := s.locate(name); err == nil {
				*paths, index.Resources = append(*paths, name), append(index.Resources, resource)
			}
		}
	}
	return index
}

func (s Skill) walk(category string) []string {
	var names []string
	// The visitor never fails: what cannot be read is left out.
	_ = fs.WalkDir(os.DirFS(s.dir), category, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return nil
	})
	slices.Sort(names)
	return names
}

// Read returns a resource's text. Its errors never hold a path of the host.
// A writer inside the skill's folder could swap a link in between the check and the read.
func (s Skill) Read(requested string) (Text, error) {
	name, err := s.normalise(requested)
	if err != nil {
		return Text{}, err
	}
	file, resource, err := s.locate(name)
	if err != nil {
		return Text{}, err
	}
	if resource.Size > maxResourceBytes && !s.faults.On(fault.SkillAnySize) {
		return Text{}, s.refuse(name, fmt.Sprintf("has %d bytes; the maximum is %d", resource.Size, maxResourceBytes))
	}
	content, err := os.ReadFile(file)
	if err != nil {
		return Text{}, s.refuse(name, "could not be read")
	}
	if !utf8.Valid(content) && !s.faults.On(fault.SkillAnyBytes) {
		return Text{}, s.refuse(name, "is not UTF-8 text")
	}
	return Text{resource, lineEndings.Replace(string(content))}, nil
}

func (s Skill) normalise(requested string) (string, error) {
	name := strings.ReplaceAll(strings.TrimSpace(requested), `\`, "/")
	category, _, below := strings.Cut(path.Clean(name), "/")
	switch {
	case name == "":
		return "", errors.New("a resource path is required; omit resource to list them")
	case s.faults.On(fault.SkillAnyPath):
	case path.IsAbs(name) || slices.Contains(strings.Split(name, "/"), ".."):
		return "", errors.New("a resource path must stay inside the skill; use one that get_skill lists")
	case !below || !slices.Contains(categories, category):
		return "", errors.New("a resource path must start with references/, scripts/ or assets/")
	case strings.ContainsRune(name, 0):
		return "", errors.New("a resource path cannot hold a null byte")
	}
	return path.Clean(name), nil
}

// locate returns the regular file that a normalised name resolves to.
func (s Skill) locate(name string) (string, Resource, error) {
	spelt := filepath.Join(s.dir, name)
	file, err := filepath.EvalSymlinks(spelt)
	var info fs.FileInfo
	if err == nil {
		info, err = os.Stat(file)
	}
	inside := strings.HasPrefix(file+"/", s.dir+"/") || s.faults.On(fault.SkillPrefixRoot) && strings.HasPrefix(file, s.dir)
	viaLink := file != spelt && !s.faults.On(fault.SkillFollowsLinks)
	switch {
	case errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR):
		return "", Resource{}, s.refuse(name, "was not found")
	case err != nil:
		return "", Resource{}, s.refuse(name, "could not be read")
	case viaLink && !inside:
		return "", Resource{}, s.refuse(name, "resolves outside the skill")
	case !info.Mode().IsRegular():
		return "", Resource{}, s.refuse(name, "is not a file")
	}
	category, _, _ := strings.Cut(name, "/")
	return file, Resource{name, category, info.Size(), mediaType(name)}, nil
}

func (s Skill) refuse(name, why string) error {
	if s.faults.On(fault.SkillPathInErrors) {
		name = filepath.Join(s.dir, name)
	}
	return fmt.Errorf("the resource %q %s", name, why)
}

func mediaType(name string) string {
	extension := strings.ToLower(path.Ext(name))
	if extension == ".md" || extension == ".markdown" {
		return "text/markdown"
	}
	known, _, _ := strings.Cut(mime.TypeByExtension(extension), ";")
	return cmp.Or(known, "text/plain")
}
