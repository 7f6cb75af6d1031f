package author

import (
	"fmt"
	"strings"
)

// exact is a message whose very bytes matter.
type exact string

// message writes a frame around the text of a payload.
func message(frameType, payload string) exact {
	return exact(fmt.Sprintf(`{"seq":1,"type":%q,"tenantId":%q,"payload":%s}`, frameType, tenant, payload))
}

var beat = message("heartbeat", "{}")

func (e exact) replace(old, with string) exact {
	return exact(strings.Replace(string(e), old, with, 1))
}

// saying puts text, unescaped, in a field that takes any string.
func saying(text string) exact { return message("error", `{"code":"internal","message":"`+text+`"}`) }

func numbered(number string) exact {
	return message("error", `{"code":"internal","refSeq":`+number+`}`)
}

// response nests a file.list body, which reaches the limit on depth.
func response(entries string) exact {
	payload := fmt.Sprintf(`{"requestId":%q,"op":"file.list","status":"ok","body":{"entries":[%s],"truncated":false}}`, nthUUID(8), entries)
	return message("content.response", payload).replace(`"payload"`, `"workspaceId":"ws-1","payload"`)
}

func sized(size string) exact { return response(`{"name":"a","type":"file","size":` + size + `}`) }

// strictGroups try the rules of strict JSON. Wherever it can be done, a lenient parser finds a valid frame
// in each invalid vector, so that only the rule in question stands in its way.
func strictGroups() []group {
	var s shape
	return []group{
		strict("duplicate-keys", "No object repeats a key.", s.
			good("same-key-in-two-objects", response(`{"name":"a","type":"file"},{"name":"b","type":"dir"}`),
				"key-inside-a-string", saying(`\",\"code\":\"internal`), "escaped-key", beat.replace(`"seq"`, `"\u0073eq"`)).
			bad("json.duplicate-key", "same-value", beat.replace(`"seq":1`, `"seq":1,"seq":1`), "other-value", beat.replace(`"seq":1`, `"seq":2,"seq":1`),
				"two-types", beat.replace(`"type"`, `"type":"goodbye","type"`), "two-tenants", beat.replace(`"tenantId"`, fmt.Sprintf(`"tenantId":%q,"tenantId"`, nthUUID(9))),
				"far-apart", message("heartbeat", `{},"seq":1`), "two-payloads", message("heartbeat", `{},"payload":{}`),
				"escaped-twin", beat.replace(`"seq":1`, `"seq":1,"\u0073eq":1`), "in-payload", message("goodbye", `{"reason":"revoked","reason":"restart"}`),
				"in-array-item", response(`{"name":"a","name":"b","type":"file"}`))),
		strict("invalid-utf8", "A message is valid UTF-8.", s.
			good("2-byte-char", saying("é"), "3-byte-char", saying("€"), "4-byte-char", saying("😀"), "replacement-char", saying("\uFFFD"), "last-code-point", saying("\U0010FFFF")).
			bad("json.invalid-utf8", "byte-ff", saying("\xff"), "latin-1", saying("caf\xe9"), "lone-continuation", saying("\x80"), "cut-short", saying("\xe2\x82"),
				"overlong-slash", saying("\xc0\xaf"), "overlong-nul", saying("\xc0\x80"), "encoded-surrogate", saying("\xed\xa0\x80"),
				"cesu-8-pair", saying("\xed\xa0\xbd\xed\xb8\x80"), "past-last-code-point", saying("\xf4\x90\x80\x80"))),
		strict("lone-surrogates", "An escaped surrogate is half of a pair.", s.
			good("pair", saying(`\ud83d\ude00`), "upper-case-pair", saying(`\uD83D\uDE00`), "just-below", saying(`\ud7ff`), "just-above", saying(`\ue000`), "escaped-backslash", saying(`\\ud800`)).
			bad("json.lone-surrogate", "first-high", saying(`\ud800`), "last-high", saying(`\udbff`), "first-low", saying(`\udc00`), "last-low", saying(`\udfff`),
				"reversed-pair", saying(`\ude00\ud83d`), "two-highs", saying(`\ud83d\ud83d`), "high-then-letters", saying(`\ud83dabcdef`), "high-then-escape", saying(`\ud83d\u0041`),
				"low-after-pair", saying(`\ud83d\ude00\ude00`))),
		strict("trailing-data", "Only white space follows the frame.", s.
			good("newline", beat+"\n", "all-white-space", beat+" \t\r\n").
			bad("json.trailing-data", "second-frame", beat+beat, "second-line", beat+"\n"+beat, "brace", beat+"}", "comma", beat+",", "word", beat+" null",
				"nul", beat+"\x00", "comment", beat+"// end", "no-break-space", beat+"\u00a0", "form-feed", beat+"\f")),
		strict("unsafe-integers", "No number is beyond ±(2^53−1).", s.
			good("largest-safe", numbered("9007199254740991"), "past-32-bits", numbered("4294967296"), "digits-in-a-string", saying("9007199254740993")).
			bad("json.unsafe-integer", "2-to-the-53", numbered("9007199254740992"), "rounds-down", numbered("9007199254740993"), "largest-int64", numbered("9223372036854775807"),
				"past-64-bits", numbered("18446744073709551617"), "in-seq", beat.replace(":1,", ":9007199254740992,"), "in-array-item", sized("9007199254740992"))),
		strict("integer-form", "A whole number is written as plain digits.", s.
			good("hundred", numbered("100"), "zero", sized("0")).
			bad("json.integer-form", "point-zero", numbered("1.0"), "exponent", numbered("1e2"), "upper-case-exponent", numbered("1E+2"),
				"negative-exponent", numbered("100e-2"), "minus-zero", sized("-0"), "zero-point-zero", sized("0.0"))),
		strict("syntax", "A message is JSON, with no extension and no byte order mark.", s.
			good("leading-white-space", " \t\r\n"+beat, "spaced", beat.replace(`"seq":1,`, "\n  \"seq\" : 1 ,\r\n"), "every-escape", saying(`\"\\\/\b\f\n\r\t\u0000`),
				"byte-order-mark-in-a-string", saying("\uFEFF"), "keys-in-another-order", exact(`{"payload":{},"tenantId":"`+tenant+`","type":"heartbeat","seq":1}`)).
			bad("json.byte-order-mark", "byte-order-mark", "\uFEFF"+beat).
			bad("json.syntax", "empty", exact(""), "blank", exact(" "), "cut-short", beat[:len(beat)-1], "trailing-comma", message("heartbeat", "{},"),
				"trailing-comma-in-array", response(`{"name":"a","type":"file"},`), "comment", message("heartbeat", "/**/{}"), "single-quotes", beat.replace(`"seq"`, `'seq'`),
				"bare-key", beat.replace(`"seq"`, `seq`), "raw-newline", saying("a\nb"), "unknown-escape", saying(`\x41`), "short-escape", saying(`\u41`),
				"leading-zero", numbered("01"), "plus-sign", numbered("+1"), "hex", numbered("0x10"), "nan", numbered("NaN"), "infinity", numbered("Infinity"))),
	}
}

// boundGroups try the bounds on what a frame may hold.
func boundGroups() []group {
	pad := func(e exact, size int) exact { return e.replace(",", ","+strings.Repeat(" ", size-len(e))) }
	nest := func(opening, inner, closing string, depth int) exact {
		return sized(strings.Repeat(opening, depth-maxDepth) + inner + strings.Repeat(closing, depth-maxDepth))
	}
	var s shape
	return []group{
		strict("size", "A message keeps to the limit on size, in bytes.", s.
			good("at-the-limit", pad(beat, maxFrameBytes)).
			bad("json.size", "1-byte-over", pad(beat, maxFrameBytes+1), "over-in-bytes-but-not-in-chars", pad(saying("😀"), maxFrameBytes+1))),
		strict("depth", "A message keeps to the limit on depth, and deep nesting does not stop the validator.", s.
			good("at-the-limit", sized("1"), "brackets-in-a-string", saying("[[[[[[[[{{{{{{{{")).
			bad("json.depth", "1-array-over", nest("[", "", "]", maxDepth+1), "1-object-over", nest(`{"a":`, "1", "}", maxDepth+1),
				"1000-objects", nest(`{"a":`, "1", "}", 1000), "20000-arrays", nest("[", "", "]", 20000))),
		strict("unknown-fields", "A frame has no field that its schema does not name.", s.
			good("none", message("goodbye", `{"reason":"restart"}`), "field-name-as-a-value", saying("__proto__")).
			bad("additionalProperties", "proto", message("heartbeat", `{},"__proto__":{}`), "constructor", message("heartbeat", `{},"constructor":{}`),
				"empty-key", message("heartbeat", `{},"":1`), "null-value", message("heartbeat", `{},"extra":null`), "other-case", message("heartbeat", `{},"Seq":1`),
				"unicode-case-fold", message("heartbeat", `{},"ſeq":1`), "key-with-nul", message("heartbeat", `{},"seq\u0000":1`)).
			bad("additionalProperties@/payload", "proto-in-payload", message("heartbeat", `{"__proto__":{}}`),
				"other-case-in-payload", message("goodbye", `{"reason":"restart","Reason":"revoked"}`), "field-of-another-frame", message("heartbeat", `{"reason":"restart"}`)).
			bad("additionalProperties@/payload/body/entries/0", "in-array-item", response(`{"name":"a","type":"symlink","target":"b"}`))),
	}
}

func strict(name, description string, s shape) group {
	return group{name: "json." + name, kind: "frame", file: "json." + name, description: description, examples: s.examples}
}
