/**
 * The process in which the engine runs a test's session. There, no fake timer, mocked fetch or module sandbox of the
 * test reaches it, and it can end the session in good order however the test ends.
 */
import { InputError, messageOf } from "@dhelix-e2e/base";
import { decodeText } from "@dhelix-e2e/base/input";
import { DrivenSession } from "./driven-session.ts";
import type { FromHost, HostCalls, ToHost } from "./host-protocol.ts";

/** The next test's session saves the start of a process, if it comes within this time. */
const IDLE_MS = 5000;

let opening: Promise<DrivenSession> | undefined;
let canceller = new AbortController();
let idleTimer: NodeJS.Timeout | undefined;
const questions: ((isAllowed: boolean | undefined) => void)[] = [];

function post(message: FromHost): void {
  // With a callback, a test that is gone is no error.
  process.send?.(message, () => undefined);
}

function permits(what: string): Promise<boolean | undefined> {
  return new Promise((resolve) =>
    post({ kind: "question", id: questions.push(resolve) - 1, what }),
  );
}

function becomeIdle(): void {
  opening = undefined;
  idleTimer = setTimeout(() => post({ kind: "idle" }), IDLE_MS);
}

const session = (): Promise<DrivenSession> =>
  opening ?? Promise.reject(new InputError("The session is closed."));

const calls: HostCalls = {
  async open(options) {
    clearTimeout(idleTimer);
    canceller = new AbortController();
    const warn = (message: string): void => post({ kind: "warning", message });
    opening = DrivenSession.open(options, { permits, warn, signal: canceller.signal });
    opening.catch(becomeIdle);
    return (await opening).place;
  },
  send: async (turn, how) => (await session()).send(turn, how),
  interrupt: async () => (await session()).interrupt(),
  check: async (checks) => (await session()).check(checks),
  readFile: async (path) => decodeText((await session()).readBytes(path)),
  readBase64: async (path) => (await session()).readBytes(path).toString("base64"),
  exists: async (path) => (await session()).exists(path),
  close: async () => (await session()).close().finally(becomeIdle),
};

async function answerCall({ id, name, args }: ToHost & { kind: "call" }): Promise<void> {
  try {
    post({ kind: "result", id, value: await Reflect.apply(calls[name], calls, args) });
  } catch (error) {
    const kind = error instanceof Error ? error.name : "Error";
    post({ kind: "result", id, error: { name: kind, message: messageOf(error) } });
  }
}

async function abandon(): Promise<void> {
  canceller.abort();
  const left = await opening?.catch(() => undefined);
  await left?.close().catch(() => undefined);
  if (left) {
    process.stderr.on("error", () => undefined);
    process.stderr.write(
      `dhelix-e2e: a test did not close its session, so run ${left.place.runId} was cancelled before its last checks.\n`,
    );
  }
  process.exit();
}

process.on("message", (message: ToHost) => {
  if (message.kind === "call") void answerCall(message);
  if (message.kind === "answer") questions[message.id]?.(message.isAllowed);
  if (message.kind === "cancel") canceller.abort();
});
process.once("disconnect", abandon);
process.once("SIGTERM", abandon);
