package recordlink

import (
	"cmp"
	"maps"
	"slices"

	"github.com/assay/assay/vectors/wire"
)

// guessWorkers names, for each job that reached a worker, a scenario of the fake agent2 that ends as it did.
func guessWorkers(frames []frame) map[string]string {
	workers, chats := map[string]string{}, map[string]bool{}
	for _, f := range frames {
		job := field(f.Payload, "jobId")
		switch f.Type {
		case "job.assign":
			chats[job] = field(f.Payload, "kind") == "chat"
		case "job.accept":
			workers[job] = cmp.Or(workers[job], "until-cancelled")
		case "approval.request":
			workers[job] = "approval"
		case "job.result":
			if result, _ := wire.As[wire.JobResult](f.Frame); result.ErrorCode == "policy_denied" {
				delete(workers, job)
			} else if workers[job] != "approval" {
				workers[job] = endingIn(result.Outcome, chats[job])
			}
		}
	}
	return workers
}

func endingIn(outcome string, chat bool) string {
	switch {
	case outcome == "cancelled":
		return "until-cancelled"
	case outcome == "failed":
		// It reports a failure at once, for a job of any kind.
		return "chat-fail"
	case chat:
		return "chat-answer"
	case outcome == "pr_opened":
		return "pull-request"
	}
	return "no-change"
}

// soleWorker returns the worker that all jobs share, or "".
func soleWorker(workers map[string]string) string {
	if names := slices.Compact(slices.Sorted(maps.Values(workers))); len(names) == 1 {
		return names[0]
	}
	return ""
}
