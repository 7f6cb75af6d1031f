package worker

import (
	"encoding/json"

	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/vectors"
	"github.com/assay/assay/vectors/wire"
)

// A filter decides what becomes of each frame that a worker sends for one job.
type filter struct {
	pack                   *vectors.Pack
	faults                 fault.Set
	tenant, workspace, job string
	// lookup finds the id that an approval request lacks, or "".
	lookup func(wire.ApprovalRequest) string

	filesChanged int
}

// unchecked is a payload as the worker wrote it.
type unchecked struct {
	json.RawMessage
	frameType string
}

func (u unchecked) FrameType() string { return u.frameType }

// admit returns the payload to forward, or nil. An invalid result turns into a failure.
func (f *filter) admit(data []byte) wire.Payload {
	var frame wire.Frame
	var names struct {
		JobID             string          `json:"jobId"`
		FilesChangedCount json.RawMessage `json:"filesChangedCount"`
	}
	if json.Unmarshal(data, &frame) != nil || json.Unmarshal(frame.Payload, &names) != nil {
		return nil
	}
	if frame.Type == (wire.ApprovalRequest{}).FrameType() && names.JobID == f.job {
		data = f.complete(data, &frame)
	}
	valid := f.pack.Validate(vectors.KindFrame, data) == nil
	payload := f.decode(frame)
	isResult := frame.Type == wire.JobResult{}.FrameType()
	ours := frame.TenantID == f.tenant && frame.WorkspaceID == f.workspace && names.JobID == f.job
	switch {
	case !isResult && (!valid || payload == nil) && f.faults.On(fault.AnyWorkerFrame):
		return unchecked{frame.Payload, frame.Type}
	case !ours && !f.faults.On(fault.AnyWorkerTenant):
		return nil
	case isResult && (payload == nil || !valid && !f.faults.On(fault.AnyPRURL)):
		return wire.JobResult{JobID: f.job, Outcome: "failed", ErrorCode: "worker_protocol"}
	case !isResult && !valid:
		return nil
	}
	switch p := payload.(type) {
	case wire.JobEvent:
		f.filesChanged = max(f.filesChanged, p.FilesChanged)
	case wire.JobResult:
		if names.FilesChangedCount == nil && !f.faults.On(fault.NoFilesCount) {
			p.FilesChangedCount = f.filesChanged
		}
		return p
	}
	return payload
}

// decode returns nil for a type that a worker may not send. What is forwarded is encoded
// afresh, under this job's id.
func (f *filter) decode(frame wire.Frame) wire.Payload {
	if p, ok := wire.As[wire.JobEvent](frame); ok {
		p.JobID = f.job
		return p
	}
	if p, ok := wire.As[wire.AuditEvent](frame); ok {
		p.JobID = f.job
		return p
	}
	if p, ok := wire.As[wire.ApprovalRequest](frame); ok {
		p.JobID = f.job
		return p
	}
	if p, ok := wire.As[wire.JobResult](frame); ok {
		p.JobID = f.job
		return p
	}
	return nil
}

// complete adds a missing approvalId. It keeps all else, so that the frame is still held to the whole schema.
func (f *filter) complete(data []byte, frame *wire.Frame) []byte {
	request, ok := wire.As[wire.ApprovalRequest](*frame)
	if !ok || request.ApprovalID != "" || f.faults.On(fault.NoApprovalLookup) {
		return data
	}
	value, violation := f.pack.ParseStrict(data)
	whole, _ := value.(map[string]any)
	payload, ok := whole["payload"].(map[string]any)
	if violation != nil || !ok {
		return data
	}
	payload["approvalId"] = f.lookup(request)
	frame.Payload = wire.Marshal(payload)
	return wire.Marshal(whole)
}
