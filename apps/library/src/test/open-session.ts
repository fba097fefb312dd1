import { fileURLToPath } from "node:url";
import { isUint8Array } from "node:util/types";
import { InputError } from "@dhelix-e2e/base";
import type { Report } from "@dhelix-e2e/reports";
import { HostLink } from "./host-link.ts";
import type { Permission, Session, SessionOptions, Turn, TurnOptions } from "./session-types.ts";

const warnOnConsole = (message: string): void => console.warn(`dhelix-e2e: ${message}`);

/** Writes bytes as a suite does. What is no map of files stays as it is, for the host to refuse. */
function encodeBytes(files: SessionOptions["files"]): unknown {
  if (!files || !Object.values(files).some(isUint8Array)) return files;
  const entries = Object.entries(files).map(([path, content]) => [
    path,
    isUint8Array(content) ? { base64: Buffer.from(content).toString("base64") } : content,
  ]);
  return Object.fromEntries(entries);
}

/** Starts an agent in its sandbox, to be driven one turn at a time. Bad input rejects with an `InputError`. */
export async function openSession(options: SessionOptions = {}): Promise<Session> {
  const { signal, onWarning = warnOnConsole, permission: usual, ...settings } = options;
  signal?.throwIfAborted();
  /** The function of the turn that is running. */
  let ownAnswer: Permission | undefined;
  /** What the test's own functions have thrown. The next call that settles rejects with it. */
  const thrown: unknown[] = [];
  let closing: Promise<Report> | undefined;

  const host = HostLink.take({
    async permits(what) {
      const answer = ownAnswer ?? usual;
      try {
        return typeof answer === "function"
          ? Boolean(await answer(what))
          : answer
            ? answer === "allow"
            : undefined;
      } catch (error) {
        thrown.push(error);
        return false;
      }
    },
    warn(message) {
      try {
        onWarning(message);
      } catch (error) {
        thrown.push(error);
      }
    },
  });
  const cancel = (): void => host.cancel();
  signal?.addEventListener("abort", cancel);

  function release(): void {
    signal?.removeEventListener("abort", cancel);
    host.release();
  }

  function rethrow(): void {
    if (thrown.length > 0) throw thrown.splice(0)[0];
  }

  /** Once closed, the host may already have another test's session. */
  function openHost(): HostLink {
    if (closing) throw new InputError("The session is closed.");
    return host;
  }

  async function send(first: string | TurnOptions, second: TurnOptions = {}): Promise<Turn> {
    const { permission, ...turn } =
      typeof first === "object" ? first : { ...second, prompt: first };
    const asks = typeof permission === "function";
    const call = openHost().call("send", asks ? turn : { ...turn, permission }, { asks });
    if (asks) ownAnswer ??= permission;
    try {
      return await call;
    } finally {
      if (ownAnswer === permission) ownAnswer = undefined;
      rethrow();
    }
  }

  async function close(): Promise<Report> {
    closing ??= host.call("close").finally(release).finally(rethrow);
    return await closing;
  }

  const cassette =
    options.cassette instanceof URL ? fileURLToPath(options.cassette) : options.cassette;
  const permission = typeof usual === "function" ? "allow" : usual;
  const files = encodeBytes(options.files);
  try {
    return {
      ...(await host.call("open", { ...settings, files, cassette, permission })),
      send,
      close,
      // Each awaits, so that a failure's stack leads to the test's line.
      interrupt: async () => await openHost().call("interrupt"),
      check: async (...checks) => await openHost().call("check", checks),
      readFile: async (path) => await openHost().call("readFile", path),
      readBytes: async (path) => Buffer.from(await openHost().call("readBase64", path), "base64"),
      exists: async (path) => await openHost().call("exists", path),
      async [Symbol.asyncDispose ?? Symbol.for("nodejs.asyncDispose")]() {
        // Whoever closed it has heard of its failure.
        await (closing?.catch(() => undefined) ?? close());
      },
    } as Session;
  } catch (error) {
    release();
    throw error;
  }
}
