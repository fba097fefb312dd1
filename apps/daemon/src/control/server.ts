import { once } from "node:events";
import { chmodSync, rmSync } from "node:fs";
import { createServer, type Server, type Socket } from "node:net";
import { createInterface } from "node:readline";
import { messageOf, parseJson } from "@dhelix-e2e/base";
import * as z from "zod";
import type { ControlReply, ControlRequest, DaemonStatus } from "./protocol.ts";

const IDLE_MS = 30_000;

const controlRequest = z.union([
  z.object({ op: z.enum(["status", "schedules"]) }),
  z.object({ op: z.literal("fire"), name: z.string() }),
  z.object({ op: z.literal("keys"), runId: z.string(), secrets: z.record(z.string(), z.string()) }),
]);

type Handler = (request: ControlRequest) => Promise<DaemonStatus>;

async function reply(line: string, handle: Handler): Promise<ControlReply> {
  const request = controlRequest.safeParse(parseJson(line));
  if (!request.success) {
    return { error: "it does not know this request, and may be of another version" };
  }
  return handle(request.data).then(
    (status) => ({ status }),
    (error: unknown) => ({ error: messageOf(error) }),
  );
}

/** The caller holds the daemon's lock, so a socket that is already there is a dead daemon's. */
export async function serveControl(path: string, handle: Handler): Promise<Server> {
  rmSync(path, { force: true });
  const server = createServer((socket: Socket) => {
    socket.setTimeout(IDLE_MS, () => socket.destroy()).on("error", () => socket.destroy());
    createInterface({ input: socket })
      .on("error", () => socket.destroy())
      .once("line", async (line) => socket.end(JSON.stringify(await reply(line, handle))));
  });
  await once(server.listen(path), "listening");
  chmodSync(path, 0o600);
  return server;
}
