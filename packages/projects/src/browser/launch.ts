/**
 * Chromium in a sandbox, which Playwright drives over its standard streams. Pages are the agent's code, so the browser
 * is confined like the rest of it, and has no port and no network.
 */
import { createRequire } from "node:module";
import { asObject, parseJson, shipped } from "@dhelix-e2e/base";
import { type ConfinedProcess, lastLines, OutputTail, type Sandbox } from "@dhelix-e2e/sandbox";
import type * as Playwright from "playwright-core";

const START_TIMEOUT_MS = 90_000;

/** Chromium reads commands from descriptor 3, and answers on 4. */
const OVER_STANDARD_STREAMS = 'exec "$@" --user-data-dir="$HOME/browser" 3<&0 4>&1 1>&2 </dev/null';

const FLAGS = [
  "--headless",
  "--remote-debugging-pipe",
  // Its own sandbox needs powers that ours has taken away.
  "--no-sandbox",
  "--no-zygote",
  "--disable-gpu",
  "--disable-dev-shm-usage",
  "--disable-extensions",
  "--disable-background-networking",
  "--disable-component-update",
  "--no-first-run",
  "--no-startup-window",
  "--no-proxy-server",
  "--host-resolver-rules=MAP * ~NOTFOUND",
  // A session's HOME has no keychain, and the browser would ask for one.
  "--use-mock-keychain",
  "--password-store=basic",
];

/** The browser did not start, stopped answering, or ended. */
export class BrowserError extends Error {}

function transportTo(browser: ConfinedProcess): Playwright.ConnectOverCDPTransport {
  const transport: Playwright.ConnectOverCDPTransport = {
    send: (message) => browser.stdin?.write(`${JSON.stringify(message)}\0`),
    close: () => browser.kill(),
  };
  let unread = "";
  browser.stdout.setEncoding("utf8").on("data", (text: string) => {
    const messages = (unread + text).split("\0");
    unread = messages.pop() ?? "";
    // Playwright expects each message in a task of its own.
    for (const one of messages) setImmediate(() => transport.onmessage?.(asObject(parseJson(one))));
  });
  browser.exited.then(() => setImmediate(() => transport.onclose?.()));
  return transport;
}

/** Rejects with BrowserError. */
export async function launch(sandbox: Sandbox, program: string): Promise<Playwright.Browser> {
  const load = createRequire(import.meta.url);
  const { chromium }: typeof Playwright = load(shipped("dist", "playwright-core"));
  const command = ["/bin/sh", "-c", OVER_STANDARD_STREAMS, "sh", program, ...FLAGS];
  const browser = sandbox.spawn({ command, interactive: true });
  const log = new OutputTail(4096).follow(browser.stderr);
  try {
    return await chromium.connectOverCDP(transportTo(browser), {
      timeout: START_TIMEOUT_MS,
      artifactsDir: sandbox.host.tmp,
    });
  } catch {
    const { description } = await browser.kill();
    throw new BrowserError(`it ${description}: ${lastLines(log.text, 1)}`);
  }
}
