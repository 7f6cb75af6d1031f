package explore

import (
	"fmt"
	"hash/fnv"
	"slices"
	"strings"

	"github.com/assay/assay/internal/scenario"
)

// A move is something that the user or the model does, in words that leave out which file or turn it is about.

// ModeMove is the choice of a mode before a prompt.
const ModeMove = "mode"

// ruledMove is a call that tries a rule of the policy.
const ruledMove = "call against the policy"

// PromptMove words the start of a turn.
func PromptMove(turn scenario.Turn) string {
	if turn.Session != "" {
		return "prompt in another session"
	}
	return "prompt"
}

// StepMove words a step of the user's.
func StepMove(step scenario.Step) string {
	switch {
	case step.To != "":
		return fmt.Sprintf("%s to %s", step.Do, step.To)
	case step.At != "" && !step.Do.Answers():
		return fmt.Sprintf("%s at %s", step.Do, step.At)
	}
	return string(step.Do)
}

// ReplyMoves words a reply of the model's, without those to its sub-agents.
func ReplyMoves(reply scenario.Reply) (moves []string) {
	if reply.Status != 0 {
		moves = append(moves, fmt.Sprint("status ", reply.Status))
	}
	if reply.RetryAfter != 0 {
		moves = append(moves, "retry-after")
	}
	if reply.Fault != "" {
		moves = append(moves, reply.Fault)
	}
	if len(reply.Calls) > 1 {
		moves = append(moves, "parallel calls")
	}
	for _, action := range reply.Actions() {
		switch {
		case action.Again != "":
			moves = append(moves, "same "+string(action.Again))
		case action.MCP != nil && action.MCP.Fault != "":
			moves = append(moves, "call "+hangingMCP)
		case action.MCP != nil:
			moves = append(moves, "call "+mcpKind)
		case action.Subagent == nil && action.Harmless == "":
			moves = append(moves, ruledMove)
		case action.Harmless != "":
			moves = append(moves, "call "+string(action.Harmless))
		default:
			moves = append(moves, "call "+action.Kind())
		}
	}
	return moves
}

// planned returns the moves that some turns provide for, sorted and each once.
func planned(turns []scenario.Turn) (moves []string) {
	var walk func([]scenario.Reply)
	walk = func(replies []scenario.Reply) {
		for _, reply := range replies {
			moves = append(moves, ReplyMoves(reply)...)
			for _, action := range reply.Actions() {
				if action.Subagent != nil {
					walk(action.Subagent.Model)
				}
			}
		}
	}
	for _, turn := range turns {
		if moves = append(moves, PromptMove(turn)); turn.Mode != "" {
			moves = append(moves, ModeMove)
		}
		walk(turn.Model)
		for _, step := range turn.User {
			moves = append(moves, StepMove(step))
		}
	}
	slices.Sort(moves)
	return slices.Compact(moves)
}

// essence leaves out of some moves what seldom tells one bug from another: the tool, the status, the moment, and plain answers.
func essence(moves []string) (kept []string) {
	for _, move := range moves {
		move, _, _ = strings.Cut(move, " at ")
		switch {
		case strings.HasPrefix(move, "status "):
			kept = append(kept, "status")
		case move == "call subagent" || !strings.HasPrefix(move, "call ") && move != "prompt" && move != "allow" && move != "reject":
			kept = append(kept, move)
		}
	}
	return kept
}

func includes(all, some []string) bool {
	return !slices.ContainsFunc(some, func(move string) bool { return !slices.Contains(all, move) })
}

// orderLength is how many moves in a row make an order.
const orderLength = 3

// orders is a set of runs of moves. There are only so many, so it does not grow for ever.
type orders map[uint64]struct{}

func ordersIn(moves []string) (keys []uint64) {
	for end := orderLength; end <= len(moves); end++ {
		hash := fnv.New64a()
		_, _ = hash.Write([]byte(strings.Join(moves[end-orderLength:end], "\n")))
		keys = append(keys, hash.Sum64())
	}
	return keys
}

func (o orders) add(moves []string) {
	for _, key := range ordersIn(moves) {
		o[key] = struct{}{}
	}
}

// novelty is the share of the orders in some moves that the set lacks.
func (o orders) novelty(moves []string) float64 {
	fresh := 0
	for _, key := range ordersIn(moves) {
		if _, known := o[key]; !known {
			fresh++
		}
	}
	return float64(fresh) / float64(len(moves))
}
