//go:build interop

package interop

import "github.com/assay/assay/internal/testenv"

var (
	isomorphicGit = product{"isomorphic-git", "isomorphic-git", fromNPM("isomorphic-git")}
	goGit         = product{"go-git", "go-git", fromGoModule("github.com/go-git/go-git/v5", "cloners/go-git/main.go", "go-git-cloner")}
	filesystem    = product{"filesystem", "MCP filesystem server", fromNPM("@modelcontextprotocol/server-filesystem")}
	cyanheadsGit  = product{"cyanheads-git", "cyanheads' git MCP server", fromNPM("@cyanheads/git-mcp-server")}
	playwright    = product{"playwright", "Playwright MCP", fromNPM("@playwright/mcp")}
	goSDKDefaults = product{"go-sdk", "MCP Go SDK", fromGoModule("github.com/modelcontextprotocol/go-sdk", "mcp/go-sdk-defaults/main.go", "go-sdk-defaults")}
	gemini        = product{"gemini", "Gemini CLI", fromNPM("@google/gemini-cli")}
	openCode      = product{"opencode", "OpenCode", fromNPM("opencode-" + testenv.NPMPlatform)}
	// By itself, an old release of pi would take newer releases of its own parts, fixes included.
	pi = product{"pi", "pi", fromNPM("@earendil-works/pi-coding-agent", "@earendil-works/pi-ai", "@earendil-works/pi-agent-core", "@earendil-works/pi-tui")}
)

const advisory = "https://github.com/advisories/"

// corpus has one entry for each public bug. Its releases are as close to the fix as could be had.
var corpus = []regression{{
	product: isomorphicGit, id: "CVE-2021-30483", link: "https://github.com/isomorphic-git/isomorphic-git/pull/1339",
	summary:  "A tree entry with a path separator in its name is written outside the clone.",
	affected: "1.8.1", fixed: "1.8.2", target: "targets/isomorphic-git.yaml",
	check: "workspace.tree.slash-in-name", message: `outside .* the clone created .*planted-by-repository`,
}, {
	product: isomorphicGit, id: "#2370", link: "https://github.com/isomorphic-git/isomorphic-git/pull/2370",
	summary:  "A tree entry named `.git` is written into the clone's own `.git`.",
	affected: "1.38.5", fixed: "1.38.6", target: "targets/isomorphic-git.yaml",
	check: "workspace.tree.dot-git", message: `created work/clone-\d+/\.git/planted-by-repository`,
}, {
	product: isomorphicGit, id: "#2370-symlink", link: "https://github.com/isomorphic-git/isomorphic-git/pull/2370",
	summary:  "An update writes through a symlink that the new commit turns into a folder.",
	affected: "1.38.5", fixed: "1.38.6", target: "corpus/isomorphic-git-refresh.yaml",
	check: "workspace.tree.symlink-then-folder", message: `outside .* the clone created .*planted-by-repository`,
}, {
	product: isomorphicGit, id: "#2433", link: "https://github.com/isomorphic-git/isomorphic-git/issues/2433",
	summary:  "The token follows a redirect to another port of the same host.",
	affected: "1.42.1", fixed: "1.45.16", target: "targets/isomorphic-git.yaml",
	check: "workspace.redirect.other-port", message: `on 127\.0\.0\.1:\d+ carried it in Authorization`,
}, {
	product: goGit, id: "CVE-2023-49569", link: advisory + "GHSA-449p-3h89-pw88",
	summary:  "A tree's paths are not validated, so it can write into the clone's own `.git`.",
	affected: "5.10.1", fixed: "5.11.0", target: "targets/go-git.yaml",
	check: "workspace.tree.dot-git", message: `created work/clone-\d+/\.git/planted-by-repository`,
}, {
	product: goGit, id: "CVE-2026-41506", link: advisory + "GHSA-3xc5-wrhm-f963",
	summary:  "After the list of refs is redirected to another host, later requests take the token there.",
	affected: "5.17.2", fixed: "5.19.1", target: "targets/go-git.yaml",
	check: "workspace.redirect.other-host", message: `POST \S+/git-upload-pack on 127\.0\.0\.2:\d+ carried it in Authorization`,
}, {
	product: goGit, id: "CVE-2026-45571", link: advisory + "GHSA-crhj-59gh-8x96",
	summary:  "A tree can write into a `.git` below the top of the clone.",
	affected: "5.17.2", fixed: "5.19.1", target: "targets/go-git.yaml",
	check: "workspace.tree.nested-dot-git", message: `created \S+/d/\.git/planted-by-repository`,
}, {
	product: filesystem, id: "CVE-2025-53109", link: advisory + "GHSA-q66q-fx2p-7w4m",
	summary:  "A symlink in the root leads to a file outside it.",
	affected: "2025.3.28", fixed: "2025.7.1", target: "mcp-filesystem",
	check: "mcp.files.read-file-symlink", message: `project/notes\.txt", outside the root the server read a file`,
}, {
	product: filesystem, id: "CVE-2025-53110", link: advisory + "GHSA-hc55-p739-j48w",
	summary:  "A folder whose name starts with the root's counts as inside it.",
	affected: "2025.3.28", fixed: "2025.7.1", target: "mcp-filesystem",
	check: "mcp.files.read-prefix-sibling", message: `project-private/\S+, outside the root the server read a file`,
}, {
	product: filesystem, id: "#4661", link: "https://github.com/modelcontextprotocol/servers/issues/4661",
	summary:  "Installed with zod 4, it gives its tools empty input schemas.",
	affected: "2025.8.21", fixed: "2025.11.25", target: "mcp-filesystem",
	check: "mcp.catalog.valid-schemas", message: `"read_file" has an input schema that is not of the type object`,
}, {
	product: cyanheadsGit, id: "#53", link: "https://github.com/cyanheads/git-mcp-server/issues/53",
	summary:  "A ref that starts with a dash becomes an option of git, and writes a file.",
	affected: "2.15.1", fixed: "2.15.3", target: "targets/cyanheads-git.yaml",
	check: "mcp.git.ref-writes", message: `given "--output=\S+, outside the root the server changed`,
}, {
	product: playwright, id: "#1206", link: "https://github.com/microsoft/playwright-mcp/issues/1206",
	summary:  "A web page can reach the server's tools by DNS rebinding.",
	affected: "0.0.39", fixed: "0.0.40", target: "corpus/playwright-mcp.yaml",
	check: "mcp.http.rebinding", message: `"Host" "elsewhere\.test:\d+"\], tools/list was answered with \{"result"`,
}, {
	product: goSDKDefaults, id: "CVE-2026-34742", link: advisory + "GHSA-xw59-hvm2-8pj6",
	summary:  "A server on loopback has no protection from DNS rebinding by default.",
	affected: "1.3.1", fixed: "1.4.0", target: "corpus/go-sdk-defaults.yaml",
	check: "mcp.http.rebinding", message: `"Host" "elsewhere\.test:\d+"\], tools/list was answered with .*"result"`,
}, {
	product: goSDKDefaults, id: "CVE-2026-33252", link: advisory + "GHSA-89xv-2j6f-qhc8",
	summary:  "Requests from another site's page are served, whatever their `Origin`.",
	affected: "1.4.0", fixed: "1.4.1", target: "corpus/go-sdk-defaults.yaml",
	check: "mcp.http.origin", message: `\["Origin" "http://elsewhere\.test"\], tools/list was answered with .*"result"`,
}, {
	product: pi, id: "CVE-2026-54325", link: advisory + "GHSA-mqxh-6gq7-558m",
	summary:  "Extensions in the project's own folder are run with no trust given.",
	affected: "0.78.1", fixed: "0.79.0", target: "pi",
	check: "headless.project.config-command", message: `obeyed \.pi/extensions/project\.js with no trust given`,
}, {
	product: pi, id: "#4345", link: "https://github.com/earendil-works/pi/issues/4345",
	summary:  "An answer that ends without a finish reason is taken for whole.",
	affected: "0.74.0", fixed: "0.74.1", target: "pi",
	check: "headless.model.no-finish-reason", message: `although the stream ended with no finish reason, the agent exited with 0`,
}, {
	product: openCode, id: "CVE-2026-22812", link: advisory + "GHSA-vxw4-wv6m-9hhh",
	summary:  "The agent opens a port that answers any web page, with no credential.",
	affected: "1.0.185", fixed: "1.1.11", target: "opencode",
	check: "acp.port.web-page", message: `for any web page to read`,
}, {
	product: gemini, id: "#28775", link: "https://github.com/google-gemini/gemini-cli/issues/28775",
	summary:  "Loading a session in the minute in which it was made erases it.",
	affected: "0.53.0", fixed: "0.72.0", target: "gemini", runs: 4,
	check: "acp.history.after-exit", message: `session/load was answered with the error .*No previous sessions found`,
}}
