// @ts-check
// The start of a local agent: it registers, and delivers webhooks that fit in one frame.
// It validates nothing yet, so most checks still fail it.
import WebSocket from "ws";

/** @typedef {{seq: number, type: string, tenantId: string, workspaceId?: string, payload: Record<string, string>}} Frame */

const env = process.env;
const NEWEST_MINOR = 3;

function dial() {
  const socket = new WebSocket(String(env.LOCAL_AGENT_CONTROL_URL), { headers: { Authorization: `Bearer ${env.LOCAL_AGENT_TOKEN}` } });
  let seq = 0;
  /** @type {(type: string, payload: object, workspaceId?: string) => void} */
  const send = (type, payload, workspaceId) =>
    socket.send(JSON.stringify({ seq: ++seq, type, tenantId: env.LOCAL_AGENT_TENANT_ID, workspaceId, payload }));

  socket.on("message", async (data) => {
    /** @type {Frame} */
    const { type, payload, workspaceId } = JSON.parse(String(data));
    if (type === "hello") {
      const minor = Math.min(Number(payload.revision.split(".")[1]), NEWEST_MINOR);
      send("register", { revision: `2.${minor}`, agentVersion: "starter", capabilities: [], activeJobs: [] });
    } else if (type === "config.update") {
      send("config.ack", { configId: payload.configId, status: "applied" });
    } else if (type === "webhook.forward") {
      const delivered = await fetch(String(env.LOCAL_AGENT_WEBHOOK_URL), {
        method: "POST",
        redirect: "manual",
        body: Buffer.from(payload.body, "base64"),
        headers: { "X-Webhook-Event": payload.event, "X-Webhook-Delivery": payload.deliveryId },
      }).then((response) => response.ok, () => false);
      send("webhook.ack", { deliveryId: payload.deliveryId, status: delivered ? "delivered" : "failed" }, workspaceId);
    }
  });
  socket.on("error", (error) => console.error(error.message));
  socket.on("close", () => setTimeout(dial, Number(env.LOCAL_AGENT_RECONNECT_MIN_MS ?? 500)));
}

dial();
