package git_test

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"

	"github.com/assay/assay/fakes/git"
)

// The clock in a synctest bubble is fake, so these times are exact.
func TestSlowPacesAfterTheBurst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, began := NewWithT(t), time.Now()
		git.Slow(500, 1000)(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			g.Expect(w.Write(make([]byte, 500))).To(Equal(500))
			g.Expect(time.Since(began)).To(BeZero())
			g.Expect(w.Write(make([]byte, 3000))).To(Equal(3000))
		})).ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/", nil))
		g.Expect(time.Since(began)).To(Equal(3 * time.Second))
	})
}
