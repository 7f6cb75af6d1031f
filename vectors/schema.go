package vectors

import (
	"io/fs"
	"strings"
	"sync"

	"github.com/assay/assay/internal/schema"
)

type lazySchema func() (*schema.Schema, error)

func lazily(set *schema.Set, file string) lazySchema {
	return sync.OnceValues(func() (*schema.Schema, error) { return set.Compile(file) })
}

// schemaFiles is the schema.Source of a pack.
type schemaFiles struct {
	files fs.FS
	byID  func() map[string]string
}

func newSchemaSet(files fs.FS) *schema.Set {
	return schema.NewSet(schemaFiles{files, sync.OnceValue(func() map[string]string { return filesByID(files) })})
}

func (s schemaFiles) Document(file string) (document any, err error) {
	err = readJSON(s.files, file, &document)
	return document, err
}

func (s schemaFiles) FileWithID(address string) (string, bool) {
	file, found := s.byID()[address]
	return file, found
}

func filesByID(files fs.FS) map[string]string {
	byID := map[string]string{}
	// A file that cannot be read has no id.
	_ = fs.WalkDir(files, ".", func(name string, _ fs.DirEntry, _ error) error {
		var head struct {
			ID string `json:"$id"`
		}
		if readJSON(files, name, &head) == nil {
			byID[strings.TrimSuffix(head.ID, "#")] = name
		}
		return nil
	})
	return byID
}
