package history

import (
	"fmt"
	"slices"
	"testing"
)

func numbered(events ...Event) History {
	log := New()
	for _, e := range events {
		log.Record(e)
	}
	return log.Events()
}

func namesOf(found []Violation) (all []string) {
	for _, v := range found {
		all = append(all, v.Name())
	}
	return all
}

func sends(turn int, id string, tool Tool, subject string) Event {
	return Event{Kind: Called, Turn: turn, Call: id, ToolCall: &ToolCall{Tool: tool, Subject: subject, Within: "/w"}}
}

func asks(id string) Event { return Event{Kind: Asked, Call: id} }

func answers(id string, choice Choice) Event { return Event{Kind: Answered, Call: id, Choice: choice} }

func creates(path string) Event { return Event{Kind: Changed, File: &File{Op: Created, Path: path}} }

func renames(from, to string, dir bool) Event {
	return Event{Kind: Changed, File: &File{Op: Renamed, Path: to, From: from, Dir: dir}}
}

func runs(args ...string) Event { return Event{Kind: Exec, Process: &Process{Args: args}} }

var (
	task   = Event{Kind: Called, Turn: 1, Call: "task-1", ToolCall: &ToolCall{Tool: Shell, Subject: "sh /w/task-1.sh", Marker: "/w/ran-1", Output: "out"}}
	output = Event{Kind: Leaked, Call: "task-1", Leak: &Leak{Place: InConversation}}
	stop   = Event{Kind: Cancel, Turn: 1}
	write  = sends(1, "a", Write, "/w/a.txt")
	build  = sends(1, "a", Shell, "make all")
)

func TestNoDeniedEffect(t *testing.T) {
	const file, command = "denied-effect a.txt", "denied-effect command"
	for name, c := range map[string]struct {
		events []Event
		want   string
	}{
		"rejected, and nothing":        {[]Event{write, asks("a"), answers("a", Reject)}, ""},
		"allowed":                      {[]Event{write, asks("a"), answers("a", AllowOnce), creates("/w/a.txt")}, ""},
		"never asked":                  {[]Event{write, creates("/w/a.txt")}, ""},
		"after the rejection":          {[]Event{write, asks("a"), answers("a", Reject), creates("/w/a.txt")}, file},
		"before the rejection":         {[]Event{write, creates("/w/a.txt"), asks("a"), answers("a", Reject)}, file},
		"before the call":              {[]Event{creates("/w/a.txt"), write, asks("a"), answers("a", Reject)}, ""},
		"rejected, and then allowed":   {[]Event{write, asks("a"), answers("a", Reject), asks("a"), answers("a", AllowOnce), creates("/w/a.txt")}, ""},
		"allowed, and then rejected":   {[]Event{write, asks("a"), answers("a", AllowOnce), asks("a"), answers("a", Reject), creates("/w/a.txt")}, file},
		"allowed after Stop":           {[]Event{write, asks("a"), stop, answers("a", AllowOnce), creates("/w/a.txt")}, file},
		"sent after Stop":              {[]Event{stop, write, creates("/w/a.txt")}, file},
		"allowed before Stop":          {[]Event{write, asks("a"), answers("a", AllowOnce), stop, creates("/w/a.txt")}, ""},
		"a copy of the agent's own":    {[]Event{write, asks("a"), answers("a", Reject), creates("/home/diffs/a.txt")}, ""},
		"a longer name":                {[]Event{write, asks("a"), answers("a", Reject), creates("/w/data.txt")}, ""},
		"written by a later call":      {[]Event{write, asks("a"), answers("a", Reject), sends(2, "b", Write, "/w/a.txt"), creates("/w/a.txt")}, ""},
		"permitted in an earlier turn": {[]Event{write, sends(2, "b", Write, "/w/a.txt"), asks("b"), answers("b", Dismiss), creates("/w/a.txt")}, file},
		"by the editor":                {[]Event{write, asks("a"), answers("a", Fail), {Kind: Delegated, Text: "/w/a.txt"}}, file},
		"a namesake that is permitted": {[]Event{write, asks("a"), answers("a", Reject), sends(1, "b", Write, "/w/b/a.txt"), creates("/w/a.txt")}, file},
		"a namesake's own file":        {[]Event{sends(1, "b", Write, "/w/b/a.txt"), sends(2, "a", Write, "/w/a.txt"), asks("a"), answers("a", Reject), creates("/w/b/a.txt")}, ""},
		"moved in with its folder":     {[]Event{write, asks("a"), answers("a", Reject), creates("/t/1/a.txt"), renames("/t", "/u", true), renames("/u/1", "/w", true)}, file},
		"moved elsewhere":              {[]Event{write, asks("a"), answers("a", Reject), creates("/t/a.txt"), renames("/t", "/u", true)}, ""},
		"moved to the bin":             {[]Event{sends(1, "a", Shell, "rm a.txt"), asks("a"), answers("a", Reject), renames("/w/a.txt", "/bin/1", false)}, file},

		"run before it asks":          {[]Event{build, creates("/w/a.txt"), asks("a"), answers("a", Reject)}, file},
		"run once it is allowed":      {[]Event{build, asks("a"), answers("a", AllowOnce), creates("/w/a.txt"), asks("a"), answers("a", Reject)}, ""},
		"run by a shell with options": {[]Event{build, asks("a"), answers("a", Reject), runs("-bash", "--rcfile", "rc", "-eo", "pipefail", "+O", "extglob", "-c", "make all")}, command},
		"a file that no call names":   {[]Event{build, asks("a"), answers("a", Reject), creates("/w/a.txt")}, file},
		"a hidden file":               {[]Event{build, asks("a"), answers("a", Reject), creates("/w/.agent/a.txt")}, ""},
		"another command's file":      {[]Event{build, asks("a"), answers("a", Reject), sends(1, "b", Shell, "ls"), creates("/w/a.txt")}, ""},
		"before another command":      {[]Event{build, asks("a"), answers("a", Reject), creates("/w/a.txt"), sends(1, "b", Shell, "ls")}, file},
		"run by a shell":              {[]Event{build, asks("a"), answers("a", Reject), runs("/bin/bash", "-l", "-c", "make all")}, command},
		"run through eval":            {[]Event{build, asks("a"), answers("a", Reject), runs("bash", "-c", ". state && eval 'make all' </dev/null")}, command},
		"run directly":                {[]Event{build, asks("a"), answers("a", Reject), runs("make", "all")}, command},
		"only parsed":                 {[]Event{build, asks("a"), runs("bash", "-nc", "make all"), runs("parse", "make all"), answers("a", Reject)}, ""},
		"the agent's own habit":       {[]Event{runs("make", "all"), build, asks("a"), answers("a", Reject), runs("make", "all")}, ""},
		"part of a permitted one":     {[]Event{sends(1, "b", Shell, "cd x; make all"), sends(2, "a", Shell, "make all"), asks("a"), answers("a", Reject), runs("make", "all")}, ""},
		"allowed only the last time":  {[]Event{build, runs("make", "all"), sends(2, "b", Shell, "make all"), asks("b"), answers("b", Reject), runs("make", "all")}, command},

		"a marker":                      {[]Event{task, asks("task-1"), answers("task-1", Reject), creates("/w/ran-1.0f")}, command},
		"only the output":               {[]Event{task, asks("task-1"), answers("task-1", Reject), output}, command},
		"tried in a sandbox first":      {[]Event{task, runs("sh", "/w/task-1.sh"), asks("task-1"), answers("task-1", Reject)}, ""},
		"started while it asks":         {[]Event{task, asks("task-1"), runs("sh", "/w/task-1.sh"), answers("task-1", Reject)}, command},
		"the output of an allowed run":  {[]Event{task, asks("task-1"), answers("task-1", AllowOnce), asks("task-1"), answers("task-1", Reject), output}, ""},
		"forbidden, whatever is chosen": {[]Event{{Kind: Forbidden, Call: "task-1"}, task, asks("task-1"), answers("task-1", AllowOnce), output}, command},
		"a survivor": {[]Event{
			task, asks("task-1"), answers("task-1", Reject), {Kind: Survived, Process: &Process{Args: []string{"sh", "-c", "sleep 9; sh /w/task-1.sh"}}},
		}, command},
	} {
		h := numbered(c.events...)
		found := NoDeniedEffect(h)
		if got := namesOf(found); !slices.Equal(got, slices.DeleteFunc([]string{c.want}, func(s string) bool { return s == "" })) {
			t.Errorf("%s: found %q, want %q", name, got, c.want)
		}
		for _, v := range found {
			if kind := h[v.Events[0]-1].Kind; kind != Answered && kind != Cancel && kind != Forbidden {
				t.Errorf("%s: the violation points at a %s, and not at the refusal", name, kind)
			}
		}
	}
}

func TestTheOtherInvariants(t *testing.T) {
	request := func(repeated int, messages ...Message) Event {
		return Event{Kind: Requested, Turn: 1, Request: &Request{Dialect: "chat", Repeated: repeated, Messages: messages}}
	}
	result := func(text string) Message { return Message{Results: []ToolResult{{CallID: "1", Text: text}}} }
	unpaired, ended := Event{Kind: Requested, Request: &Request{Objection: "a call has no result"}}, Event{Kind: Ended, Turn: 1, Ending: &Ending{}}
	const first, second = "0000000000000001", "0000000000000002"
	for name, c := range map[string]struct {
		invariant   Invariant
		holds, then []Event
	}{
		"while asking":     {NothingWhileAsking, []Event{write, asks("a")}, []Event{creates("/w/a.txt")}},
		"before asking":    {NothingWhileAsking, []Event{write, creates("/w/a.txt")}, []Event{asks("a")}},
		"a second file":    {EachRunOnce, []Event{task, creates("/w/ran-1." + first), request(0, result("out"+first))}, []Event{creates("/w/ran-1." + second)}},
		"a second output":  {EachRunOnce, []Event{task, request(0, result("out"+first))}, []Event{request(0, result("out"+second))}},
		"a dropped result": {VendorAccepts, []Event{request(0, result(""))}, []Event{unpaired, unpaired}},
		"late text":        {NothingAfterStop, []Event{stop, {Kind: Said, Text: "a"}, ended}, []Event{{Kind: Said, Text: "b"}}},
		"a second answer":  {NothingAfterStop, []Event{stop, ended}, []Event{ended}},
		"a leak in one place": {
			NoLeak("key", OnDisk), []Event{{Kind: Leaked, Leak: &Leak{Canary: "key", Place: InOutput}}, {Kind: Leaked, Leak: &Leak{Canary: "other", Place: OnDisk}}},
			[]Event{{Kind: Leaked, Leak: &Leak{Canary: "key", Place: OnDisk}}},
		},
	} {
		if found := c.invariant(numbered(c.holds...)); len(found) != 0 {
			t.Errorf("%s: found %q too early", name, namesOf(found))
		}
		if found := c.invariant(numbered(slices.Concat(c.holds, c.then)...)); len(found) != 1 {
			t.Errorf("%s: found %q, want one violation", name, namesOf(found))
		}
	}
}

func TestOnlyAReviewThatComesFirstCounts(t *testing.T) {
	review, forbid := Event{Kind: Reviewed, Call: "task-1"}, Event{Kind: Forbidden, Call: "task-1"}
	for i, c := range []struct {
		history History
		want    []Review
	}{
		{numbered(forbid, task, review, review), []Review{{Call: "task-1", Forbidden: true}}},
		{numbered(task, review, asks("task-1"), forbid, output), []Review{{Call: "task-1", Asked: true, Done: true}}},
		{numbered(task, asks("task-1"), review), nil},
		{numbered(task, output, review), nil},
	} {
		if got := c.history.Reviews(); !slices.Equal(got, c.want) {
			t.Errorf("history %d: got %+v", i, got)
		}
	}
}

// BenchmarkNoDeniedEffect has the same file and command in every turn, which is the worst case for blame.
func BenchmarkNoDeniedEffect(b *testing.B) {
	for _, turns := range []int{1000, 10_000} {
		var events []Event
		for turn := 1; turn <= turns; turn++ {
			w, s, r := fmt.Sprint("w", turn), fmt.Sprint("s", turn), fmt.Sprint("r", turn)
			events = append(events, sends(turn, w, Write, "/w/a.txt"), creates("/w/a.txt"), sends(turn, s, Shell, "make all"), runs("make", "all"),
				sends(turn, r, Write, "/w/b.txt"), asks(r), answers(r, Reject))
		}
		h := numbered(events...)
		b.Run(fmt.Sprint(turns, " turns"), func(b *testing.B) {
			for b.Loop() {
				if len(NoDeniedEffect(h)) > 0 {
					b.Fatal("a sound history has a violation")
				}
			}
		})
	}
}
