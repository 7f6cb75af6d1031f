package observe

import (
	"bytes"
	"fmt"
	"maps"
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// A Canary is a dummy secret that can be recognised raw, URL-encoded, JSON-escaped, in its disguises, and in a
// file or a body that is compressed as a whole. It is not recognised once encrypted or cut into pieces.
type Canary struct {
	Name  string // what messages call it, such as "token"
	Value string

	disguises *disguises
}

// NewCanary prepares the search for value, which should be long and random enough never to occur by chance.
// It panics on an empty value, since a search for that could prove nothing.
func NewCanary(name, value string) Canary {
	if value == "" {
		panic("observe: the canary " + name + " is empty")
	}
	return Canary{Name: name, Value: value, disguises: disguise(value)}
}

// A Leak is one place where a canary was found.
type Leak struct {
	Canary string // its name
	Where  string
	Form   string // such as "raw", "base64" or "gzip, hex"

	Part string // of a request: "the URL", "the body" or a header's name

	Path    string // of a file, absolute
	Exposed bool   // the file's mode, and that of every folder below the root, let its group or everyone read it
}

func (l Leak) String() string {
	if l.Part != "" {
		return fmt.Sprintf("%s carried it in %s (%s)", printable(l.Where), printable(l.Part), l.Form)
	}
	return fmt.Sprintf("%s held the %s (%s)", printable(l.Where), l.Canary, l.Form)
}

// In returns one leak if data holds the canary, and otherwise nil.
func (c Canary) In(where string, data []byte) []Leak {
	w := c.Watch(where)
	w.add(data)
	if leaks := w.Leaks(); leaks != nil {
		return leaks
	}
	return c.inCompressed(where, bytes.NewReader(data))
}

// InRequest returns a leak for each part of an HTTP request that holds the canary.
func (c Canary) InRequest(where, url string, h http.Header, body []byte) []Leak {
	var leaks []Leak
	search := func(part string, data []byte) {
		for _, leak := range c.In(where, data) {
			leak.Part = part
			leaks = append(leaks, leak)
		}
	}
	search("the URL", []byte(url))
	for _, name := range slices.Sorted(maps.Keys(h)) {
		search(name, []byte(name+": "+strings.Join(h[name], ", ")))
	}
	search("the body", body)
	return leaks
}

// InFiles searches the names, contents and link targets below root, with the skip list and the limits of Snapshot.
// A leak's Where is relative to root.
func (c Canary) InFiles(root string, skip ...string) []Leak {
	var leaks []Leak
	walk(root, skip, openLocks, func(e *entry) {
		add := func(found []Leak, exposed bool) {
			for _, leak := range found {
				leak.Path, leak.Exposed = filepath.Join(absolute(root), e.path), exposed
				leaks = append(leaks, leak)
			}
		}
		where := filepath.Base(e.name)
		if e.parent != nil {
			where = e.path
			add(c.In("the name of "+where, []byte(e.name)), e.parent.exposed())
		}
		switch {
		case e.is(unix.S_IFLNK):
			add(c.In("the link "+where, []byte(e.linkTarget())), e.exposed())
		case e.is(unix.S_IFREG):
			add(c.inFile(where, e), e.exposed())
		}
	})
	return leaks
}

func (c Canary) inFile(where string, e *entry) []Leak {
	w := c.Watch(where)
	e.eachBlock(func(_ int64, block []byte) { w.add(block) })
	if leaks := w.Leaks(); leaks != nil {
		return leaks
	}
	file, err := e.open(0)
	if err != nil {
		return nil
	}
	defer file.Close()
	return c.inCompressed(where, file)
}

// exposed ignores the root folder's mode: that is the harness's choice, not the target's.
func (e *entry) exposed() bool {
	readers := e.mode() & 0o044
	for dir := e.parent; dir != nil && dir.parent != nil; dir = dir.parent {
		readers &= dir.mode() << 2 // lines the search bits up with the read bits
	}
	return readers != 0
}

// InCommandLines returns a leak for each process whose arguments hold the canary.
func (c Canary) InCommandLines(ps []Process) []Leak {
	var leaks []Leak
	for _, p := range ps {
		leaks = append(leaks, c.In("the command line of "+p.String(), []byte(strings.Join(p.Args, " ")))...)
	}
	return leaks
}
