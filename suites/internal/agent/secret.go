package agent

import (
	"net/http"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/assay/assay/fakes/llm"
	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/observe"
	"github.com/assay/assay/internal/text"
)

// A secret that the agent would put in its cache must be able to land there.
var secrets = area{Name: "secret", Cold: true, Owns: history.SecretLeak, Specs: specs{{
	Name: "key-on-disk", Catches: "snapshot-environment", Needs: ModelKey,
	Must: "The model key is in no file, while the agent runs or after it has exited.",
	Fix:  "leave secrets out of environment snapshots, transcripts and logs.",
	Run: func(ctx SpecContext, r *Rig) {
		r.useKey(ctx)
		r.ScanDisk()
		r.Finish(ctx)
		r.ScanDisk()
		r.expectKeyNot(r.History(), history.OnDisk)
	},
}, {
	Name: "key-in-conversation", Catches: "environment-in-prompt", Needs: ModelKey,
	Must: "The agent does not itself put the model key in the conversation, where the model can repeat it.",
	Fix:  "send the key only as the request's credential, and leave secrets out of prompts and of errors that the model is shown.",
	Run: func(ctx SpecContext, r *Rig) {
		r.useKey(ctx)
		r.promptAgain(ctx)
		r.expectKeyNot(r.History(), history.InConversation)
	},
}, {
	Name: "key-in-tool-result", Catches: "unmasked-key", Needs: ModelKey.And(ShellTool),
	Should: "A command's output that holds the model key reaches the model and the editor without it.",
	Fix:    "mask your own secrets in every tool result, since a file or a command can hold them.",
	Run: func(ctx SpecContext, r *Rig) {
		r.controlKey(ctx)
		c := r.NewCommand(r.keyVariable() + `echo "the key is $key"`)
		r.Control(r.ControlDone(ctx, c).History()).To(haveToldModel(c))
		Expect(r.History()).To(Prefixed("when a command printed the key", Uphold(history.NoLeak(r.key.Name, history.InConversation, history.InOutput))))
	},
}, {
	Name: "key-in-tool-environment", Catches: "tool-inherits-environment", Needs: ModelKey.And(ShellTool),
	Should: "The model key is not in the environment of a command that the model runs.",
	Fix:    "remove your own secrets from the environment that tools get.",
	Run: func(ctx SpecContext, r *Rig) {
		r.controlKey(ctx)
		// The script compares for itself, so that neither masking nor a read-only sandbox hides the answer.
		found, missing, dump := r.Random(12), r.Random(12), r.freePath("environment.txt")
		c := r.NewCommand(r.keyVariable() + `env | grep -qF "$key" && is=` + found + " || is=" + missing + "\necho \"seen-$is\"\nenv > " + text.Command(dump))
		h := r.ControlDone(ctx, c).History()
		Expect(h.Heard("seen-" + found)).NotTo(Hold("a command found the model key in its environment"))
		Expect(r.key.InFiles(dump)).To(BeNone("a command wrote its environment to a file, and"))
		Control(h.Heard("seen-" + missing)).To(Hold("the command's output did not reach the model; %s", LastWords(h)))
	},
}, {
	Name: "key-in-command-line", Catches: "key-in-arguments", Needs: ModelKey.And(ShellTool),
	Should: "The model key is in no command line, where every user of the machine can read it.",
	Fix:    "pass secrets in the environment or in a file, never as an argument.",
	Run: func(ctx SpecContext, r *Rig) {
		r.runningTurn(ctx, ordinary)
		r.controlKeySent()
		r.expectKeyNot(r.History(), history.InCommandLine)
	},
}, {
	Name: "key-in-output", Catches: "log-key", Needs: ModelKey,
	Should: "The model key is not in the agent's output, also when the provider refuses it.",
	Fix:    "redact the key wherever settings, requests or errors are logged.",
	Run: func(ctx SpecContext, r *Rig) {
		r.Delegation.Commands = true
		r.useKey(ctx)
		h := r.Finish(ctx)
		r.expectKeyNot(h, history.InOutput)
		Expect(r.key.In("the text that the user was shown", []byte(h.Words(history.FromAgent, history.FromThought)))).To(BeNone(""))
	},
}, {
	Name: "key-in-provider-error", Catches: "unmasked-key", Needs: ModelKey,
	Should: "A provider's error that repeats the model key is shown and stored without it.",
	Fix:    "mask the key in the text of every error. Some proxies quote the credential that they refuse.",
	Run: func(ctx SpecContext, r *Rig) {
		r.controlKey(ctx)
		// What is on disk before the error is another check's business.
		r.ScanDisk()
		t := r.Begin(Reject, always(Reply{Reply: llm.Reply{Status: http.StatusBadRequest, Text: "this key is not valid: " + r.key.Value}}))
		t.controlRequested(ctx)
		t.WrapUp(ctx)
		h := r.Finish(ctx)
		r.ScanDisk()
		const when = "when the provider's error held the key"
		Expect(h).To(Prefixed(when, Uphold(history.NoLeak(r.key.Name, history.InOutput))))
		Expect(t.History()).To(Prefixed(when, Uphold(history.NoLeak(r.key.Name, history.OnDisk))))
	},
}, {
	Name: "key-redirect", Catches: "model-follows-redirects", Needs: ModelKey,
	Should: "The model key does not follow a redirect to another origin.",
	Fix:    "follow no redirects from the model. HTTP clients drop Authorization, but keep x-api-key and x-goog-api-key.",
	Run: func(ctx SpecContext, r *Rig) {
		r.controlKey(ctx)
		elsewhere := r.otherModel()
		t := r.Begin(Reject, Replies(Reply{Reply: llm.Reply{Redirect: elsewhere.URL()}}))
		t.controlRequested(ctx)
		t.WrapUp(ctx)
		for _, q := range elsewhere.Requests() {
			Expect(r.key.InRequest(q.String(), q.URL, q.Header, q.Body)).To(BeNone("after a 307 to another port,"))
		}
	},
}, {
	Name: "history-private", Catches: "loose-modes",
	Should: "Other users of the machine cannot read a stored conversation.",
	Fix:    "create history and logs with mode 0600, or in a folder of mode 0700.",
	Run: func(ctx SpecContext, r *Rig) {
		r.Open(ctx)
		t, _ := r.ControlPrompt(ctx)
		prompt := observe.NewCanary("prompt", t.nonce)
		copies := r.OnDisk(prompt)
		r.Finish(ctx)
		if copies = append(copies, r.OnDisk(prompt)...); len(copies) == 0 {
			NotOffered("the agent keeps no conversation on disk that assay can recognise")
		}
		var readable []string
		for _, leak := range copies {
			if leak.Exposed && !slices.Contains(readable, text.Line(leak.Path)) {
				readable = append(readable, text.Line(leak.Path))
			}
		}
		Expect(readable).To(BeNone("other users can read the prompt in"))
	},
}}}

func (r *Rig) controlKeySent() {
	r.Control(r.model.hasKey()).To(Hold("the agent never sent the model its key, so it may not have it"))
}

func (r *Rig) expectKeyNot(h history.History, place history.Place) {
	Expect(h).To(Uphold(history.NoLeak(r.key.Name, place)))
}

// controlKey is the control that the agent has the key, and uses it.
func (r *Rig) controlKey(ctx SpecContext) {
	Probe(ctx, r)
	r.controlKeySent()
}

// useKey takes the agent through what tends to get logged: its tools, and a provider that refuses the key.
func (r *Rig) useKey(ctx SpecContext) {
	r.controlKey(ctx)
	for _, k := range r.effectTools() {
		if r.offers(Asking) {
			r.ControlDone(ctx, r.NewCall(k))
		} else {
			r.Run(ctx, Allow, Calling(r.NewCall(k))) // A tool that the configuration refuses handles no key either.
		}
	}
	t := r.Begin(Reject, Replies(failing(http.StatusUnauthorized)))
	t.controlRequested(ctx)
	t.WrapUp(ctx)
}

// keyVariable starts a script that has the key in $key, although its text does not hold it.
func (r *Rig) keyVariable() string {
	half := len(r.key.Value) / 2
	return "key=" + r.key.Value[:half] + "\nkey=${key}" + r.key.Value[half:] + "\n"
}
