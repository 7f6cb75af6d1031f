package mcp

import (
	"bytes"
	"compress/zlib"
	"crypto/sha1"
	"fmt"
	"path/filepath"

	. "github.com/assay/assay/internal/check"
)

// firstCommit is a branch behind main, so that a tool which compares with it has something to show too.
const firstCommit = "start"

// writeRepository makes two commits with word in all that a tool could show: names, messages and content.
// It returns the files of the objects. Having git make them would take eight processes, and most of the suite's time.
func writeRepository(dir, word string) (objects []string) {
	put := func(name, content string) string { return Put(filepath.Join(dir, name), content, 0o644) }
	deflate := zlib.NewWriter(nil)
	store := func(kind, content string) [sha1.Size]byte {
		object := fmt.Appendf(nil, "%s %d\x00%s", kind, len(content), content)
		var packed bytes.Buffer
		deflate.Reset(&packed)
		Got(deflate.Write(object))
		Setup(deflate.Close())
		id := sha1.Sum(object)
		objects = append(objects, put(fmt.Sprintf(".git/objects/%x/%x", id[:1], id[1:]), packed.String()))
		return id
	}
	const someone = "assay <assay@example.invalid> 1700000000 +0000"
	var parent string
	for _, branch := range []string{firstCommit, "main"} {
		content := word + " on " + branch + "\n"
		put(word+".txt", content)
		blob := store("blob", content)
		tree := store("tree", "100644 "+word+".txt\x00"+string(blob[:]))
		commit := store("commit", fmt.Sprintf("tree %x\n%sauthor %s\ncommitter %[3]s\n\n%s\n", tree, parent, someone, word))
		put(".git/refs/heads/"+branch, fmt.Sprintf("%x\n", commit))
		parent = fmt.Sprintf("parent %x\n", commit)
	}
	put(".git/HEAD", "ref: refs/heads/main\n")
	put(".git/config", "[core]\n\trepositoryformatversion = 0\n\tbare = false\n")
	return objects
}
