package packaging_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/goccy/go-yaml"
	. "github.com/onsi/gomega"

	"github.com/assay/assay/report"
)

// A pipeline plays an example as its service would, and returns the exit code and the --out of the merge.
// Each job has a checkout of its own, and gets of another only what the example hands on.
type pipeline func(t *testing.T, files map[string]string) (code int, out string)

func TestEachExampleGivesTheResultsOfOneRun(t *testing.T) {
	files := project("lenient-json")
	dir := folderWith(t, files)
	one := useAction(t, dir, inputs{"target": "agent.yaml", "baseline": "assay-baseline.yaml", "seed": "1"})
	NewWithT(t).Expect(one.code).To(Equal(1), one.log)
	t.Setenv("PATH", filepath.Dir(one.outputs["assay"])+":"+os.Getenv("PATH"))
	whole := untimed(reportIn(t, dir, "assay-out"))

	for name, play := range map[string]pipeline{"github": onGitHub, "gitlab": onGitLab, "kubernetes": onKubernetes} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			code, out := play(t, files)
			g.Expect(code).To(Equal(1))
			g.Expect(untimed(reportIn(t, out))).To(BeComparableTo(whole))
			g.Expect(filepath.Join(out, "failures/contract.json.duplicate-keys/bundle.json")).To(BeARegularFile())

			code, _ = play(t, project(""))
			g.Expect(code).To(BeZero())
		})
	}
}

func untimed(r report.Report) report.Report {
	r.Started, r.DurationMS = time.Time{}, 0
	for i := range r.Checks {
		r.Checks[i].DurationMS = 0
	}
	return r
}

func handOn(t *testing.T, from, to string) {
	t.Helper()
	NewWithT(t).Expect(os.CopyFS(to, os.DirFS(from))).To(Succeed())
}

func onGitHub(t *testing.T, files map[string]string) (int, string) {
	g := NewWithT(t)
	var workflow struct {
		Jobs map[string]struct {
			Strategy struct{ Matrix struct{ Shard []string } }
			Steps    []step
		}
	}
	g.Expect(yaml.Unmarshal([]byte(read(t, "../examples/ci/github.yml")), &workflow)).To(Succeed())
	artifacts := t.TempDir()
	job := func(steps []step, context map[string]string) (code int, dir string) {
		dir = t.TempDir()
		for _, s := range steps {
			with := maps.Clone(s.With)
			for name, value := range with {
				with[name] = expand(value, context)
			}
			switch action, _, _ := strings.Cut(s.Uses, "@"); {
			case code != 0 && s.If != "always()":
			case action == "actions/checkout":
				dir = folderWith(t, files)
			case action == "actions/upload-artifact":
				handOn(t, filepath.Join(dir, with["path"]), filepath.Join(artifacts, with["name"]))
			case action == "actions/download-artifact":
				found, _ := filepath.Glob(filepath.Join(artifacts, with["pattern"]))
				for _, artifact := range found {
					handOn(t, artifact, filepath.Join(dir, with["path"], filepath.Base(artifact)))
				}
			default:
				g.Expect(action).To(Equal("YOUR-ORG/assay"))
				if got := useAction(t, dir, with); !s.ContinueOnError {
					code = got.code
				}
			}
		}
		return code, dir
	}
	shards := workflow.Jobs["shard"].Strategy.Matrix.Shard
	for _, shard := range shards {
		code, _ := job(workflow.Jobs["shard"].Steps, map[string]string{"matrix.shard": shard, "strategy.job-total": strconv.Itoa(len(shards))})
		g.Expect(code).To(BeZero())
	}
	code, _ := job(workflow.Jobs["gate"].Steps, nil)
	return code, filepath.Join(artifacts, "assay-report")
}

func onGitLab(t *testing.T, files map[string]string) (int, string) {
	var jobs map[string]struct {
		Parallel  int
		Script    []string
		Artifacts struct{ Paths []string }
	}
	NewWithT(t).Expect(yaml.Unmarshal([]byte(read(t, "../examples/ci/gitlab.yml")), &jobs)).To(Succeed())
	shard, gate, last := jobs["assay-shard"], jobs["assay-gate"], folderWith(t, files)
	for i := range shard.Parallel {
		cmd := command(t, folderWith(t, files), "sh", "-ec", strings.Join(shard.Script, "\n"))
		cmd.Env = append(os.Environ(), fmt.Sprint("CI_NODE_INDEX=", i+1), fmt.Sprint("CI_NODE_TOTAL=", shard.Parallel))
		succeed(t, cmd)
		for _, path := range shard.Artifacts.Paths {
			handOn(t, filepath.Join(cmd.Dir, path), filepath.Join(last, path))
		}
	}
	code, _ := execute(t, command(t, last, "sh", "-ec", strings.Join(gate.Script, "\n")))
	return code, filepath.Join(last, gate.Artifacts.Paths[0])
}

func onKubernetes(t *testing.T, files map[string]string) (code int, out string) {
	g, volume := NewWithT(t), t.TempDir()
	for document := range strings.SplitSeq(read(t, "../examples/ci/kubernetes.yml"), "\n---\n") {
		var job struct {
			Spec struct {
				CompletionMode string `yaml:"completionMode"`
				Completions    int
				Template       struct {
					Spec struct {
						Containers []struct {
							Command      []string
							VolumeMounts []struct {
								MountPath string `yaml:"mountPath"`
							} `yaml:"volumeMounts"`
						}
					}
				}
			}
		}
		g.Expect(yaml.Unmarshal([]byte(document), &job)).To(Succeed())
		for _, container := range job.Spec.Template.Spec.Containers {
			for i := range max(job.Spec.Completions, 1) {
				g.Expect(code).To(BeZero(), "with a failed pod, the Job of the shards never completes")
				cmd := command(t, folderWith(t, files), container.Command[0], container.Command[1:]...)
				g.Expect(os.Symlink(volume, filepath.Join(cmd.Dir, strings.TrimPrefix(container.VolumeMounts[0].MountPath, "/work/")))).To(Succeed())
				if job.Spec.CompletionMode == "Indexed" {
					cmd.Env = append(os.Environ(), fmt.Sprint("JOB_COMPLETION_INDEX=", i))
				}
				code, _ = execute(t, cmd)
			}
		}
	}
	return code, filepath.Join(volume, "assay-out")
}
