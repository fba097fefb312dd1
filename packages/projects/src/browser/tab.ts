import { setTimeout as delay } from "node:timers/promises";
import type { Browser, CDPSession, Page } from "playwright-core";
import type { Reply } from "../acceptance/relay-client.ts";
import { BrowserError } from "./launch.ts";
import { type Site, serve } from "./site.ts";

/** Browsers treat it as secure, as they would a developer's own server. No request ever goes there. */
export const ORIGIN = "http://localhost";

const ACTION_TIMEOUT_MS = 30_000;
const ANSWER_TIMEOUT_MS = 180_000;
/** A page can do without a picture or a font, but not without these. */
const ESSENTIAL = new Set(["Document", "Script", "XHR", "Fetch"]);
const HOP_HEADERS = /^(transfer-encoding|content-length|connection|keep-alive)$/;

interface PausedRequest {
  requestId: string;
  resourceType: string;
  request: { url: string; method: string; headers: Record<string, string>; postData?: string };
}

/** Playwright waits for ever on a page that never yields. Rejects with BrowserError. */
export async function unlessHung<T>(work: Promise<T>): Promise<T> {
  const done = new AbortController();
  const hung = delay(ANSWER_TIMEOUT_MS, undefined, { signal: done.signal }).then(() => {
    throw new BrowserError("it stopped answering");
  });
  return Promise.race([work, hung]).finally(() => done.abort());
}

/** One page, whose every request is answered by the harness. */
export class Tab {
  /** Uncaught errors, and essential requests that failed. */
  readonly problems: string[] = [];
  /** What `alert`, `confirm` and `prompt` have shown. */
  readonly dialogs: string[] = [];
  /** A script on another host, which could not be loaded and so was never tried. */
  unreached: string | undefined;
  loads = 0;
  isLost = false;
  /** Requests under this path get a 500, on purpose. */
  failing: string | undefined;
  /** Awaited before a script's request gets that 500. */
  beforeFailing: (() => Promise<unknown>) | undefined;
  private pending = 0;
  private isLoading = false;

  private constructor(
    readonly page: Page,
    private readonly session: CDPSession,
    private readonly site: Site,
  ) {}

  static async open(browser: Browser, site: Site): Promise<Tab> {
    const viewport = { width: 1280, height: 900 };
    const page = await browser.newPage({ viewport, acceptDownloads: false });
    page.setDefaultTimeout(ACTION_TIMEOUT_MS);
    page.setDefaultNavigationTimeout(0);
    const tab = new Tab(page, await page.context().newCDPSession(page), site);
    await tab.listen();
    return tab;
  }

  get isBusy(): boolean {
    return this.pending > 0 || this.isLoading;
  }

  private async listen(): Promise<void> {
    const { page, session } = this;
    // A page may go away while it is being answered.
    const quietly = (work: Promise<unknown>): unknown => work.catch(() => undefined);
    const lose = (): void => {
      this.isLost = true;
    };
    page.on("crash", lose).on("close", lose);
    page.on("dialog", (dialog) => {
      this.dialogs.push(dialog.message());
      quietly(dialog.accept());
    });
    // Playwright's own event has no place for a syntax error.
    session.on("Runtime.exceptionThrown", ({ exceptionDetails }) => {
      const { exception, text, url, lineNumber } = exceptionDetails;
      const [said] = (exception?.description ?? text).split("\n");
      const place = url ? ` at ${url.replace(ORIGIN, "")}:${lineNumber + 1}` : "";
      this.problems.push(`the page threw ${said}${place}`);
    });
    const mainFrame = (await session.send("Page.getFrameTree")).frameTree.frame.id;
    session.on("Page.frameStartedLoading", ({ frameId }) => {
      if (frameId === mainFrame) this.isLoading = true;
    });
    session.on("Page.frameStoppedLoading", ({ frameId }) => {
      if (frameId === mainFrame) this.isLoading = false;
    });
    session.on("Page.frameNavigated", ({ frame }) => {
      if (frame.id === mainFrame) this.loads++;
    });
    // `page.route` would not be asked for the request that follows a redirect.
    session.on("Fetch.requestPaused", (paused) => quietly(this.answer(paused)));
    for (const domain of ["Page", "Runtime", "Fetch"] as const)
      await session.send(`${domain}.enable`);
  }

  private async answer({ requestId, request, resourceType }: PausedRequest): Promise<void> {
    const { url, method, headers, postData: body } = request;
    const target = new URL(url);
    if (target.origin !== ORIGIN) {
      if (resourceType === "Script") this.unreached ??= url;
      const errorReason = "InternetDisconnected";
      await this.session.send("Fetch.failRequest", { requestId, errorReason });
      return;
    }
    const path = target.pathname + target.search;
    const isSpoiled = this.failing !== undefined && path.startsWith(this.failing);
    this.pending++;
    try {
      if (isSpoiled && (resourceType === "Fetch" || resourceType === "XHR")) {
        await this.beforeFailing?.();
      }
      const reply: Reply = isSpoiled
        ? { status: 500 }
        : await serve(this.site, {
            method,
            path,
            headers: { ...headers, host: target.host },
            body,
          });
      const { status = 502, error } = reply;
      if (status >= 400 && !isSpoiled && ESSENTIAL.has(resourceType)) {
        this.problems.push(`the page's ${method} ${path} got ${error ?? status}`);
      }
      const responseHeaders = Object.entries(reply.headers ?? {})
        .filter(([name]) => !HOP_HEADERS.test(name))
        .flatMap(([name, values = []]) => [values].flat().map((value) => ({ name, value })));
      await this.session.send("Fetch.fulfillRequest", {
        requestId,
        responseCode: status,
        responseHeaders,
        body: reply.body ?? "",
      });
    } finally {
      this.pending--;
    }
  }
}
