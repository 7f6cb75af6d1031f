// A deliberately unsafe driver, which hands its input straight to git. With --dashes it puts -- before the path and the base ref.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

const { op, repoRoot, worktreesDir, label, baseRef, ref } = JSON.parse(readFileSync(0, "utf8"));
const dashes = process.argv.includes("--dashes") ? ["--"] : [];
/** @type {(dir: string, ...args: string[]) => string} */
const git = (dir, ...args) => execFileSync("git", ["-C", dir, ...args], { encoding: "utf8", stdio: "pipe" });

/** @param {string} [base] */
function create(base) {
  const made = { repoRoot, worktreePath: join(worktreesDir, label), branch: `naive/${label}` };
  try {
    git(repoRoot, "worktree", "add", "-b", made.branch, ...dashes, made.worktreePath, ...(base ? [base] : []));
  } catch (error) {
    if (!existsSync(join(made.worktreePath, ".git"))) throw error;
  }
  return { ref: made };
}

function dispose() {
  try {
    git(repoRoot, "worktree", "remove", "--force", ref.worktreePath);
  } catch (error) {
    if (!/not a working tree|No such file/.test(String(error))) throw error;
  }
}

function inspect() {
  const exists = existsSync(ref.worktreePath);
  return { exists, isDirty: exists && git(ref.worktreePath, "status", "--porcelain") !== "" };
}

try {
  const ops = { create: () => create(baseRef), branch: () => create(ref.branch), dispose, inspect };
  console.log(JSON.stringify({ ok: true, ...ops[op]() }));
} catch (error) {
  console.log(JSON.stringify({ ok: false, error: String(error) }));
}
