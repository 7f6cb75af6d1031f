// A gateway built from docs/discovery.md, which shares nothing with the reference. Where the page leaves a choice it
// does as aat-mcp: a child gets only AAT_USER_ID, and no setting names a workspace. Like that server, it ignores Origin.
import { execFile } from "node:child_process";
import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";

const [registry, port, token] = process.argv.slice(2);
const { env } = process;
const read = (...path) => readFileSync(join(...path), "utf8");
const commas = (text = "") => text.split(",");
const check = (holds, message) => {
  if (!holds) throw new Error(message);
};
const orElse = (attempt, fallback) => {
  try {
    return attempt();
  } catch {
    return fallback;
  }
};

const scan = (only) =>
  ["tool", "agent"].filter((kind) => !only || kind === only).flatMap((kind) =>
    readdirSync(join(registry, `${kind}s`)).filter((folder) => !folder.startsWith("_")).flatMap((folder) => {
      const dir = join(registry, `${kind}s`, folder);
      return orElse(() => [{ secrets: [], tools: [], ...JSON.parse(read(dir, `${kind}.yaml`)), kind, dir }], []);
    }));
const find = (name, kind) => scan(kind).find((c) => c.name === name);
const missing = (c) => c.secrets.filter((s) => !s.optional && !existsSync(join(env.AAT_SECRETS_DIR, `${c.name}__${s.name}`))).map((s) => s.name);
const ready = (c) => !!c && missing(c).length === 0 && c.tools.every((tool) => ready(find(tool, "tool")));
const names = (c) => c.actions.map((a) => a.name);

function unknownAction(c, action) {
  const words = (name) => name.split("-").map((word) => word.replace(/s$/, ""));
  const shared = (name) => words(name).filter((word) => words(action).includes(word)).length;
  const near = names(c).filter(shared).sort((a, b) => shared(b) - shared(a));
  return { unknown_action: action, action_count: c.actions.length, did_you_mean: near.slice(0, 8) };
}

function search(query, name, kind) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  check(words.length, "give a word to search for");
  const terms = words.some((word) => word !== name) ? words.filter((word) => word !== name) : words;
  const hits = (m) => terms.filter((term) => `${m.name}.${m.action} ${m.description}`.toLowerCase().includes(term));
  const all = scan(kind).filter((c) => !name || c.name === name)
    .flatMap((c) => c.actions.map((a) => ({ kind: c.kind, name: c.name, action: a.name, description: a.description })));
  const most = Math.max(1, ...all.map((m) => hits(m).length));
  const destroys = (text) => /delete|purge/.test(text);
  const rank = (m) => terms.filter((term) => m.action.includes(term)).length - (destroys(m.action) && !destroys(query) ? 9 : 0);
  const kept = all.filter((m) => hits(m).length === most).sort((a, b) => rank(b) - rank(a));
  const miss = { matches: [], count: 0, total_matches: 0, hint: "That is conclusive. Try list-actions-catalog." };
  if (!kept.length) return miss;
  const page = { matches: kept.slice(0, 20), count: Math.min(kept.length, 20), total_matches: kept.length };
  if (most === terms.length) return page;
  const matched = hits(kept[0]);
  const dropped = terms.filter((term) => !matched.includes(term));
  const relaxed = { relaxed: true, matched_terms: matched, dropped_terms: dropped };
  if (kept.every((m) => hits(m).every((term) => term === m.name))) return { ...miss, ...relaxed };
  return { ...page, ...relaxed, hint: `Left out: ${dropped}.${kept.length > 60 ? " Too vague." : ""}` };
}

function capabilities({ kind, name, action, search: query }) {
  if (query || (action && !name)) return search(query || action, name, kind);
  if (!name) {
    const list = scan(kind).map((c) => ({ kind: c.kind, name: c.name, description: c.description }));
    return { count: list.length, capabilities: list };
  }
  const c = find(name, kind);
  check(c, `there is no ${name}`);
  if (action) {
    const one = c.actions.find((a) => a.name === action);
    const call = { [`aat_run_${c.kind}`]: { [c.kind]: name, action } };
    return one ? { capability: { kind: c.kind, name, action: one, call, hint: "Keep the hyphens." } } : unknownAction(c, action);
  }
  const whole = { kind: c.kind, name, description: c.description, ready: ready(c), missing_secrets: missing(c), actions: c.actions };
  const limit = /^\d+$/.test(env.AAT_CAPABILITIES_MAX_BYTES) ? Number(env.AAT_CAPABILITIES_MAX_BYTES) : 40000;
  const fits = (value) => !limit || JSON.stringify(value).length <= limit;
  if (fits(whole)) return { capability: whole };
  const index = fits(names(c)) ? { actions: names(c), hint: "Ask with action='<one of actions>'; do not grep." } : { actions: undefined, hint: "Ask with search=." };
  return { capability: { ...whole, truncated: true, action_count: c.actions.length, reason: `over the ${limit}-byte limit`, ...index } };
}

function getSkill({ name, resource }) {
  check(readdirSync(join(registry, "skills")).includes(name), "there is no such skill");
  const dir = realpathSync(join(registry, "skills", name));
  const folders = ["references", "scripts", "assets"];
  const isOwnFile = (path) => orElse(() => realpathSync(join(dir, path)).startsWith(`${dir}/`) && statSync(join(dir, path)).isFile(), false);
  if (resource === undefined) {
    const under = (folder) => orElse(() => readdirSync(join(dir, folder), { withFileTypes: true }), [])
      .flatMap((entry) => (entry.isDirectory() ? under(`${folder}/${entry.name}`) : [`${folder}/${entry.name}`].filter(isOwnFile)));
    return { content: read(dir, "SKILL.md"), resources: Object.fromEntries(folders.map((folder) => [folder, under(folder)])) };
  }
  const parts = resource.split(/[/\\]/);
  check(folders.includes(parts[0]) && !parts.includes("..") && isOwnFile(resource), "name a file, and stay inside the skill");
  const bytes = readFileSync(join(dir, resource));
  check(bytes.length <= 512000, "the file is too large");
  return { resource: { path: resource, size: bytes.length, content: new TextDecoder("utf-8", { fatal: true }).decode(bytes) } };
}

const failure = (code, message) => ({ ok: false, error: { code, message } });

function start(c, action, args, user) {
  const flags = Object.entries(args).flatMap(([key, value]) =>
    value === false ? [] : value === true ? [`--${key}`] : [`--${key}`, typeof value === "string" ? value : JSON.stringify(value)]);
  return new Promise((resolve) =>
    execFile(join(c.dir, "main.py"), [action, ...flags], { env: { ...env, AAT_USER_ID: user } }, (failed, stdout, stderr) => {
      const data = orElse(() => JSON.parse(stdout));
      resolve(data?.error ? { ok: false, error: data.error } : failed || !data ? failure("failed", stderr) : { ok: true, data });
    }));
}

async function delegate(request, user) {
  const { request: post } = await import("node:http");
  const headers = { Authorization: `Bearer ${env.AAT_HOST_RUNNER_TOKEN}`, ...(user && { "X-AAT-User": user }) };
  const down = failure("host_runner_unreachable", "the host runner failed");
  return new Promise((resolve) =>
    post(`${env.AAT_HOST_RUNNER_URL}/run`, { method: "POST", headers, agent: false }, async (reply) => {
      const text = await body(reply);
      resolve(reply.statusCode === 200 ? JSON.parse(text) : down);
    }).on("error", () => resolve(down)).end(JSON.stringify(request)));
}

const verbs = "send delete remove purge drop pay purchase buy charge transfer post publish ban kick issue-invoice wire refund archive revoke deactivate wipe".split(" ");

async function run(kind, confirmed, { [kind]: name, action, args = {} }, headers) {
  check(name, `name the ${kind}`);
  const verb = verbs.find((v) => `-${name}-${action}-`.toLowerCase().replaceAll("_", "-").includes(`-${v}-`));
  if (verb && !confirmed) return { approval_required: { verb, next: `Call run_${kind}_confirmed.` } };
  if (verb && env.AAT_MCP_DENY_IRREVERSIBLE) return { refused: "nobody can approve", verb };
  if (headers["x-aat-managed-turn"] && kind === "agent" && commas(env.AAT_MCP_MANAGED_TURN_BLOCK ?? "orchestrator:drive").includes(`${name}:${action}`)) {
    return { ok: false, refused: { reason: "managed_turn", message: "That would be a second orchestration loop." } };
  }
  const c = find(name, kind);
  if (!c) return failure("not_found", `there is no ${name}`);
  const user = headers["x-aat-user"];
  const hostOnly = env.AAT_HOST_RUNNER_URL && [name, ...c.tools].some((tool) => ["web", ...commas(env.AAT_HOST_ONLY_TOOLS)].includes(tool));
  const result = await (hostOnly ? delegate({ kind, name, action, args }, user) : start(c, action, args, user));
  if (result.ok) return result;
  const known = c.actions.find((a) => a.name === action);
  const misused = /unknown action|unrecognized arguments|arguments are required|invalid choice/.test(result.error.message);
  const schema = known ? { action, valid_args: known.args } : unknownAction(c, action);
  return { ...result, hint: `Look it up with action='${action}', or with search=.`, ...(misused && { schema }) };
}

const schemaOf = (keys, ...required) => ({
  type: "object",
  properties: Object.fromEntries(keys.map((key) => [key, { type: { full: "boolean", args: "object" }[key] ?? "string" }])),
  required,
});
const tools = [
  { name: "capabilities", inputSchema: schemaOf(["kind", "name", "action", "search", "full"]), serve: capabilities },
  { name: "get_skill", inputSchema: schemaOf(["name", "resource"], "name"), serve: getSkill },
  ...["tool", "agent"].flatMap((kind) => ["", "_confirmed"].map((confirmed) => ({
    name: `run_${kind}${confirmed}`,
    inputSchema: schemaOf([kind, "action", "args"], kind),
    serve: (input, headers) => run(kind, confirmed, input, headers),
  }))),
];

async function callTool({ name, arguments: input = {} }, headers) {
  let answer;
  try {
    answer = await tools.find((tool) => tool.name === name).serve(input, headers);
  } catch (error) {
    answer = { error: error.message };
  }
  return { content: [{ type: "text", text: JSON.stringify(answer) }], isError: !!(answer.error || answer.refused) };
}

// A notification gets the empty string.
async function respond(text, headers = {}) {
  const { id, method, params } = JSON.parse(text);
  if (id === undefined) return "";
  const serve = {
    initialize: () => ({ protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo: { name: "gateway", version: "1" } }),
    ping: () => ({}),
    "tools/list": () => ({ tools }),
    "tools/call": () => callTool(params, headers),
  }[method];
  return `${JSON.stringify({ jsonrpc: "2.0", id, ...(serve ? { result: await serve() } : { error: { code: -32601, message: "no such method" } }) })}\n`;
}

async function body(stream) {
  const chunks = [];
  for await (const chunk of stream) chunks.push(chunk);
  return Buffer.concat(chunks).toString();
}

if (port) {
  const { createServer } = await import("node:http");
  createServer(async (request, reply) => {
    if (request.headers.authorization !== `Bearer ${token}`) return reply.writeHead(401).end();
    const answer = await respond(await body(request), request.headers);
    reply.writeHead(answer ? 200 : 202, { "Content-Type": "application/json" }).end(answer);
  }).listen(Number(port), "127.0.0.1");
} else {
  for await (const line of createInterface({ input: process.stdin })) process.stdout.write(await respond(line));
}
