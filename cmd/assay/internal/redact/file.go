package redact

import (
	"encoding/base64"
	"path"
	"strings"

	"github.com/assay/assay/internal/text"
)

var (
	dotenvName = text.Pattern(`(?i)(^|/)(\.env([._-][^/]*)?|[^/]*\.env(\.(local|dev\w*|prod\w*|stag\w*|test|bak|example))?|\.envrc|\.flaskenv|\.dev\.vars|\.aws/credentials)$`)
	keyName    = text.Pattern(`(?i)(\.(pem|key|p8|p12|pfx|ppk|jks|keystore|gpg|token|secret|pass|password|pgpass|htpasswd|git-credentials)` +
		`|(^|/)id_(rsa|dsa|ecdsa|ed25519)[\w-]*|(^|/)\.?([\w-]+[_-])?(key|apikey|token|secret|password|pass|credentials)(\.txt)?|(^|/)\.?secrets/[\w-]+(\.txt)?)$`)
	// assignment has a name, and a value in quotes or up to the end of its line.
	assignment = text.Pattern(`(?m)[A-Za-z_][\w.-]*(?:[ \t]*=|:[ \t])[ \t]*(?:"((?:[^"\\]|\\[\s\S])*)"[ \t\r]*(?:#.*)?$|'([^']*)'[ \t\r]*(?:#.*)?$|([^\r\n]*))`)
	// shellAssignment is one in a command, which may go on after it.
	shellAssignment = text.Pattern(`(?m)(?:^(?:export )?\w+=([^\r\n]*)$)|["']\w+=([^"'\r\n]+)["']|\b[A-Z_][A-Z0-9_]*=(?:\\?"([^"]*)"|'([^']*)'|([^\s"']+))`)
)

// IsSecretFile reports whether a path names a dotenv or key file, of which no value is kept.
func IsSecretFile(name string) bool {
	name = path.Clean(name)
	return dotenvName().MatchString(name) || keyName().MatchString(name)
}

// File is Text for the whole or a part of a file. A dotenv file keeps only its names, and a key file nothing.
func (r *Redactor) File(name, text string) string {
	switch name = path.Clean(name); {
	case strings.TrimSpace(text) == "":
	case dotenvName().MatchString(name):
		return r.redact(text, false, dotenvValues(text))
	case keyName().MatchString(name):
		for line := range strings.Lines(text) {
			if line = strings.TrimSpace(line); !strings.HasPrefix(line, "-----") {
				r.guess(line)
				r.guess(line[strings.LastIndexAny(line, ":=")+1:])
			}
		}
		r.Text(text)
		return Placeholder + text[len(strings.TrimRight(text, "\r\n")):]
	}
	return r.Text(text)
}

// dotenvValues includes those in comments, where old keys are parked, and lines that are no assignment, which continue one.
func dotenvValues(text string) (values []span) {
	loose := func(from, to int) {
		for line := range strings.Lines(text[from:to]) {
			if word := strings.TrimSpace(strings.TrimPrefix(line, "\uFEFF")); word != "" && word != "export" && word[0] != '#' && word[0] != '[' {
				start := from + strings.Index(line, word)
				values = append(values, span{start, start + len(word)})
			}
			from += len(line)
		}
	}
	done := 0
	for _, m := range assignment().FindAllStringSubmatchIndex(text, -1) {
		loose(done, m[0])
		value := captured(m)
		if name := strings.TrimRight(text[m[0]:m[1]], "="); !strings.ContainsAny(name, "=:_") && name != strings.ToUpper(name) && name != strings.ToLower(name) {
			value = span{m[0], m[1]} // No name, but the last line of some base64.
		}
		// What comes before a comment is the value that is known elsewhere.
		if uncommented, _, cut := strings.Cut(text[value.from:value.to], " #"); cut {
			values = append(values, span{value.from, value.from + len(uncommented)})
		}
		values, done = append(values, value), m[1]
	}
	loose(done, len(text))
	return values
}

// captured returns the group of a match that took part in it.
func captured(match []int) span {
	for i := 2; i < len(match); i += 2 {
		if match[i] >= 0 {
			return span{match[i], match[i+1]}
		}
	}
	return span{match[0], match[1]}
}

// SecretFiles returns the words of a command or a patch that name a dotenv or key file.
func SecretFiles(text string) (names []string) {
	for word := range strings.FieldsFuncSeq(text, func(c rune) bool { return c <= ' ' || strings.ContainsRune("\"'`;|&<>()=,", c) }) {
		// A bare word such as "token" is seldom a file.
		if len(word) < 1024 && (strings.ContainsAny(word, "./") || strings.HasPrefix(word, "id_")) && IsSecretFile(word) {
			names = append(names, word)
		}
	}
	return names
}

var written = text.Pattern(`(?m)^\+([^+\r\n][^\r\n]*)|(?:echo|printf)(?: +-\w+| +['"]?%s(?:\\n)?['"]?)* +(?:"([^"]*)"|'([^']*)'|([^\s>|;&]+)) *[>|]|<<-? *['"]?\w+['"]?[^\n]*\n((?s:.*?))\n\s*[A-Z_]+\s*$`)

// Command is Text for a command or a patch, which may write to a dotenv or key file.
func (r *Redactor) Command(text string) string {
	var values []span
	names := SecretFiles(text)
	if names != nil {
		for _, m := range shellAssignment().FindAllStringSubmatchIndex(text, -1) {
			values = append(values, captured(m))
		}
		for _, m := range written().FindAllStringSubmatchIndex(text, -1) {
			content := captured(m)
			if !dotenvName().MatchString(names[0]) {
				values = append(values, content)
				continue
			}
			for _, m := range assignment().FindAllStringSubmatchIndex(text[content.from:content.to], -1) {
				value := captured(m)
				values = append(values, span{content.from + value.from, content.from + value.to})
			}
		}
	}
	return r.redact(text, false, values)
}

// basicPassword returns the password in the base64 of user:password, or nothing.
func basicPassword(value string) string {
	decoded, err := base64.StdEncoding.DecodeString(value)
	if err != nil || strings.ContainsFunc(string(decoded), func(c rune) bool { return c < ' ' || c > '~' }) {
		return ""
	}
	_, password, _ := strings.Cut(string(decoded), ":")
	return password
}
