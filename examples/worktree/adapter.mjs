// A worktree driver behind the adapter protocol of docs/targets.md. It takes no lock, so calls at once may be refused.
import { execFileSync } from "node:child_process";
import { existsSync, lstatSync, readFileSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";

/** @typedef {{repoRoot: string, worktreePath: string, branch: string}} Ref */
/** @type {{op: string, repoRoot: string, worktreesDir: string, label: string, baseRef?: string, ref: Ref}} */
const request = JSON.parse(readFileSync(0, "utf8"));
/** @type {(path: string) => string} */
const real = (path) => (existsSync(path) ? realpathSync(path) : resolve(path));
const repoRoot = real(request.repoRoot);
const managed = real(request.worktreesDir);
/** @type {(dir: string, ...args: string[]) => string} */
const git = (dir, ...args) =>
  execFileSync("git", ["-C", dir, "-c", "core.hooksPath=/dev/null", ...args], { encoding: "utf8", stdio: "pipe" }).trim();

/** @type {(label: string, base: string) => {ref: Ref}} */
function create(label, base) {
  if (!/^\w[\w.-]*$/.test(label)) throw new Error("the label is not a plain name");
  const ref = { repoRoot, worktreePath: join(managed, label), branch: `example/${label}` };
  if (lstatSync(ref.worktreePath, { throwIfNoEntry: false })) throw new Error("the label is in use");
  const commit = git(repoRoot, "rev-parse", "--verify", "--end-of-options", `${base}^{commit}`);
  git(repoRoot, "worktree", "add", "-b", ref.branch, "--", ref.worktreePath, commit);
  return { ref };
}

/** Proves a ref, and returns its path if the repository still lists it. @type {(ref: Ref) => string | undefined} */
function own(ref) {
  const path = real(ref.worktreePath);
  if (real(ref.repoRoot) !== repoRoot || dirname(path) !== managed || ref.branch !== `example/${basename(path)}`) {
    throw new Error("the ref is not this driver's");
  }
  return git(repoRoot, "worktree", "list", "--porcelain", "-z").split("\0").includes(`worktree ${path}`) ? path : undefined;
}

function carryOut() {
  if (request.op === "create") return create(request.label, request.baseRef ?? "HEAD");
  const path = own(request.ref);
  switch (request.op) {
    case "branch":
      if (!path) throw new Error("the worktree is gone");
      return create(request.label, git(path, "rev-parse", "HEAD"));
    case "inspect":
      if (!path || !existsSync(path)) return { exists: false, isDirty: false };
      return { exists: true, isDirty: git(path, "status", "--porcelain") !== "" };
    case "dispose":
      if (path) git(repoRoot, "worktree", "remove", "--force", "--", path);
      return {};
  }
  throw new Error(`there is no op ${request.op}`);
}

try {
  console.log(JSON.stringify({ ok: true, ...carryOut() }));
} catch (error) {
  console.log(JSON.stringify({ ok: false, error: String(error) }));
}
