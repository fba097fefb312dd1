import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { InputError, jsonLine, lockHolder, messageOf, within } from "@dhelix-e2e/base";
import type { DaemonFiles } from "../machine/site.ts";
import type { ControlReply, ControlRequest, DaemonStatus } from "./protocol.ts";

const ORDER_MS = 10_000;
const QUESTION_MS = 1000;

export async function tellDaemon(
  files: DaemonFiles,
  request: ControlRequest,
  ms = ORDER_MS,
): Promise<DaemonStatus> {
  const socket = connect(files.socket("control"));
  socket.write(jsonLine(request));
  try {
    const reply: ControlReply = JSON.parse(await within(ms, text(socket)));
    if ("error" in reply) throw new Error(reply.error);
    return reply.status;
  } catch (error) {
    throw new InputError(
      `The daemon cannot be reached: ${messageOf(error)}.`,
      `Run \`dhelix-e2e daemon stop\`, then try again. Its log is ${files.log}.`,
    );
  } finally {
    socket.destroy();
  }
}

export interface DaemonSighting {
  pid: number;
  /** Absent when it is starting, frozen or very busy. */
  status?: DaemonStatus;
}

/** Undefined when no daemon runs. */
export async function findDaemon(files: DaemonFiles): Promise<DaemonSighting | undefined> {
  const pid = lockHolder(files.dir)?.pid;
  if (pid === undefined) return undefined;
  const status = await tellDaemon(files, { op: "status" }, QUESTION_MS).catch(() => undefined);
  return { pid, status };
}
