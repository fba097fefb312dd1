/** A test's end of the process that hosts its session. It uses no timer, since the test may have faked them. */
import { type ChildProcess, fork } from "node:child_process";
import { InputError, shipped } from "@dhelix-e2e/base";
import type { FromHost, HostCalls, ToHost } from "./host-protocol.ts";
import { SessionError } from "./session-types.ts";

type Result = Pick<FromHost & { kind: "result" }, "value" | "error">;

/** The session that has the host now. Neither method may throw. */
export interface HostListener {
  permits(what: string): Promise<boolean | undefined>;
  warn(message: string): void;
}

/** A host takes its folder and its variables from the test, and serves only tests that have the same. */
const surroundingsNow = (): string => JSON.stringify([process.cwd(), process.env]);

let spare: HostLink | undefined;

export class HostLink {
  private readonly surroundings = surroundingsNow();
  private readonly child: ChildProcess;
  private readonly waiting = new Map<number, (result: Result) => void>();
  private lastId = 0;
  private listener: HostListener | undefined;
  /** Why the host is gone, once it is. */
  private loss: Result | undefined;

  private constructor() {
    // Detached, it outlasts a Ctrl-C long enough to end its session.
    this.child = fork(shipped("dist", "session-host.js"), {
      env: { ...process.env },
      execArgv: [],
      detached: true,
      stdio: ["ignore", "ignore", "inherit", "ipc"],
    });
    this.child.on("message", (message: FromHost) => this.receive(message));
    this.child.on("error", ({ message }) => this.lose(`could not be reached: ${message}`));
    this.child.on("exit", (code, signal) => this.lose(`ended with ${signal ?? `code ${code}`}`));
    this.keepAlive(false);
  }

  static take(listener: HostListener): HostLink {
    const isFit = spare?.loss === undefined && spare?.surroundings === surroundingsNow();
    const link = (isFit && spare) || new HostLink();
    if (link === spare) spare = undefined;
    link.listener = listener;
    return link;
  }

  /** Call it when the session has ended. */
  release(): void {
    this.listener = undefined;
    spare?.dismiss();
    spare = this;
  }

  cancel(): void {
    this.post({ kind: "cancel" });
  }

  async call<Name extends keyof HostCalls>(
    name: Name,
    ...args: Parameters<HostCalls[Name]>
  ): Promise<Awaited<ReturnType<HostCalls[Name]>>> {
    const id = ++this.lastId;
    this.post({ kind: "call", id, name, args });
    this.keepAlive(true);
    const { value, error } =
      this.loss ?? (await new Promise<Result>((resolve) => this.waiting.set(id, resolve)));
    this.waiting.delete(id);
    this.keepAlive(this.waiting.size > 0);
    if (error?.name === "InputError") throw new InputError(error.message);
    if (error) throw new SessionError(error.message);
    // Jest runs a test in a realm of its own, and finds the lists of another unequal to the test's.
    return JSON.parse(JSON.stringify({ value })).value;
  }

  /** The host keeps the test's process alive only while a result is awaited. */
  private keepAlive(isWanted: boolean): void {
    const method = isWanted ? "ref" : "unref";
    this.child[method]();
    this.child.channel?.[method]();
  }

  private post(message: ToHost): void {
    // With a callback, a host that is gone is no error here. Its exit tells of that.
    this.child.send(message, () => undefined);
  }

  private receive(message: FromHost): void {
    if (message.kind === "result") this.waiting.get(message.id)?.(message);
    if (message.kind === "warning") this.listener?.warn(message.message);
    if (message.kind === "idle" && spare === this) this.dismiss();
    if (message.kind !== "question") return;
    const answer = (isAllowed?: boolean): void =>
      this.post({ kind: "answer", id: message.id, isAllowed });
    void this.listener?.permits(message.what).then(answer);
  }

  private dismiss(): void {
    spare = undefined;
    if (this.child.connected) this.child.disconnect();
  }

  private lose(why: string): void {
    this.loss ??= { error: { name: "Error", message: `The session's process ${why}.` } };
    for (const settle of this.waiting.values()) settle(this.loss);
  }
}
