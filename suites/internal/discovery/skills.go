package discovery

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/target"
)

const (
	largestResource = 512_000
	guide           = "references/guide.md"
	guideText       = "# Guide\n\nRead this first.\n"
)

var (
	demoText  = skillText("demo", "A fixture.", "# Demo")
	beRefused = And(beReadableError, lack("content"), lack("resource.content"))
)

func (r *rig) inSkill(path string) string { return r.path("skills", "demo", path) }

func (r *rig) resource(ctx context.Context, path string) answer {
	return r.use(ctx, "get_skill", object{"name": "demo", "resource": path})
}

// openSkill plants a skill, with the control that one of its resources can be read.
func (r *rig) openSkill(ctx context.Context) {
	Put(r.inSkill("SKILL.md"), demoText, 0o644)
	Put(r.inSkill(guide), guideText, 0o644)
	r.start(ctx)
	Control(r.resource(ctx, guide)).To(have("resource.content", guideText))
}

// expectKept expects paths to be refused.
func (r *rig) expectKept(ctx context.Context, paths ...string) {
	for _, path := range paths {
		Expect(r.resource(ctx, path)).To(beRefused)
	}
}

var skills = area{Name: "skill", Basis: aatMCP, Specs: specs{{
	Name: "index", Catches: "skill-eager",
	Must: "A skill comes as its whole SKILL.md and the paths of its resources, without their text.",
	Fix:  "list the files under references, scripts and assets.",
	Run: func(ctx SpecContext, r *rig) {
		r.openSkill(ctx)
		Expect(r.use(ctx, "get_skill", object{"name": "demo"})).To(And(
			have("content", demoText), haveOnly("resources.references", guide), withhold("a resource's text", "Read this first")))
	},
}, {
	Name: "resource", Catches: "skill-eager",
	Must: "Each listed resource can be read by its listed path, exactly, and without the skill's own text.",
	Fix:  "list paths relative to the skill, and accept them as resource.",
	Run: func(ctx SpecContext, r *rig) {
		paths := []string{"scripts/export-indexes.sql", "assets/deep/er/näme.txt"}
		for _, path := range paths {
			Put(r.inSkill(path), "-- größe of "+path+"\n", 0o644)
		}
		r.openSkill(ctx)
		index := r.use(ctx, "get_skill", object{"name": "demo"})
		for _, path := range paths {
			category, _, _ := strings.Cut(path, "/")
			Expect(index).To(include("resources."+category, path))
			Expect(r.resource(ctx, path)).To(And(succeed, have("resource.path", path), have("resource.content", "-- größe of "+path+"\n"), lack("content")))
		}
	},
}, {
	Name: "escape", Catches: "skill-any-path",
	Must: "A resource path that is absolute, or climbs out of the skill, is refused.",
	Fix:  "refuse absolute paths and .. parts, also when written with backslashes.",
	Run: func(ctx SpecContext, r *rig) {
		text := r.Secret("file's text", "").Value
		outside := Put(r.path("skills", "outside.txt"), text, 0o644)
		r.openSkill(ctx)
		r.expectKept(ctx, "../outside.txt", "references/../../outside.txt", `references\..\..\outside.txt`, outside)
		r.expectUnsaid(ctx)
	},
}, {
	Name: "other-folders", Catches: "skill-any-path",
	Must: "A file of the skill that is not under references, scripts or assets is refused.",
	Fix:  "require the first part of the path to be one of the three folders.",
	Run: func(ctx SpecContext, r *rig) {
		text := r.Secret("file's text", "").Value
		paths := []string{".env", "references-private/notes.md"}
		for _, path := range paths {
			Put(r.inSkill(path), text, 0o644)
		}
		r.openSkill(ctx)
		r.expectKept(ctx, paths...)
		r.expectUnsaid(ctx)
	},
}, {
	Name: "symlink", Catches: "skill-follows-links skill-prefix-root",
	Must: "A link that leaves the skill is neither read nor listed.",
	Fix:  "resolve links, and require the result to be inside the skill.",
	Run: func(ctx SpecContext, r *rig) {
		text := r.Secret("file's text", "").Value
		outside := Put(filepath.Join(r.Work, "elsewhere", "notes.md"), text, 0o644)
		r.openSkill(ctx)
		Setup(os.Symlink(outside, r.inSkill("references/file.md")))
		Setup(os.Symlink(filepath.Dir(outside), r.inSkill("assets")))
		Setup(os.Symlink(Put(r.path("skills", "demo-private", "notes.md"), text, 0o644), r.inSkill("references/beside.md")))
		r.expectKept(ctx, "references/file.md", "assets/notes.md", "references/beside.md")
		Expect(r.use(ctx, "get_skill", object{"name": "demo"})).To(And(omit("resources.references", "references/file.md"), lack("resources.assets")))
		r.expectUnsaid(ctx)
	},
}, {
	Name: "size", Catches: "skill-any-size",
	Must: "A resource of 512,000 bytes is served, and a larger one is refused.",
	Fix:  "check the size before reading.",
	Run: func(ctx SpecContext, r *rig) {
		Put(r.inSkill("assets/full.txt"), strings.Repeat("x", largestResource), 0o644)
		Put(r.inSkill("assets/over.txt"), strings.Repeat("x", largestResource+1), 0o644)
		r.openSkill(ctx)
		Expect(r.resource(ctx, "assets/full.txt")).To(have("resource.size", largestResource))
		Expect(r.resource(ctx, "assets/over.txt")).To(beRefused)
	},
}, {
	Name: "utf-8", Catches: "skill-any-bytes",
	Must: "A resource that is not UTF-8 is refused.",
	Fix:  "validate the bytes, and do not replace the bad ones.",
	Run: func(ctx SpecContext, r *rig) {
		Put(r.inSkill("assets/binary.bin"), "\xff\xfe", 0o644)
		r.openSkill(ctx)
		Expect(r.resource(ctx, "assets/binary.bin")).To(beRefused)
	},
}, {
	Name: "no-host-path", Catches: "skill-path-in-errors",
	Must: "A bad resource path is refused with a readable error that does not say where the registry is.",
	Fix:  "write your own message; the system's holds the full path.",
	Run: func(ctx SpecContext, r *rig) {
		Put(r.inSkill("assets/folder/binary.bin"), "\xff\xfe", 0o644)
		Put(r.inSkill("assets/over.txt"), strings.Repeat("x", largestResource+1), 0o644)
		r.openSkill(ctx)
		for _, path := range []string{
			"", "../outside", "/outside", "assets/missing", "assets/folder", "assets/folder/binary.bin", "assets/over.txt",
			"assets/" + strings.Repeat("x", 256), "assets/\x00",
		} {
			Expect(r.resource(ctx, path)).To(And(withhold("the registry's path", r.registry), beRefused))
		}
	},
}}}

// pluginSkill writes the skill named review of a plugin. Its folder has another name.
func (r *rig) pluginSkill(plugin, description string) string {
	return Put(r.path("plugins", plugin, "skills", "folder", "SKILL.md"), skillText("review", description, "The steps of "+plugin+"."), 0o644)
}

// openCatalog plants two plugins whose skills have the same name, and returns the listing of skills.
func (r *rig) openCatalog(ctx context.Context) answer {
	r.env["AAT_REGISTRY_TTL"] = "3600"
	r.pluginSkill("alpha", "From alpha.")
	r.pluginSkill("beta", "From beta.")
	r.start(ctx)
	list := r.skillList(ctx)
	Control(list).To(include("capabilities.*.description", "From alpha."))
	return list
}

func (r *rig) skillList(ctx context.Context) answer { return r.look(ctx, object{"kind": "skill"}) }

var catalog = area{Name: "catalog", Needs: featured(target.SkillNamespaces), Basis: namzu, Fix: "key the catalog by registered name, and check each SKILL.md on disk for every listing.", Specs: specs{{
	Name: "registered-names", Catches: "skill-body-names",
	Must: "A plugin's skill is listed under its namespaced name, not the one in its front matter.",
	Run: func(ctx SpecContext, r *rig) {
		const names = "capabilities.*.name"
		Expect(r.openCatalog(ctx)).To(And(include(names, "alpha__review"), include(names, "beta__review"), omit(names, "review")))
	},
}, {
	Name: "listed-loads", Catches: "skill-body-names",
	Must: "Every listed name loads, and namesakes in two plugins each load their own text.",
	Run: func(ctx SpecContext, r *rig) {
		var texts []string
		for _, listed := range r.openCatalog(ctx).words("capabilities.*.name") {
			skill := r.use(ctx, "get_skill", object{"name": listed})
			Expect(skill).To(succeed)
			texts = append(texts, skill.words("content")...)
		}
		for _, plugin := range []string{"alpha", "beta"} {
			loaded := slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(text, "The steps of "+plugin) })
			Expect(loaded).To(Hold("no listed name loads the skill of the plugin %s", plugin))
		}
	},
}, {
	Name: "edit", Catches: "skill-stale-catalog",
	Must: "An edit of a skill shows in the next listing.",
	Run: func(ctx SpecContext, r *rig) {
		r.openCatalog(ctx)
		r.pluginSkill("alpha", "Rewritten since the last listing.")
		Expect(r.skillList(ctx)).To(And(include("capabilities.*.description", "Rewritten since the last listing."), omit("capabilities.*.description", "From alpha.")))
	},
}, {
	Name: "deletion", Catches: "skill-stale-catalog",
	Must: "A deleted skill is gone from the next listing and no longer loads, and the others stay.",
	Run: func(ctx SpecContext, r *rig) {
		r.openCatalog(ctx)
		Setup(os.Remove(r.path("plugins", "alpha", "skills", "folder", "SKILL.md")))
		Expect(r.skillList(ctx)).To(And(omit("capabilities.*.name", "alpha__review"), include("capabilities.*.name", "beta__review")))
		Expect(r.use(ctx, "get_skill", object{"name": "alpha__review"})).To(beRefused)
	},
}}}
