package journal

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
)

func holding(t *testing.T, data string) File[int] {
	file := File[int]{Path: filepath.Join(t.TempDir(), "log.jsonl")}
	NewWithT(t).Expect(os.WriteFile(file.Path, []byte(data), 0o600)).To(Succeed())
	return file
}

func TestOpenCutsADamagedTail(t *testing.T) {
	g := NewWithT(t)
	for _, tail := range []string{"", "3", `{"a`, "\x00\x00", "3\x00\x00", "\x00\x003\n", "{\n\x00"} {
		file := holding(t, "1\n2\n"+tail)
		var read []int
		g.Expect(file.Read(func(n int) bool { read = append(read, n); return true })).To(Succeed())
		g.Expect(read).To(Equal([]int{1, 2}))
		writer, err := file.Open()
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(writer.Append(4, 5)).To(Succeed())
		g.Expect(writer.Close()).To(Succeed())
		g.Expect(os.ReadFile(file.Path)).To(BeEquivalentTo("1\n2\n4\n5\n"))
	}
}

func TestOtherDamageIsReportedAndLeft(t *testing.T) {
	g := NewWithT(t)
	for _, data := range []string{"1\n{\n3\n", "1\n\"of another type\"\n"} {
		file := holding(t, data)
		g.Expect(file.Open()).Error().To(MatchError(ErrDamaged))
		g.Expect(os.ReadFile(file.Path)).To(BeEquivalentTo(data))
	}
}
