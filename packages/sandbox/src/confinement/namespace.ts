/**
 * A network namespace, held open by a small process. That process opens ports inside and hands them to the harness,
 * which serves them. So nothing of ours runs beside a command, and joining the namespace costs one `nsenter`.
 */
import { type ChildProcess, spawn } from "node:child_process";
import { createServer, type Server, type Socket } from "node:net";
import { procFile } from "./process-usage.ts";

/** A holder is a Node process, which takes as long to start as a short session's turns. So it serves many. */
const IDLE_MS = 5000;

const HOLDER = `
const { createServer } = require("node:net");
process.on("message", ({ id, host, port }) => {
  const server = createServer();
  server.on("error", (error) => process.send({ id, error: error.message }));
  server.listen(port, host, () => process.send({ id }, server, () => server.close()));
});
process.on("disconnect", () => process.exit());
process.send({ id: 0, pid: process.pid });
`;

export interface NamespaceTools {
  bwrap: string;
  nsenter: string;
  /** The words that enter the user namespace which is to own it. Such a network serves one container only. */
  owner?: readonly string[];
}

/** A port inside the namespace, and what becomes of its connections. They arrive paused. */
export interface Route {
  host: string;
  port: number;
  serve(connection: Socket): void;
}

interface Answer {
  id: number;
  pid?: number;
  error?: string;
  listener?: Server;
}

const addressOf = ({ host, port }: Route): string => `${host} ${port}`;

const idle = new Map<NetworkNamespace, NodeJS.Timeout>();

export class NetworkNamespace {
  private readonly holder: ChildProcess;
  private readonly waiting = new Map<number, (answer: Answer) => void>();
  private readonly listeners = new Map<string, Server>();
  private readonly connections = new Set<Socket>();
  private routes = new Map<string, Route>();
  private lastId = 0;
  private pid = 0;
  private accepted = 0;
  /** Why the holder is gone, once it is. */
  private loss: string | undefined;

  private constructor(private readonly tools: NamespaceTools) {
    const walls = ["--unshare-net", "--die-with-parent", "--dev-bind", "/", "/"];
    // For a service of the host on a port below 1024.
    const powers = ["--cap-drop", "ALL", "--cap-add", "CAP_NET_BIND_SERVICE"];
    const [program = "", ...start] = [...(tools.owner ?? []), tools.bwrap];
    this.holder = spawn(program, [...start, ...walls, ...powers, process.execPath, "-e", HOLDER], {
      cwd: "/",
      env: {},
      detached: true,
      stdio: ["ignore", "ignore", "pipe", "ipc"],
    });
    let complaint = "";
    this.holder.stderr?.on("data", (text) => {
      complaint += text;
    });
    this.holder.on("message", (answer: Answer, listener: Server) => {
      this.waiting.get(answer.id)?.({ ...answer, listener });
    });
    this.holder.on("error", (error) => this.lose(error.message));
    this.holder.on("close", () => this.lose(complaint.trim() || "its holder ended"));
  }

  /** One that nobody else uses. Throws if this machine forbids it. */
  static async take(tools: NamespaceTools): Promise<NetworkNamespace> {
    for (const [namespace, expiry] of tools.owner ? [] : idle) {
      idle.delete(namespace);
      clearTimeout(expiry);
      if (namespace.loss === undefined) return namespace;
    }
    const namespace = new NetworkNamespace(tools);
    const { pid = 0, error } = await namespace.answerTo(0);
    if (error !== undefined) throw new Error(error);
    namespace.pid = pid;
    (namespace.holder.stderr as Socket).unref();
    return namespace;
  }

  /** The words to put before a command, so that it runs in here. */
  get entry(): string[] {
    if (this.loss !== undefined) throw new Error(`The session's network is gone: ${this.loss}.`);
    // For an ordinary user, bubblewrap made a user namespace that owns this one.
    const owner = process.getuid?.() === 0 ? [] : ["--user", "--preserve-credentials"];
    return [this.tools.nsenter, "--target", `${this.pid}`, "--net", ...owner];
  }

  /** Serves exactly these routes, and returns those whose port is taken. Calls must not overlap. */
  async serve(routes: readonly Route[]): Promise<Route[]> {
    this.routes = new Map(routes.map((route) => [addressOf(route), route]));
    for (const [address, listener] of this.listeners) {
      if (this.routes.has(address)) continue;
      listener.close();
      this.listeners.delete(address);
    }
    const wanted = [...this.routes.values()];
    const isOpen = (route: Route): boolean => this.listeners.has(addressOf(route));
    await Promise.all(wanted.filter((route) => !isOpen(route)).map((route) => this.open(route)));
    return wanted.filter((route) => !isOpen(route));
  }

  /** Call it once every process inside has ended. */
  release(): void {
    this.routes.clear();
    for (const connection of this.connections) connection.destroy();
    if (!this.tools.owner && this.isUntouched())
      idle.set(this, setTimeout(() => this.destroy(), IDLE_MS).unref());
    else this.destroy();
  }

  /** A server that ran here leaves its port in TIME_WAIT, which the next session must not meet. */
  private isUntouched(): boolean {
    const counters = procFile(this.pid, "net/snmp")?.match(/^Tcp:.*/gm) ?? [];
    const [names = [], values = []] = counters.map((line) => line.split(" "));
    return Number(values[names.indexOf("PassiveOpens")]) === this.accepted;
  }

  private async open(route: Route): Promise<void> {
    if (this.loss !== undefined) return;
    const id = ++this.lastId;
    this.holder.send({ id, host: route.host, port: route.port });
    const { listener } = await this.answerTo(id);
    if (!listener) return;
    const address = addressOf(route);
    const options = { allowHalfOpen: true, noDelay: true, pauseOnConnect: true };
    const server = createServer(options, (connection) => this.accept(address, connection));
    server.on("error", () => undefined);
    this.listeners.set(address, server.listen(listener).unref());
  }

  private accept(address: string, connection: Socket): void {
    this.accepted++;
    this.connections.add(connection);
    connection.on("error", () => undefined);
    connection.once("close", () => this.connections.delete(connection));
    const route = this.routes.get(address);
    if (route) route.serve(connection);
    else connection.destroy();
  }

  /** The holder keeps the harness alive only while an answer is awaited. */
  private async answerTo(id: number): Promise<Answer> {
    this.holder.ref();
    const answer = await new Promise<Answer>((resolve) => this.waiting.set(id, resolve));
    this.waiting.delete(id);
    if (this.waiting.size === 0) {
      this.holder.unref();
      this.holder.channel?.unref();
    }
    return answer;
  }

  private lose(why: string): void {
    this.loss ??= why;
    for (const [id, answer] of this.waiting) answer({ id, error: why });
  }

  private destroy(): void {
    idle.delete(this);
    for (const listener of this.listeners.values()) listener.close();
    if (this.holder.connected) this.holder.disconnect();
  }
}
