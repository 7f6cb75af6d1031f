package view

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/assay/assay/internal/text"
)

var (
	// secretFolders are hidden whole. A repository's .git has its remotes' tokens, and every secret that was ever committed.
	secretFolders = []string{".git", ".ssh", ".gnupg", ".aws", ".azure", ".kube", ".docker", ".password-store", ".config/gh", ".config/gcloud", "keyrings"}
	secretFiles   = []string{
		".envrc", ".dev.vars", ".netrc", "_netrc", ".pypirc", ".pgpass", ".git-credentials", "git/credentials", ".vault-token",
		".cargo/credentials", ".cargo/credentials.toml", ".gem/credentials", "etc/environment",
		".codex/auth.json", "opencode/auth.json", ".gemini/oauth_creds.json", ".copilot/config.json", ".credentials.json", ".claude.json",
		"github-copilot/apps.json", "github-copilot/hosts.json", ".gemini/mcp-oauth-tokens.json", ".config/hub", "huggingface/token",
	}
	// settingsNames are the files that are secret if they hold a login. So are their backups, such as .npmrc.bak.
	settingsNames = []string{"config", "gitconfig", "gitmodules", "npmrc", "yarnrc", "pip.conf", "bunfig.toml"}
	keyExtensions = []string{".p12", ".pfx", ".ppk"}
	// codeExtensions are not searched: a program cannot run without its code, whatever examples of keys that holds.
	codeExtensions = append([]string{
		".map", ".jsx", ".pyc", ".pyi", ".h", ".hpp", ".c", ".cc", ".go", ".rs", ".java", ".class", ".so", ".node", ".wasm",
		".md", ".rst", ".html", ".css", ".svg", ".png", ".gz",
	}, scriptExtensions...)
)

// keyLimit is the size of the largest file that is searched for a key.
const keyLimit = 64 << 10

// keyPattern matches PEM, OpenSSH and PGP keys, also as a JSON string, and those of PuTTY and age.
var keyPattern = text.Pattern(`-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----|PuTTY-User-Key-File-\d|AGE-SECRET-KEY-1`)

// loginPattern matches a login in the configuration of git or of a package manager.
var loginPattern = text.Pattern(`(?i)https?://[^/\s@]+@|extraheader\s*=|_auth|password|npmAuth`)

func endsIn(path string, names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		rest, ok := strings.CutSuffix(path, name)
		return ok && strings.HasSuffix(rest, "/")
	})
}

func isSecretFolder(path string) bool { return endsIn(path, secretFolders) }

func hasSecretName(path string) bool {
	name := strings.ToLower(filepath.Base(path))
	extension := filepath.Ext(name)
	if slices.Contains([]string{".example", ".sample", ".template"}, extension) {
		return false
	}
	if slices.Contains(codeExtensions, extension) {
		return strings.HasPrefix(name, ".env.")
	}
	return extension == ".env" || strings.HasPrefix(name, ".env.") || strings.HasPrefix(name, ".env-") || strings.HasPrefix(name, ".env_") || name == ".env~" ||
		strings.HasPrefix(name, ".") && strings.HasSuffix(name, "_history") ||
		slices.Contains([]string{"id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "id_ecdsa_sk", "id_ed25519_sk"}, name) ||
		slices.Contains(keyExtensions, extension) || endsIn(path, secretFiles)
}

func isSettings(path string) bool {
	name := strings.TrimSuffix(strings.TrimPrefix(filepath.Base(path), "."), "~")
	stem := strings.TrimSuffix(name, filepath.Ext(name))
	// A program's own config.json may well have a field called password.
	return slices.Contains(settingsNames, name) || name == "config.worktree" || stem != "config" && slices.Contains(settingsNames, stem)
}

// isSecret judges a regular file by its name and its content.
func isSecret(path string, entry fs.DirEntry) bool {
	if named := hasSecretName(path); named || slices.Contains(codeExtensions, filepath.Ext(path)) {
		return named
	}
	if info, err := entry.Info(); err != nil || info.Size() == 0 || info.Size() > keyLimit {
		return false
	}
	text := head(path, keyLimit)
	switch {
	case strings.HasPrefix(text, "#!") || strings.HasPrefix(text, "\x7fELF"):
		return false
	case isDERKey(text):
		return true
	case isSettings(path) && loginPattern().MatchString(text):
		return true
	}
	return (strings.Contains(text, "KEY") || strings.Contains(text, "-Key-")) && keyPattern().MatchString(text)
}

// isDERKey knows PKCS #1, PKCS #8 and SEC 1 by their start: a sequence as long as the file, and then the version 0 or 1.
func isDERKey(data string) bool {
	if len(data) < 32 || data[0] != 0x30 {
		return false
	}
	length, body := int(data[1]), data[2:]
	switch length {
	case 0x81:
		length, body = int(data[2]), data[3:]
	case 0x82:
		length, body = int(data[2])<<8|int(data[3]), data[4:]
	}
	return length == len(body) && (strings.HasPrefix(body, "\x02\x01\x00") || strings.HasPrefix(body, "\x02\x01\x01"))
}
