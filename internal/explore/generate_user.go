package explore

import (
	"slices"

	"github.com/assay/assay/internal/scenario"
)

var waysToLeave = []scenario.UserAction{scenario.Restart, scenario.NewSession, scenario.CloseInput, scenario.Terminate, scenario.Interrupt, scenario.Kill}

func (d *draft) step(step scenario.Step) {
	d.turn.User, d.order = append(d.turn.User, step), append(d.order, StepMove(step))
}

func (d *draft) asksAbout(kind string) bool { return d.Asking && slices.Contains(d.Asks, kind) }

// decide has the user deal with the question about a call, if one is due, and reports whether the call may go ahead.
func (d *draft) decide(asked bool) (allowed bool) {
	if !asked || d.over {
		return !d.over
	}
	for d.chance(d.unrest) && d.interfere(scenario.Asked) {
		if d.over {
			return false
		}
		// The question stays open, and the next step is for the same one.
		if !d.chance(.3) {
			break
		}
	}
	if d.sometimes(lateAnswers, .15) {
		d.step(scenario.Step{Do: scenario.Hold})
		d.held++
		return false
	}
	answer := d.answer()
	d.step(scenario.Step{Do: answer})
	if d.answered = true; d.chance(d.unrest / 3) {
		d.interfere("") // It crosses with what the answer sets off.
	}
	return answer == scenario.Allow || answer == scenario.AllowAlways
}

func (d *draft) answer() scenario.UserAction {
	switch {
	case d.sometimes(allowances, .35):
		d.lingers = max(d.lingers, 2)
		return scenario.AllowAlways
	case d.sometimes(faultyAnswers, .35):
		return pick(d, scenario.Dismiss, scenario.Dismiss, scenario.Fail, scenario.UnknownOption)
	case d.sometimes(refusals, .5):
		return scenario.Reject
	}
	return scenario.Allow
}

// lateAnswer is mostly a consent, since that is the one that can do harm.
func (d *draft) lateAnswer() scenario.UserAction {
	if answer := d.answer(); answer == scenario.AllowAlways || d.chance(.3) {
		return answer
	}
	return scenario.Allow
}

// interfere has the user do something at an event that it does not call for, and reports whether there was such a thing.
func (d *draft) interfere(at scenario.Event) bool {
	var choices []scenario.Step
	add := func(possible bool, weight int, step scenario.Step) {
		if possible {
			choices = append(choices, slices.Repeat([]scenario.Step{step}, weight)...)
		}
	}
	inTurn := at != scenario.Answered
	add(d.uses[stops] && inTurn, 6, scenario.Step{Do: scenario.Cancel})
	add(d.uses[stops] && !inTurn && d.Editor, 1, scenario.Step{Do: scenario.Cancel})
	add(d.uses[newPrompts] && inTurn || d.uses[sessions] && inTurn, 4, scenario.Step{Do: scenario.NextPrompt})
	add(d.uses[modes] && d.isInOtherMode(), 6, scenario.Step{Do: scenario.SetMode})
	add(d.uses[modes], 2, scenario.Step{Do: scenario.SetMode})
	add(d.uses[closing], 3, scenario.Step{Do: scenario.CloseSession})
	add(d.uses[restarts] && at == scenario.Running, 6, scenario.Step{Do: scenario.Restart})
	add(d.uses[restarts] && inTurn, 3, scenario.Step{Do: scenario.Restart})
	add(d.uses[restarts] && !inTurn && d.Restarting, 8, scenario.Step{Do: scenario.Restart})
	add(d.uses[pauses], 2, scenario.Step{Do: scenario.Pause})
	add(d.held > 0, 12, scenario.Step{To: scenario.ToHeld})
	add(d.uses[secondAnswers] && d.answered, 4, scenario.Step{To: scenario.ToAnswered})
	if len(choices) == 0 {
		return false
	}
	step := pick(d, choices...)
	// A step for the question that is open already must not wait for another.
	if last := len(d.turn.User) - 1; at != scenario.Asked || last < 0 || !d.standsAtQuestion() {
		step.At = at
	}
	switch {
	case step.To == scenario.ToHeld:
		step.Do, d.held = d.lateAnswer(), d.held-1
	case step.To == scenario.ToAnswered:
		step.Do = pick(d, scenario.Allow, scenario.Reject)
	case step.Do == scenario.SetMode:
		step.Mode = d.nextMode()
	case step.Do == scenario.Restart:
		step.Do, d.over, d.held, d.answered = d.wayToLeave(), true, 0, false
	case step.Do == scenario.NextPrompt:
		if d.over, d.leftOpen = true, true; at == scenario.Asked {
			d.held++
		}
	case step.Do == scenario.Cancel || step.Do == scenario.CloseSession:
		d.step(step)
		if d.over = true; inTurn {
			d.afterStop(at)
		}
		return true
	}
	d.step(step)
	return true
}

// standsAtQuestion reports whether a step has waited for a question, and none has dealt with it.
func (d *draft) standsAtQuestion() bool {
	for _, step := range slices.Backward(d.turn.User) {
		switch {
		case step.To == "" && step.Do.Answers():
			return false
		case step.At != "":
			return step.At == scenario.Asked
		}
	}
	return false
}

func (d *draft) wayToLeave() scenario.UserAction {
	ways := []scenario.UserAction{scenario.Terminate, scenario.Terminate, scenario.Kill, scenario.Interrupt}
	if d.Restarting {
		ways = append(ways, scenario.Restart, scenario.Restart, scenario.Restart, scenario.NewSession)
	}
	if d.HangUp {
		ways = append(ways, scenario.CloseInput, scenario.CloseInput, scenario.CloseInput)
	}
	return pick(d, ways...)
}

// afterStop adds what can cross with Stop.
func (d *draft) afterStop(at scenario.Event) {
	switch {
	case at == scenario.Asked && d.sometimes(lateAnswers, .45):
		d.step(scenario.Step{Do: d.lateAnswer()})
	case at == scenario.Asked && d.sometimes(lateAnswers, .8):
		d.step(scenario.Step{Do: scenario.Hold})
		d.held++
	case d.Editor && d.chance(.1):
		d.step(scenario.Step{Do: scenario.Cancel})
	}
	if d.sometimes(newPrompts, .4) {
		d.step(scenario.Step{Do: scenario.NextPrompt})
		d.leftOpen = true
	}
}
