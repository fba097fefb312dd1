import { randomInt } from "node:crypto";
import { escapeRegExp, mapStrings } from "@dhelix-e2e/base";
import { excerpt } from "@dhelix-e2e/core/checks";
import { extract, HOSTILE, missesOf } from "./expect.ts";
import type { HttpRequest, RelayClient, Reply } from "./relay-client.ts";
import type { AcceptanceStep } from "./step.ts";

const MAX_REDIRECTS = 5;
const REDIRECTS = [301, 302, 303, 307, 308];
const ORIGIN = "http://127.0.0.1";

const randomWord = (): string =>
  String.fromCharCode(...Array.from({ length: 10 }, () => randomInt(97, 123)));

function payloadOf({ json, form, body }: AcceptanceStep): { body?: string; type?: string } {
  if (json !== undefined) return { body: JSON.stringify(json), type: "application/json" };
  if (form === undefined) return { body };
  return { body: `${new URLSearchParams(form)}`, type: "application/x-www-form-urlencoded" };
}

/** Only the path is kept, so that no reply can send the harness to another host. */
function pathOf(target: string, from = "/"): string {
  const url = URL.parse(target, ORIGIN + from);
  return url ? url.pathname + url.search : target;
}

/** One user of the project, who takes steps in order and keeps cookies and saved values between them. */
export class Visitor {
  /** The random word defeats a server that only plays back known answers. */
  private readonly values = new Map<string, unknown>([
    ["random", randomWord()],
    ["hostile", HOSTILE],
  ]);
  private readonly cookies = new Map<string, string>();

  constructor(private readonly relay: RelayClient) {}

  /** Says what went wrong, if anything. */
  async take(template: AcceptanceStep): Promise<string | undefined> {
    const step = this.fill(template);
    const reply = await (step.run === undefined
      ? this.browse(step)
      : this.relay.ask({ do: "run", line: step.run }));
    if (reply.error !== undefined) return reply.error;
    const [miss] = missesOf(step, reply);
    if (miss !== undefined) return `expected ${miss}`;
    for (const [name, selector] of Object.entries(step.save ?? {})) {
      const value = extract(selector, reply.body ?? "");
      if (value === undefined) {
        return `expected a value at ${selector}, got ${excerpt(reply.body ?? "")}`;
      }
      this.values.set(name, value);
    }
    return undefined;
  }

  /** The step, with saved values in place of their names. */
  fill(step: AcceptanceStep): AcceptanceStep {
    const fillIn = (text: string, escaped: (value: string) => string): string =>
      text.replace(/\{(\w+)\}/g, (all, name) =>
        this.values.has(name) ? escaped(`${this.values.get(name)}`) : all,
      );
    const plain = (text: string): string => fillIn(text, String);
    const inRegex = (text: string): string => fillIn(text, escapeRegExp);
    // A value that stands alone in JSON keeps its type.
    const typed = (text: string): string =>
      (this.values.get(/^\{(\w+)\}$/.exec(text)?.[1] ?? "") ?? plain(text)) as string;
    const filled = mapStrings(step, plain);
    return {
      ...filled,
      json: mapStrings(step.json, typed),
      save: mapStrings(step.save, inRegex),
      expect: {
        ...filled.expect,
        json: mapStrings(step.expect.json, typed),
        matches: step.expect.matches?.map(inRegex),
      },
    };
  }

  private async browse(step: AcceptanceStep): Promise<Reply> {
    const [method = "GET", ...target] = (step.request ?? "").split(" ");
    const { body, type } = payloadOf(step);
    const headers = { ...(type && { "content-type": type }), ...step.headers };
    let request: HttpRequest = { method, path: pathOf(target.join(" ")), headers, body };
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      const reply = await this.send(request);
      const { status = 0, headers: { location } = {} } = reply;
      if (!step.follow || !REDIRECTS.includes(status) || typeof location !== "string") return reply;
      const path = pathOf(location, request.path);
      request =
        status >= 307 ? { ...request, path } : { method: "GET", path, headers: step.headers ?? {} };
    }
    return { error: `it was redirected more than ${MAX_REDIRECTS} times` };
  }

  private async send(request: HttpRequest): Promise<Reply> {
    const cookie = [...this.cookies.values()].join("; ");
    const headers = { accept: "*/*", ...(cookie && { cookie }), ...request.headers };
    const reply = await this.relay.ask({ do: "request", request: { ...request, headers } });
    for (const line of [reply.headers?.["set-cookie"] ?? []].flat()) {
      const [pair = ""] = line.split(";");
      this.cookies.set(pair.split("=")[0] ?? "", pair);
    }
    return reply;
  }
}
