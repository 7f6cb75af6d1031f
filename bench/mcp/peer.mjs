// Times one run of the conformance tool against server-everything, and prints {"ms", "checks"}.
// The server listens on every address, so run this only in a network that has nothing but loopback.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { text } from "node:stream/consumers";

const port = "3001";
const start = (name, args, stdio) =>
  spawn(process.execPath, [join(import.meta.dirname, "node_modules/.bin", name), ...args], { stdio, env: { ...process.env, PORT: port } });

const server = start("mcp-server-everything", ["streamableHttp"], ["ignore", "ignore", "pipe"]);
try {
  await new Promise((listening, failed) => {
    server.stderr.on("data", (said) => said.includes("listening") && listening());
    server.on("exit", (code) => failed(new Error(`the server exited with ${code}`)));
  });
  const began = performance.now();
  const peer = start("conformance", ["server", "--url", `http://localhost:${port}/mcp`], ["ignore", "pipe", "ignore"]);
  const [said] = await Promise.all([text(peer.stdout), once(peer, "exit")]);
  const ms = Math.round(performance.now() - began);
  // Checks that fail count too: many ask for tools that only the peer's own test server has.
  const [, passed, failed] = said.match(/Total: (\d+) passed, (\d+) failed/) ?? [];
  if (!Number(passed)) throw new Error(`no check passed:\n${said}`);
  console.log(JSON.stringify({ ms, checks: Number(passed) + Number(failed) }));
} finally {
  server.kill();
}
