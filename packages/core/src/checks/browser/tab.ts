import { asNumber, asObject, asString, type JsonObject } from "@dhelix-e2e/base/json";
import type { HttpRequest, Reply } from "../acceptance/messages.ts";
import { BrowserError, type DevTools } from "./devtools.ts";

/** Browsers treat it as secure, as they would a developer's own server. No request ever goes there. */
export const ORIGIN = "http://localhost";

/** A page can do without a picture or a font, but not without these. */
const ESSENTIAL = new Set(["Document", "Script", "XHR", "Fetch"]);
const HOP_HEADERS = /^(transfer-encoding|content-length|connection|keep-alive)$/;

/** Answers a page's request. The reply's body is in base64. */
export type Site = (request: HttpRequest) => Promise<Reply>;

/** One page, whose every request is answered by the harness. */
export class Tab {
  /** Uncaught errors, and essential requests that failed. */
  readonly problems: string[] = [];
  /** What `alert`, `confirm` and `prompt` have shown. */
  readonly dialogs: string[] = [];
  loads = 0;
  /** Requests under this path get a 500, on purpose. */
  failing: string | undefined;
  /** Awaited before a script's request gets that 500. */
  beforeFailing: (() => Promise<unknown>) | undefined;
  private pending = 0;
  private isLoading = false;

  private constructor(
    private readonly tools: DevTools,
    private readonly session: string,
    private readonly site: Site,
  ) {}

  static async open(tools: DevTools, site: Site): Promise<Tab> {
    const { targetId } = await tools.send("Target.createTarget", { url: "about:blank" });
    const { sessionId } = await tools.send("Target.attachToTarget", { targetId, flatten: true });
    const tab = new Tab(tools, asString(sessionId), site);
    tab.listen(asString(targetId));
    await Promise.all(["Page", "Runtime", "Fetch"].map((domain) => tab.send(`${domain}.enable`)));
    return tab;
  }

  get isBusy(): boolean {
    return this.pending > 0 || this.isLoading;
  }

  send(method: string, params?: JsonObject): Promise<JsonObject> {
    return this.tools.send(method, params, this.session);
  }

  /** Undefined while the page is between two documents. */
  async evaluate(expression: string): Promise<unknown> {
    try {
      const { result } = await this.send("Runtime.evaluate", {
        expression,
        returnByValue: true,
        userGesture: true,
      });
      return asObject(result).value;
    } catch (error) {
      if (error instanceof BrowserError && /context|navigated/i.test(error.message))
        return undefined;
      throw error;
    }
  }

  private listen(mainFrame: string): void {
    const on = (event: string, handle: (params: JsonObject) => unknown): void => {
      // A page may go away while it is being answered.
      const quietly = (params: JsonObject): unknown =>
        Promise.resolve(handle(params)).catch(() => undefined);
      this.tools.events.on(`${this.session} ${event}`, quietly);
    };
    on("Fetch.requestPaused", (params) => this.answer(params));
    on("Page.javascriptDialogOpening", ({ message }) => {
      this.dialogs.push(asString(message));
      return this.send("Page.handleJavaScriptDialog", { accept: true });
    });
    on("Page.frameStartedLoading", ({ frameId }) => {
      if (frameId === mainFrame) this.isLoading = true;
    });
    on("Page.frameStoppedLoading", ({ frameId }) => {
      if (frameId === mainFrame) this.isLoading = false;
    });
    on("Page.frameNavigated", ({ frame }) => {
      if (asObject(frame).id === mainFrame) this.loads++;
    });
    on("Runtime.exceptionThrown", ({ exceptionDetails }) => {
      const { exception, text, url, lineNumber } = asObject(exceptionDetails);
      const [said] = asString(asObject(exception).description ?? text).split("\n");
      const place = url
        ? ` at ${asString(url).replace(ORIGIN, "")}:${asNumber(lineNumber) + 1}`
        : "";
      this.problems.push(`the page threw ${said}${place}`);
    });
  }

  private async answer({ requestId, request, resourceType }: JsonObject): Promise<void> {
    const { url, method, headers, postData } = asObject(request);
    const target = new URL(asString(url));
    if (target.origin !== ORIGIN) {
      await this.send("Fetch.failRequest", { requestId, errorReason: "InternetDisconnected" });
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
        : await this.site({
            method: asString(method),
            path,
            headers: { ...(headers as Record<string, string>), host: target.host },
            body: typeof postData === "string" ? postData : undefined,
          });
      const { status = 502, body = "", error } = reply;
      if (status >= 400 && !isSpoiled && ESSENTIAL.has(asString(resourceType))) {
        this.problems.push(`the page's ${method} ${path} got ${error ?? status}`);
      }
      const responseHeaders = Object.entries(reply.headers ?? {})
        .filter(([name]) => !HOP_HEADERS.test(name))
        .flatMap(([name, values = []]) => [values].flat().map((value) => ({ name, value })));
      await this.send("Fetch.fulfillRequest", {
        requestId,
        responseCode: status,
        responseHeaders,
        body,
      });
    } finally {
      this.pending--;
    }
  }
}
