package git

import (
	"bytes"
	"compress/zlib"
	"crypto/sha1"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"sync"
)

type objectID [sha1.Size]byte

func (id objectID) String() string { return hex.EncodeToString(id[:]) }

// store writes a bare repository's files, for one caller at a time. It runs no
// git, whose plumbing is slow to start and refuses some hostile trees.
type store struct{ dir string }

// A new compressor costs a megabyte, far more than the objects it is used on.
var compressors = sync.Pool{New: func() any {
	w, _ := zlib.NewWriterLevel(nil, zlib.BestSpeed) // fails only for an unknown level
	return w
}}

func (s store) writeObject(kind string, content []byte) (objectID, error) {
	object := append(fmt.Appendf(nil, "%s %d\x00", kind, len(content)), content...)
	id := objectID(sha1.Sum(object))

	var loose bytes.Buffer
	w := compressors.Get().(*zlib.Writer)
	defer compressors.Put(w)
	w.Reset(&loose)
	if _, err := w.Write(object); err != nil {
		return id, err
	}
	if err := w.Close(); err != nil {
		return id, err
	}
	name := id.String()
	return id, s.writeFile("objects/"+name[:2]+"/"+name[2:], loose.Bytes())
}

// writeFile is atomic, because git may be reading the repository meanwhile.
func (s store) writeFile(name string, data []byte) error {
	path, staged := filepath.Join(s.dir, name), filepath.Join(s.dir, "staged")
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	if err := os.WriteFile(staged, data, 0o644); err != nil {
		return err
	}
	return os.Rename(staged, path)
}
