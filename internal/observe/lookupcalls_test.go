//go:build linux && (amd64 || arm64)

package observe

import (
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/assay/assay/internal/history"
)

func TestLookupsAreSeenOnlyWhenAskedFor(t *testing.T) {
	const script = `cat old "$PWD/gone.json" 2>/dev/null; test -e sub/../asked; echo x >new; cat new`
	g, plain := NewWithT(t), observeKernel(t)
	plain.shell(script)
	g.Expect(plain.Lookups()).To(BeEmpty())
	plain.Close()

	o := observeKernel(t)
	o.WatchLookups()
	o.shell(script)
	o.Sync()
	in := func(name string) string { return filepath.Join(o.dir, name) }
	g.Expect(o.Lookups()).To(ContainElements(
		Lookup{Path: in("old"), Found: true, Opened: true}, Lookup{Path: in("gone.json"), Opened: true},
		Lookup{Path: in("asked")}, Lookup{Path: in("new"), Opened: true},
	))
	g.Expect(o.Polled()).To(BeFalse())
	changes := o.cfg.Log.Events().Of(history.Changed)
	g.Expect(changes).To(HaveLen(1))
	g.Expect(changes[0].File.Path).To(Equal(in("new")))
}
