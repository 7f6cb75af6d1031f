package recordlink

import (
	"strings"
	"testing"

	"github.com/assay/assay/traces"
	"github.com/assay/assay/vectors/wire"
)

// A payload that breaks its schema is recorded too, and must not carry a known key into the scenario.
func FuzzAKnownKeyIsNeverRecorded(f *testing.F) {
	f.Add("job.assign", `{"jobId":"j","request":{"text":"KEY"},"repo":{}}`)
	f.Add("webhook.forward", `{"deliveryId":"KEY","body":"aGk=","sha256":"KEY","chunk":{"index":0,"count":1,"totalBytes":2}}`)
	f.Add("KEY", `["KEY",{"KEY":null}]`)
	f.Fuzz(func(t *testing.T, frameType, payload string) {
		recording := newTape()
		recording.control(wire.ConfigUpdate{LLMKey: &wire.LLMKey{Secret: canary}})
		frame := `{"seq":4,"tenantId":"own","type":` + string(wire.Marshal(frameType)) + `,"payload":` + payload + "}"
		recording.Add(traces.Entry{From: wire.Control, Data: []byte(strings.ReplaceAll(frame, "KEY", canary))})
		if steps := strings.Join(recording.steps(), "\n"); strings.Contains(steps, canary) {
			t.Errorf("the key is in %s", steps)
		}
	})
}
