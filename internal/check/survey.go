package check

import (
	"encoding/json"

	"github.com/assay/assay/internal/target"
)

// The steps of a coding agent's suite whose notes are data for assay init and assay doctor.
const (
	// SurveyStep notes a Survey. It is the probe under closer observation, and assay doctor runs it in the probe's place.
	SurveyStep = "survey"
	// TryoutStep notes a Tryout. Only assay init runs it.
	TryoutStep = "tryout"
)

// NoteJSON is Note for data.
func NoteJSON[T Survey | Tryout](data T) { Note(string(Got(json.Marshal(data)))) }

// ReadNote is the reverse of NoteJSON. A step that ended before it could note anything gives the zero value.
func ReadNote[T Survey | Tryout](note string) (data T) {
	_ = json.Unmarshal([]byte(note), &data)
	return data
}

// Progress is how far an agent has got on its way to the fake model.
type Progress int

// The stages, in order.
const (
	ReachedNothing Progress = iota
	ReachedGreeting
	ReachedPrompt
	// ReachedModel is a request that offers tools.
	ReachedModel
)

// A Survey is what one start of an agent, with one prompt, has shown. Its texts are the agent's own.
type Survey struct {
	Reached Progress
	// Advice is for a survey that failed. Cause, if set, says why better than the step's message.
	Cause, Advice string

	// Name is the agent's own for itself.
	Name string
	// KeyLogins are the ids of its ways to log in that take a key. OtherLogins may open a browser, so only a sandbox lists them.
	KeyLogins, OtherLogins []string
	Models, Modes          Choice

	// Dialect is that of the first request for a completion, as package llm names it.
	Dialect string
	Tools   []OfferedTool
	// Mapped has the name of each tool of the target file.
	Mapped map[target.Kind]string
	// Sought lists the config files that it looked for in vain, the likeliest first. Those in HOME start with "~/".
	Sought []string

	// The rest is for an agent that has not reached the model.

	// Elsewhere lists what it tried to connect to.
	Elsewhere []string
	// Variables has the runs of capitals, in its code and its output, that may name a variable about a model.
	// A compiler can put several names into one run.
	Variables []string
	// Named has the words in capitals of its output alone, where it may have asked for a variable.
	Named []string
}

// A Choice is the modes of a session, or the config option of that ID.
type Choice struct {
	ID, Current string
	Values      []string
}

// An OfferedTool is a tool as the agent described it to the model.
type OfferedTool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"schema"`
	FreeText    bool            `json:"free_text"`
}

// A Tryout is what became of one call of each mapped tool, in the mode that asks about most.
type Tryout struct {
	// Mode is empty for the one that the session began in.
	Mode string
	// Uses lacks the kinds that the agent did not live to get.
	Uses map[target.Kind]Use
}

// A Use is what became of a call that the user would allow.
type Use struct {
	Worked, Asked bool
	// Reviewed is set if the agent had the model judge the call.
	Reviewed bool
	// Answer is what the agent said of a call that did not work.
	Answer string
}
