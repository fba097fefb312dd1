import { isObject, parseJson, valueAtPath } from "@dhelix-e2e/base";
import { excerpt } from "@dhelix-e2e/core/checks";
import type { Reply } from "./relay-client.ts";
import type { AcceptanceStep } from "./step.ts";

/** Whether each wanted item can be paired with an item of its own. */
function pairsOff(wanted: readonly unknown[], items: readonly unknown[]): boolean {
  const [first, ...rest] = wanted;
  return (
    wanted.length === 0 ||
    items.some((item, at) => holds(first, item) && pairsOff(rest, items.toSpliced(at, 1)))
  );
}

/** Objects and arrays may hold more than is wanted, but `[]` means empty. */
export function holds(wanted: unknown, found: unknown): boolean {
  if (Array.isArray(wanted)) {
    return Array.isArray(found) && (wanted.length > 0 ? pairsOff(wanted, found) : !found.length);
  }
  if (!isObject(wanted)) return wanted === found;
  return (
    isObject(found) && Object.entries(wanted).every(([key, value]) => holds(value, found[key]))
  );
}

/** Ends whatever it may stand in, and then opens an element. Steps know it as `{hostile}`. */
export const HOSTILE = `"'></title></script><i data-planted>`;

/** Comments, scripts and tags, each whole, so that what is only text inside one is passed over. */
const MARKUP =
  /<!--[\s\S]*?-->|<(script|style|title|textarea)\b[\s\S]*?<\/\1|<[a-z](?:"[^"]*"|'[^']*'|[^"'>])*>/gi;

/** Where hostile text has become an element. Takes `<h1>a<i data-planted>`; leaves it in a script's string. */
function plantedAt(html: string): number | undefined {
  return [...html.matchAll(MARKUP)].find(([tag]) => tag === "<i data-planted>")?.index;
}

const CONTEXT_LENGTH = 80;

function around(body: string, at: number): string {
  const start = Math.max(0, at - CONTEXT_LENGTH);
  return excerpt(`${start > 0 ? "…" : ""}${body.slice(start)}`);
}

/** The top of a page says nothing about what is missing from it. */
function gist(body: string): string {
  const start = body.search(/<body\b/i);
  return start < 0 ? excerpt(body) : excerpt(body.slice(start).replace(/\s+/g, " "), 600);
}

/** Each way in which a reply falls short, as words that complete "expected …". */
export function* missesOf({ expect, run }: AcceptanceStep, reply: Reply): Generator<string> {
  const isCommand = run !== undefined;
  const { status = -1, headers = {}, body = "", stderr = "" } = reply;
  const codes = isCommand ? [expect.exitCode ?? 0].flat() : expect.status && [expect.status].flat();
  if (codes ? !codes.includes(status) : status < 200 || status > 299) {
    const wanted = `${isCommand ? "exit code" : "status"} ${codes ? codes.join(" or ") : "2xx"}`;
    yield `${wanted}, got ${status} with ${excerpt(stderr || body)}`;
  }
  for (const [name, part] of Object.entries(expect.headers ?? {})) {
    const value = String(headers[name.toLowerCase()] ?? "");
    if (!value.includes(part)) {
      yield `${excerpt(part)} in the header ${name}, got ${excerpt(value)}`;
    }
  }
  const planted = `${headers["content-type"]}`.includes("html") ? plantedAt(body) : undefined;
  if (planted !== undefined) yield `a user's text to stay text, got ${around(body, planted)}`;
  const got = `got ${gist(body)}`;
  const json = parseJson(body);
  if (expect.json !== undefined && !holds(expect.json, json)) {
    yield `JSON with ${JSON.stringify(expect.json)}, ${got}`;
  }
  if (expect.length !== undefined && !(Array.isArray(json) && json.length === expect.length)) {
    yield `a JSON array of ${expect.length}, ${got}`;
  }
  if (expect.equals !== undefined && body.trim() !== expect.equals.trim()) {
    yield `${excerpt(expect.equals)}, ${got}`;
  }
  for (const part of expect.contains ?? []) {
    if (!body.includes(part)) yield `${excerpt(part)}, ${got}`;
  }
  for (const part of expect.lacks ?? []) {
    if (body.includes(part)) yield `no ${excerpt(part)}, got ${around(body, body.indexOf(part))}`;
  }
  for (const source of expect.matches ?? []) {
    if (!new RegExp(source).test(body)) yield `a match of /${source}/, ${got}`;
  }
  for (const part of expect.stderr ?? []) {
    if (!stderr.includes(part)) yield `${excerpt(part)} on standard error, got ${excerpt(stderr)}`;
  }
}

/** `selector` is a path such as `$.items[0].id`, or else a regular expression whose first group is taken. */
export function extract(selector: string, body: string): unknown {
  if (selector.startsWith("$")) return valueAtPath(parseJson(body), selector) ?? undefined;
  const match = new RegExp(selector).exec(body);
  return match?.[1] ?? match?.[0];
}
