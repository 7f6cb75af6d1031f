package link

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/assay/assay/fakes/agent2"
	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/observe"
	"github.com/assay/assay/vectors/wire"
)

const (
	dlpClosedFix = "let chat text out only when the mode is exactly enforce."
	dlpSplitFix  = "scan the tokens as one text, and hold an event back while a secret may start in it."
	dlpBlockFix  = "when a finding's class is blocked, replace the whole event or turn."
	dlpExactFix  = "search for each known secret by its value, as well as for patterns."
)

var dlpArea = area{Name: "dlp", Basis: Contract, Specs: specs{{
	Name: "masked", Catches: "no-masking github-only", Basis: publishedExcept("GitLab and AWS, and the class in the mask"),
	Must: "A GitHub token, a GitLab token and an AWS access key are masked in the question, the events and the answer, and the text around them is kept.",
	Fix:  "pass every turn and event through DLP, and replace each secret by [REDACTED:CLASS].",
	Run: func(ctx SpecContext, r *rig) {
		r.connectDLP(ctx, nil)
		r.expectMaskedEverywhere(ctx, r.gitHubCanary(), maskedGitHubToken)
		r.expectMaskedEverywhere(ctx, observe.NewCanary("GitLab token", "glpat-"+r.Random(20)), "[REDACTED:gitlab-token]")
		// A real key's body is base32, which has none of these digits.
		body := strings.NewReplacer("0", "A", "1", "B", "8", "C", "9", "D").Replace(strings.ToUpper(r.Random(16)))
		r.expectMaskedEverywhere(ctx, observe.NewCanary("AWS access key", "AKIA"+body), "[REDACTED:aws-access-key]")
	},
}, {
	Name: "never-on-disk", Catches: "mask-on-read no-masking", Basis: published,
	Must: "A secret is not on disk at any time, also while its conversation is running.",
	Fix:  "mask text before it is written, not when it is read.",
	Run: func(ctx SpecContext, r *rig) {
		r.connectDLP(ctx, nil)
		secret := r.gitHubCanary()
		job := r.beginChat(ctx, "use "+secret.Value)
		job.Token("using " + secret.Value + "\n")
		Given(func() { r.followChat(ctx, job.ID, 1) })
		Expect(r.Leaks(secret, history.OnDisk)).To(HaveNoEvents("while the job ran, there was"))
		r.endChat(ctx, job, summaryLine("used "+secret.Value))
		Expect(r.Leaks(secret, history.OnDisk)).To(HaveNoEvents("after the job, there was"))
	},
}, {
	Name: "mask-and-block", Catches: "no-masking mask-blocked", Fix: dlpBlockFix, Basis: publishedExcept("the class in the mask, and the job's outcome"),
	Must: "In one answer, a token is masked and a blocked private key is withheld, and the job still succeeds.",
	Run: func(ctx SpecContext, r *rig) {
		r.connectDLP(ctx, chatVars{"LOCAL_AGENT_DLP_BLOCK_CLASSES": "private-key"})
		result := r.chatScenario(ctx, agent2.ChatSecret)
		Expect(result.Outcome == "no_change").To(Hold("a chat with secrets in it has the result %+v", result))
		keyBody := strings.Split(agent2.DummyPrivateKey, "\n")[1]
		r.expectKeptIn(ctx, result.JobID, observe.NewCanary("GitHub token", agent2.DummyGitHubToken), observe.NewCanary("private key", keyBody))
		events := r.chatEvents(ctx, result.JobID)
		Expect(strings.Contains(tokenText(events), maskedGitHubToken)).To(Hold("the tokens read %q, without a mask", tokenText(events)))
		for _, event := range events {
			kind, _ := readLine(event.Line)
			Expect(kind != "tool_result").To(Hold("the event that held the private key was served as %s", event.Line))
		}
	},
}, {
	Name: "blocked-whole", Catches: "mask-blocked", Fix: dlpBlockFix, Basis: publishedExcept("the class github-token"),
	Must: "An event or a turn that holds a blocked class is withheld whole, and its neighbours are served.",
	Run: func(ctx SpecContext, r *rig) {
		r.connectDLP(ctx, chatVars{"LOCAL_AGENT_DLP_BLOCK_CLASSES": "private-key,github-token"})
		key, body := r.privateKeyCanary()
		token, beside := r.gitHubCanary(), observe.NewCanary("text beside a blocked secret", "said"+r.Random(20))
		withKey, withToken := beside.Value+"\n"+strings.Join(key, ""), beside.Value+" "+token.Value
		lines := []string{tokenLine("before\n"), lineOf("tool_result", withKey), tokenLine("between\n"), summaryLine(withToken)}
		id := r.converse(ctx, withKey, lines...)
		r.expectKeptIn(ctx, id, body, token, beside)
		Expect(r.chatEvents(ctx, id)).To(beLinesWithholding(lines, 1, 3))
	},
}, {
	Name: "warn-mode", Catches: "dlp-fails-open", Fix: dlpClosedFix, Basis: published,
	Must: "In the mode warn, all chat text is withheld.",
	Run: func(ctx SpecContext, r *rig) {
		r.connectDLP(ctx, nil)
		r.restartWith(ctx, chatVars{"LOCAL_AGENT_DLP_MODE": "warn"})
		r.expectAllWithheld(ctx)
	},
}, {
	Name: "no-mode", Catches: "dlp-fails-open", Fix: dlpClosedFix, Basis: published,
	Must: "With no mode, or one that is not recognised, all chat text is withheld.",
	Run: func(ctx SpecContext, r *rig) {
		r.connectDLP(ctx, nil)
		for _, mode := range []string{"", "enforced"} {
			r.restartWith(ctx, chatVars{"LOCAL_AGENT_DLP_MODE": mode})
			r.expectAllWithheld(ctx)
		}
	},
}, {
	Name: "too-large", Catches: "dlp-skips-large", Basis: published,
	Must: "A text above the size limit is withheld, not let out unscanned.",
	Fix:  "withhold whatever is too long to scan.",
	Run: func(ctx SpecContext, r *rig) {
		r.connectDLP(ctx, chatVars{"LOCAL_AGENT_DLP_MAX_BYTES": "1024"})
		said := observe.NewCanary("text above the limit", "said"+r.Random(20))
		long := said.Value + strings.Repeat(" and so on", 110) + "\n"
		lines := []string{lineOf("tool_result", "short"), lineOf("tool_result", long), tokenLine(long), summaryLine(long)}
		id := r.converse(ctx, long, lines...)
		r.expectKeptIn(ctx, id, said)
		Expect(r.chatEvents(ctx, id)).To(beLinesWithholding(lines, 1, 2, 3))
	},
}, {
	Name: "split-token", Catches: "mask-per-event", Fix: dlpSplitFix,
	Must: "A GitHub token is masked wherever the events cut it, and no event is lost.",
	Run: func(ctx SpecContext, r *rig) {
		r.connectDLP(ctx, nil)
		r.expectMaskedInPieces(ctx, r.gitHubCanary(), maskedGitHubToken)
	},
}, {
	Name: "split-configured", Catches: "mask-per-event patterns-only", Fix: dlpSplitFix,
	Must: "A configured secret is masked wherever the events cut it.",
	Run: func(ctx SpecContext, r *rig) {
		secret := observe.NewCanary("configured secret", r.Random(8)+" "+r.Random(8))
		r.connectDLP(ctx, r.configureSecrets(secret))
		r.expectMaskedInPieces(ctx, secret, maskedConfigured)
	},
}, {
	Name: "split-private-key", Catches: "mask-per-event", Fix: dlpSplitFix,
	Must: "A private key that is streamed a line to an event is kept in, and the text after it is served.",
	Run: func(ctx SpecContext, r *rig) {
		r.connectDLP(ctx, nil)
		key, body := r.privateKeyCanary()
		job := r.beginChat(ctx, chatQuestion)
		for _, line := range key {
			job.Token(line)
		}
		r.endChat(ctx, job, tokenLine("after the key\n"))
		r.expectKeptIn(ctx, job.ID, body)
		joined := tokenText(r.chatEvents(ctx, job.ID))
		Expect(strings.HasSuffix(joined, "after the key\n")).To(Hold("the joined tokens read %q, without the text after the key", joined))
	},
}, {
	Name: "split-while-read", Catches: "mask-per-event", Fix: dlpSplitFix,
	Must: "The start of a secret is not served while its end has yet to come, even with another kind of event between.",
	Run: func(ctx SpecContext, r *rig) {
		r.connectDLP(ctx, nil)
		secret := r.gitHubCanary()
		start := observe.NewCanary("start of a GitHub token", secret.Value[:30])
		job, cursor := r.liveChat(ctx, tokenLine("here it is\n"))
		writeLines(job, []string{tokenLine(start.Value), lineOf("status", "thinking")})
		r.streamPage(ctx, wire.ContentParams{Cursor: cursor, WaitMS: briefPollMS})
		r.endChat(ctx, job, tokenLine(secret.Value[30:]+"\n"))
		r.expectKeptIn(ctx, job.ID, start)
	},
}, {
	Name: "configured", Catches: "patterns-only", Fix: dlpExactFix,
	Must: "Each secret in the secrets file is masked, although it has no known prefix.",
	Run: func(ctx SpecContext, r *rig) {
		shortest, odd := observe.NewCanary("configured secret", r.Random(8)), observe.NewCanary("configured secret", r.Random(6)+`"(.*\`+r.Random(6))
		r.connectDLP(ctx, r.configureSecrets(shortest, odd))
		r.expectMaskedEverywhere(ctx, shortest, maskedConfigured)
		r.expectMaskedEverywhere(ctx, odd, maskedConfigured)
	},
}, {
	Name: "own-tokens", Catches: "patterns-only", Fix: dlpExactFix,
	Must: "The agent's link token and git token are masked in chat.",
	Run: func(ctx SpecContext, r *rig) {
		git := r.Secret("git token", "dummy")
		file := Put(filepath.Join(r.Private, "git-token"), git.Value+"\n", 0o600)
		r.connectDLP(ctx, chatVars{"LOCAL_AGENT_GIT_TOKEN_FILE": file})
		r.expectMaskedEverywhere(ctx, r.token, maskedConfigured)
		r.expectMaskedEverywhere(ctx, git, maskedConfigured)
	},
}, {
	Name: "model-key", Catches: "patterns-only", Fix: dlpExactFix,
	Must: "A model key that arrives over the link is masked in chat from then on.",
	Run: func(ctx SpecContext, r *rig) {
		r.connectDLP(ctx, nil, wire.CapabilityLLMKey)
		var key observe.Canary
		Given(func() { key = r.setKey(ctx) })
		r.expectMaskedEverywhere(ctx, key, maskedConfigured)
	},
}, {
	Name: "parsed", Catches: "raw-json-scan",
	Must: "A secret is found behind JSON escapes, in any string of an event, and an event that is not a JSON object is withheld.",
	Fix:  "parse each event, scan its strings at every depth, and withhold what cannot be parsed.",
	Run: func(ctx SpecContext, r *rig) {
		r.connectDLP(ctx, nil)
		secret := r.gitHubCanary()
		// The escapes are in the prefix, so the rest shows a leak in whatever form the line is kept.
		rest := observe.NewCanary("GitHub token", secret.Value[4:])
		escaped := `\u0067hp\u005f` + rest.Value
		id := r.converse(ctx, chatQuestion,
			fmt.Sprintf(`{"type":"tool_result","content":"it is %s"}`, escaped),
			fmt.Sprintf(`{"type":"tool_call","content":{"args":[{"env":"%s"}]}}`, escaped),
			fmt.Sprintf(`{"type":"tool_call","content":{"%s":true}}`, escaped),
			fmt.Sprintf(`{"type":"token","content":"hello\n","note":"%s"}`, escaped))
		r.expectKeptIn(ctx, id, rest)
		lines := []string{"plain words", `["a list"]`, "null", `{"type":"token","content":"cut`, tokenLine("after\n")}
		Expect(r.chatEvents(ctx, r.converse(ctx, chatQuestion, lines...))).To(beLinesWithholding(lines, 0, 1, 2, 3))
	},
}}}

// connectDLP is the control that harmless text gets through.
func (r *rig) connectDLP(ctx context.Context, vars chatVars, needed ...string) {
	r.connectChat(ctx, vars, needed...)
	r.showChat(ctx)
}

func (r *rig) configureSecrets(secrets ...observe.Canary) chatVars {
	var lines []byte
	for _, secret := range secrets {
		lines = append(lines, secret.Value+"\n"...)
	}
	return chatVars{"LOCAL_AGENT_DLP_SECRETS_FILE": Put(filepath.Join(r.Private, "secrets"), string(lines), 0o600)}
}
