package vectors

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

func TestAViolationNamesThePlaceAndRepeatsNothing(t *testing.T) {
	const head = `{"seq":1,"type":"goodbye","tenantId":"3f2b8c1e-5a4d-4e7b-9c21-0a1b2c3d4e5f","payload":`
	for frame, want := range map[string]string{
		head + `{"reason":"CANARY"}}`:             "/payload/reason must be one of",
		head + `{"reason":"restart","CANARY":1}}`: "/payload has a field",
		head + `{}}`:                                 "/payload/reason is missing",
		`{"type":"CANARY"}`:                          "/type is not a type of frame",
		`{"CANARY":1,"CANARY":2}`:                    "repeats a key, at byte 12",
		`{"CANARY":CANARY}`:                          "not JSON, at byte 10",
		`{"CANARY":1e400}`:                           "beyond",
		`{"CANARY":-9007199254740992}`:               "beyond",
		`{"CANARY":1.00000000000000000000000000001}`: "plain digits",
	} {
		got := Builtin().Validate(KindFrame, []byte(frame))
		if got == nil || !strings.Contains(got.Error(), want) || strings.Contains(got.Rule+got.Message, "CANARY") {
			t.Errorf("%s: got %+v, want %q", frame, got, want)
		}
	}
}

func TestAnUnknownKindOrGroupIsRefused(t *testing.T) {
	if got := Builtin().Validate("hello", []byte("{}")); got == nil || got.Rule != "kind" {
		t.Errorf("got %+v", got)
	}
	_, err := Builtin().Vectors("frame.absent")
	wantError(t, err, "no group")
}

func FuzzParseStrict(f *testing.F) {
	eachVector(f, func(v Vector) {
		if strings.HasPrefix(v.ID, "json.") && len(v.Bytes) < 1000 {
			f.Add(v.Bytes)
		}
	})
	many := `{"k":0`
	for i := range 40 {
		many += fmt.Sprintf(`,"%d":"%s\"é"`, i, strings.Repeat("a", i))
	}
	for _, end := range []string{`}`, `,"k":0}`, `,"31":0}`, `,"\u00339":0}`} {
		f.Add([]byte(many + end))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		before := slices.Clone(data)
		got, violation := Builtin().ParseStrict(data)
		if !bytes.Equal(before, data) {
			t.Fatal("the input changed")
		}
		if violation != nil {
			// Package jsontext has the same rules, but for those on numbers and the limits.
			ours := slices.Contains([]string{"json.size", "json.depth", "json.unsafe-integer", "json.integer-form"}, violation.Rule)
			if !ours && jsontext.Value(data).IsValid() || json.Valid(data) && violation.Rule == "json.syntax" {
				t.Fatalf("good JSON was refused: %v", violation)
			}
			return
		}
		var want any
		decoder := json.NewDecoder(bytes.NewReader(data))
		decoder.UseNumber()
		if err := decoder.Decode(&want); err != nil || !jsontext.Value(data).IsValid() || !reflect.DeepEqual(got, want) {
			t.Fatalf("got %v, but encoding/json reads %v: %v", got, want, err)
		}
	})
}

func vectorNamed(b *testing.B, group, id string) []byte {
	vectors := mustVectors(b, Builtin(), group)
	return vectors[slices.IndexFunc(vectors, func(v Vector) bool { return v.ID == id })].Bytes
}

func BenchmarkValidate(b *testing.B) {
	for _, c := range [][2]string{{"frame.heartbeat", "typical"}, {"frame.job-event", "iteration-present"}, {"frame.webhook-forward", "wh-chunk-16384-bytes"}} {
		data := vectorNamed(b, c[0], c[1])
		b.Run(c[0], func(b *testing.B) {
			b.SetBytes(int64(len(data)))
			b.ReportAllocs()
			for b.Loop() {
				if violation := Builtin().Validate(KindFrame, data); violation != nil {
					b.Fatal(violation)
				}
			}
			b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "frames/s")
		})
	}
}

// BenchmarkFirstFrame is what an agent pays at its start: the index, and the schema of hello.
func BenchmarkFirstFrame(b *testing.B) {
	hello, files := vectorNamed(b, "frame.hello", "typical"), Builtin().FS()
	for b.Loop() {
		index, err := readIndex(files, Limits{})
		if err != nil || newPack(files, index).Validate(KindFrame, hello) != nil {
			b.Fatal("hello was refused")
		}
	}
}
