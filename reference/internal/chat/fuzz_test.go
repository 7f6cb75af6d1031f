package chat

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/assay/assay/vectors/wire"
)

// Whatever a file holds, it is served within the contract, which ask sees to, or not at all.
func FuzzStoredConversation(f *testing.F) {
	const meta = `{"k":"meta","v":1,"workspaceId":"` + home + `"}` + "\n"
	f.Add(meta + `{"k":"turn","role":"user","text":"hi"}` + "\n" + `{"k":"ev","e":"{}"}` + "\n" + `{"k":"end","state":"done"}` + "\n")
	f.Add(meta + `{"k":"cut"}` + "\n" + `{"k":"ev","e":"{` + "\x00\x00")
	f.Add(meta + "damaged\n" + `{"k":"end","state":"odd"}` + "\n")
	f.Add(meta + `{"k":"ev","e":"` + strings.Repeat("x", 17<<10) + `"}` + "\n")
	f.Add(strings.Replace(meta, `"v":1`, `"v":2`, 1))
	f.Fuzz(func(t *testing.T, data string) {
		r := newRig(t)
		r.plant(r.path(1), data)
		if r.status(home, wire.ContentParams{JobID: job(1)}) == statusOK {
			r.first(1)
			r.g.Expect(r.show(1).State).NotTo(Equal(stateRunning))
		}
		r.g.Expect(r.disk(1)).To(Equal(data), "reading changes nothing")
	})
}
