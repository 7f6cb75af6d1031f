package vectors

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

func mustVectors(t testing.TB, pack *Pack, group string) []Vector {
	t.Helper()
	vectors, err := pack.Vectors(group)
	if err != nil {
		t.Fatal(err)
	}
	return vectors
}

// eachVector visits the built-in vectors. Their ids start with their group's name.
func eachVector(t testing.TB, visit func(Vector)) {
	t.Helper()
	for _, group := range Builtin().Index.Groups {
		for _, v := range mustVectors(t, Builtin(), group.Name) {
			v.ID = group.Name + "/" + v.ID
			visit(v)
		}
	}
}

func TestEachVectorBreaksExactlyTheRuleThatItNames(t *testing.T) {
	eachVector(t, func(v Vector) {
		var got, want []string
		if !v.Valid {
			want = []string{v.Rule}
		}
		value, violation := Builtin().ParseStrict(v.Bytes)
		if violation != nil {
			got = []string{violation.Rule}
		} else {
			for _, violation := range Builtin().violations(v.Kind, value) {
				got = append(got, violation.Rule)
			}
		}
		if !slices.Equal(got, want) || (violation != nil) != (v.Layer == "json") {
			t.Errorf("%s breaks %q, want %q in the layer %q", v.ID, got, want, v.Layer)
		}
	})
}

// Broken syntax leaves no value, and no valid frame is deep enough to hold nesting past the limit.
func TestALenientParserFindsAValidFrameBehindEachBreachOfStrictJSON(t *testing.T) {
	eachVector(t, func(v Vector) {
		if v.Layer != "json" || v.Rule == "json.syntax" || v.Rule == "json.depth" {
			return
		}
		var value any
		if err := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(v.Bytes, []byte("\uFEFF")))).Decode(&value); err != nil {
			t.Errorf("%s: %v", v.ID, err)
		} else if violation := Builtin().Check(v.Kind, value); violation != nil {
			t.Errorf("%s also breaks %s", v.ID, violation.Rule)
		}
	})
}

func TestNoTwoVectorsAreTheSame(t *testing.T) {
	seen := map[string]string{}
	eachVector(t, func(v Vector) {
		if other, ok := seen[string(v.Bytes)]; ok {
			t.Errorf("%s repeats %s", v.ID, other)
		}
		seen[string(v.Bytes)] = v.ID
	})
}

func TestThePackHasAtLeastTheAttestedVectors(t *testing.T) {
	type floor struct {
		prefix                string
		valid, invalid, total int
	}
	floors := []floor{
		{"frame.", 92, 294, 386}, {"body.", 1, 1, 109},
		{"frame.config-update/llm-key-", 6, 27, 0}, {"frame.webhook-forward/wh-chunk-", 9, 24, 0},
		{"frame.policy-check/", 5, 20, 0}, {"frame.policy-decision/", 5, 16, 0},
		{"body.file-list/", 1, 1, 54}, {"body.job-stream/", 1, 1, 31}, {"body.chat-session/", 1, 1, 24},
	}
	for _, group := range Builtin().Index.Groups {
		floors = append(floors, floor{group.Name + "/", 1, 1, 0})
	}
	counts := make([]floor, len(floors))
	eachVector(t, func(v Vector) {
		for i, f := range floors {
			if !strings.HasPrefix(v.ID, f.prefix) {
				continue
			}
			if v.Valid {
				counts[i].valid++
			} else {
				counts[i].invalid++
			}
		}
	})
	for i, want := range floors {
		if got := counts[i]; got.valid < want.valid || got.invalid < want.invalid || got.valid+got.invalid < want.total {
			t.Errorf("%d valid and %d invalid vectors, want at least %+v", got.valid, got.invalid, want)
		}
	}
}
