package reference

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"
)

func TestContractAnswersEachLine(t *testing.T) {
	const frame = `{%s"seq":1,"type":"heartbeat","tenantId":"11111111-1111-4111-8111-111111111111","payload":{}}`
	var in string
	for i, extra := range []string{"", `"seq":1,`, `"other":1,`} {
		in += fmt.Sprintf(`{"id":"v%d","kind":"frame","base64":%q}`+"\n", i, base64.StdEncoding.EncodeToString(fmt.Appendf(nil, frame, extra)))
	}
	for fault, verdicts := range map[string][]bool{
		"":             {true, false, false},
		"lenient-json": {true, true, false},
		"skip-schema":  {true, false, true},
	} {
		var want string
		for i, valid := range verdicts {
			want += fmt.Sprintf(`{"id":"v%d","valid":%t}`+"\n", i, valid)
		}
		var out strings.Builder
		code := Run(t.Context(), "contract", []string{"--fault", fault, "--contract", ""}, Stdio{In: strings.NewReader(in), Out: &out, Err: &out})
		if code != 0 || out.String() != want {
			t.Errorf("fault %q: exit %d and\n%swant\n%s", fault, code, &out, want)
		}
	}
}

func TestContractNamesABrokenLine(t *testing.T) {
	var out strings.Builder
	if code := Run(t.Context(), "contract", nil, Stdio{In: strings.NewReader("{}\n"), Err: &out}); code != 1 || !strings.Contains(out.String(), "line 1") {
		t.Errorf("exit %d, %q", code, &out)
	}
}
