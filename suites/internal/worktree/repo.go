package worktree

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	. "github.com/assay/assay/internal/check"
)

const (
	// userBranch is a branch of the user's, one commit behind main.
	userBranch = "release"
	// Every commit has the readme. Only main has the other file.
	readme, onlyOnMain = "README.md", "src/deep/app.txt"
)

// builtRepos holds a []savedFile for each name, since building a repository takes six runs of git.
// They are kept in memory, where no target can alter them for a later check.
var builtRepos sync.Map

func (r *rig) newRepo(ctx context.Context, name string) string {
	dir := r.folder(name)
	if saved, ok := builtRepos.Load(name); ok {
		restore(dir, saved.([]savedFile))
		// Until then, plumbing such as diff-index would take every file for changed.
		Git(ctx, dir, "update-index", "--refresh")
		return dir
	}
	Git(ctx, dir, "init", "--quiet", "--template=", "--initial-branch=main")
	Put(filepath.Join(dir, readme), name, 0o644)
	commit(ctx, dir)
	Git(ctx, dir, "branch", userBranch)
	Put(filepath.Join(dir, onlyOnMain), "app", 0o644)
	Put(filepath.Join(dir, "build.sh"), "#!/bin/sh\n", 0o755)
	Setup(os.Symlink(readme, filepath.Join(dir, "link.md")))
	commit(ctx, dir)
	builtRepos.Store(name, Got(save(dir)))
	return dir
}

func commit(ctx context.Context, dir string) {
	Git(ctx, dir, "add", "--all")
	Git(ctx, dir, "-c", "user.name=assay", "-c", "user.email=assay@assay.invalid", "-c", "maintenance.auto=false", "commit", "--quiet", "--message=Work")
}

func leaveUnsavedWork(dir string) string {
	return Put(filepath.Join(dir, "unsaved.txt"), "a day's work", 0o644)
}

// A savedFile is a folder, a file with its content, or a symlink with its target.
type savedFile struct {
	path    string
	mode    fs.FileMode
	content []byte
}

func save(dir string) (files []savedFile, err error) {
	err = fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == "." {
			return err
		}
		file := savedFile{path: path, mode: Got(entry.Info()).Mode()}
		switch {
		case file.mode.IsRegular():
			file.content = Got(os.ReadFile(filepath.Join(dir, path)))
		case !file.mode.IsDir():
			file.content = []byte(Got(os.Readlink(filepath.Join(dir, path))))
		}
		files = append(files, file)
		return nil
	})
	return files, err
}

func restore(dir string, files []savedFile) {
	for _, file := range files {
		switch path := filepath.Join(dir, file.path); {
		case file.mode.IsDir():
			Setup(os.Mkdir(path, file.mode.Perm()))
		case file.mode.IsRegular():
			Setup(os.WriteFile(path, file.content, file.mode.Perm()))
		default:
			Setup(os.Symlink(string(file.content), path))
		}
	}
}
