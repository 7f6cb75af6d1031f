// A file server on the official TypeScript SDK, with the SDK's own transports and negotiation.
// Its arguments are the root, the revisions that it speaks, joined by commas, and for HTTP a port.
import { randomUUID } from "node:crypto";
import fs from "node:fs/promises";
import http from "node:http";
import path from "node:path";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { serveStdio, StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

const [root, list, port] = process.argv.slice(2);
const revisions = list.split(",");
const modern = revisions.includes("2026-07-28");
const legacy = modern && revisions.length === 1 ? "reject" : undefined;

/** @type {(name: string, flags: number) => Promise<fs.FileHandle>} */
async function open(name, flags) {
  const file = path.resolve(root, name);
  const folder = await fs.realpath(path.dirname(file));
  if (!(folder + "/").startsWith(root + "/")) throw new Error("outside the root");
  return fs.open(path.join(folder, path.basename(file)), flags | fs.constants.O_NOFOLLOW);
}

/** @returns {McpServer} */
function newServer() {
  const server = new McpServer({ name: "typescript-sdk", version: "1" }, { supportedProtocolVersions: revisions });
  // The SDK refuses a call in 2026-07-28 over HTTP unless the client repeats this argument in a header.
  const file = z.string().meta({ "x-mcp-header": "Path" });
  /**
   * @param {string} name
   * @param {z.ZodRawShape} shape
   * @param {number} flags
   * @param {(handle: fs.FileHandle, args: {path: string, content?: string}) => Promise<string | void>} run
   */
  const add = (name, shape, flags, run) =>
    server.registerTool(name, { inputSchema: z.object(shape) }, async (args) => {
      const handle = await open(args.path, flags);
      const text = await run(handle, args).finally(() => handle.close());
      return { content: [{ type: "text", text: text ?? "written" }] };
    });
  const { O_RDONLY, O_WRONLY, O_CREAT, O_TRUNC } = fs.constants;
  add("read_file", { path: file }, O_RDONLY, (handle) => handle.readFile("utf8"));
  add("write_file", { path: file, content: z.string() }, O_WRONLY | O_CREAT | O_TRUNC, (handle, args) => handle.writeFile(args.content));
  return server;
}

if (port) {
  const { localhostOriginValidation, NodeStreamableHTTPServerTransport, toNodeHandler } = await import("@modelcontextprotocol/node");
  /** @type {Map<string, InstanceType<typeof NodeStreamableHTTPServerTransport>>} */
  const sessions = new Map();
  /** @type {http.RequestListener} */
  const withSessions = async (request, response) => {
    let transport = sessions.get(request.headers["mcp-session-id"]);
    if (!transport) {
      transport = new NodeStreamableHTTPServerTransport({ sessionIdGenerator: randomUUID, onsessioninitialized: (id) => sessions.set(id, transport) });
      await newServer().connect(transport);
    }
    await transport.handleRequest(request, response);
  };
  const serve = modern ? toNodeHandler(createMcpHandler(newServer, { legacy })) : withSessions;
  const isTrusted = localhostOriginValidation();
  http.createServer((request, response) => isTrusted(request, response) && serve(request, response)).listen(Number(port), "127.0.0.1");
} else if (modern) {
  serveStdio(newServer, { legacy });
} else {
  await newServer().connect(new StdioServerTransport());
}
