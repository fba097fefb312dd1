// biome-ignore-all lint/performance/useDomNodeTextContent: only what is shown counts
import { setTimeout as delay } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import { messageOf, parseJson } from "@dhelix-e2e/base";
import { excerpt, isMatch } from "@dhelix-e2e/core/checks";
import type { Disposable } from "playwright-core";
import * as z from "zod";
import { holds } from "../acceptance/expect.ts";
import type { AcceptanceStep, Expectation } from "../acceptance/step.ts";
import { CONTROLS, FIELDS, folded, openForm, submit, use } from "./controls.ts";
import { BrowserError } from "./launch.ts";
import { ORIGIN, type Tab, unlessHung } from "./tab.ts";

const POLL_MS = 50;
/** A page has settled when this many looks in a row find it idle and unchanged. */
const CALM_LOOKS = 4;
/** Looks are counted in place of seconds, so that a slow machine is given longer. */
const MAX_IDLE_LOOKS = 100;
const STEP_TIMEOUT_MS = 60_000;
const MAX_HOLD_MS = 10_000;

const stateSchema = z.object({
  /** As it is shown. */
  text: z.string(),
  hasControls: z.boolean(),
  /** The markup around an element that hostile text has become. */
  planted: z.string().optional(),
  /** What the page has posted to the injected bridge. */
  posted: z.array(z.unknown()),
});
type PageState = z.infer<typeof stateSchema>;
const NOTHING: PageState = { text: "", hasControls: false, posted: [] };

const bridgeScript = (name: string): string =>
  `window.postedToBridge = []; window.${name} = { postMessage: (text) => postedToBridge.push(text) };`;

interface Before {
  text: string;
  loads: number;
}

/** Takes a user's steps in one tab. */
export class PageUser {
  private bridge: Disposable | undefined;
  private state = NOTHING;

  constructor(private readonly tab: Tab) {}

  /** Says what went wrong, if anything. Rejects with BrowserError. */
  async take(step: AcceptanceStep): Promise<string | undefined> {
    const before = { text: this.state.text, loads: this.tab.loads };
    this.tab.problems.length = 0;
    this.tab.dialogs.length = 0;
    let noted: Promise<void> | undefined;
    this.tab.beforeFailing = () => {
      // A synchronous request blocks the page, which then cannot be looked at.
      const limit = delay(MAX_HOLD_MS, undefined, { ref: false });
      noted ??= Promise.race([this.noteWaitingText(before), limit]);
      return noted;
    };
    const acted = this.act(step).catch((error: unknown) => this.obstacle(error));
    return unlessHung(acted.then((miss) => miss ?? this.awaitExpected(step.expect, before)));
  }

  /** What a page shows while it waits, such as "Loading…", is no news of a failure. */
  private async noteWaitingText(before: Before): Promise<void> {
    await delay(POLL_MS);
    const waiting = await this.look().catch(() => NOTHING);
    before.text += `\n${waiting.text}`;
  }

  /** Finds nothing while the page is between two documents. Rejects with BrowserError. */
  private async look(): Promise<PageState> {
    const seen = await this.tab.page
      .locator(":root")
      .evaluateAll(([root], controls) => {
        const shown = [...root.querySelectorAll(`${controls}, input`)].filter((one) =>
          one.checkVisibility({ visibilityProperty: true }),
        );
        const values = shown.filter(({ readOnly }) => readOnly).map(({ value }) => value);
        return {
          text: [root.ownerDocument.body?.innerText ?? "", ...values].join("\n"),
          hasControls: shown.length > 0,
          planted: root.querySelector("[data-planted]")?.parentElement?.outerHTML.slice(0, 200),
          posted: Reflect.get(globalThis, "postedToBridge") ?? [],
        };
      }, `${FIELDS}, ${CONTROLS}`)
      .catch(() => undefined);
    if (this.tab.isLost) throw new BrowserError("it ended or crashed");
    return stateSchema.safeParse(seen).data ?? NOTHING;
  }

  /** An action that fails in a browser which still answers has met something in the page, such as a cover. */
  private async obstacle(error: unknown): Promise<string> {
    await this.look();
    const [what = "", ...log] = stripVTControlCharacters(messageOf(error)).split("\n");
    const cover = log.findLast((line) => line.includes("intercepts pointer events"));
    return this.tab.problems[0] ?? `the page could not be used: ${excerpt((cover ?? what).trim())}`;
  }

  private async act(step: AcceptanceStep): Promise<string | undefined> {
    if (step.open !== undefined) return this.open(step);
    if (step.submit !== undefined) return this.submit(step.submit);
    if ((await use(this.tab.page, step)) || step.ifShown) return undefined;
    const where = step.near === undefined ? "" : ` beside ${excerpt(step.near)}`;
    return `expected a control like /${[step.click].flat()[0]}/${where}, ${this.found()}`;
  }

  private async open({ open, bridge, failing }: AcceptanceStep): Promise<undefined> {
    const { page } = this.tab;
    await this.bridge?.dispose();
    this.bridge = bridge ? await page.addInitScript(bridgeScript(bridge)) : undefined;
    this.tab.failing = failing;
    await page.goto(ORIGIN + open, { waitUntil: "commit" });
  }

  private async submit(values: Record<string, string>): Promise<string | undefined> {
    const { page, loads } = this.tab;
    const settle = (): Promise<unknown> => this.awaitExpected({}, { text: "", loads });
    if (await openForm(page)) await settle();
    const unfilled = await submit(page, values, settle);
    if (unfilled.length === 0) return undefined;
    return `expected a form with a field for ${unfilled}, ${this.found()}`;
  }

  private async awaitExpected(expect: Expectation, before: Before): Promise<string | undefined> {
    const deadline = Date.now() + STEP_TIMEOUT_MS;
    let calm = 0;
    let idle = 0;
    for (;;) {
      await delay(POLL_MS);
      const last = this.state.text;
      this.state = await this.look();
      calm = this.tab.isBusy || this.state.text !== last ? 0 : calm + 1;
      if (!this.tab.isBusy) idle++;
      const [problem] = this.tab.problems;
      if (problem !== undefined) return problem;
      if (this.state.planted) return `a user's text became markup: ${excerpt(this.state.planted)}`;
      const [miss] = this.missesOf(expect, before);
      const isOver = idle >= MAX_IDLE_LOOKS || Date.now() > deadline;
      if (isOver || (miss === undefined && calm >= CALM_LOOKS)) return miss;
    }
  }

  private found(): string {
    const { text } = this.state;
    return `found a page ${text.trim() ? `that shows ${excerpt(text.trim(), 400)}` : "with no text"}`;
  }

  private *missesOf(expect: Expectation, before: Before): Generator<string> {
    const { text, hasControls, posted } = this.state;
    const isShown = (part: string): boolean => folded(text).includes(folded(part));
    if (text.trim() === "" && !hasControls)
      yield "expected something to be shown, found a blank page";
    for (const part of expect.shows ?? []) {
      if (!isShown(part)) yield `expected ${excerpt(part)}, ${this.found()}`;
    }
    for (const part of expect.hides ?? []) {
      if (isShown(part)) yield `expected no ${excerpt(part)}, ${this.found()}`;
    }
    for (const source of expect.matches ?? []) {
      if (!isMatch(source, text)) yield `expected a match of /${source}/, ${this.found()}`;
    }
    const lines = [...text.split("\n"), ...this.tab.dialogs];
    if (expect.newText && lines.every((line) => before.text.includes(line))) {
      yield `expected some text that was not there before, ${this.found()}`;
    }
    if (expect.reloads === !(this.tab.loads > before.loads)) {
      yield `expected the page ${expect.reloads ? "" : "not "}to be loaded again`;
    }
    const messages = posted.map((one) => (typeof one === "string" ? parseJson(one) : "<no text>"));
    const { posted: wanted } = expect;
    if (wanted && !(messages.length === wanted.length && holds(wanted, messages))) {
      yield `expected the bridge to get ${JSON.stringify(wanted)} as JSON text, found ${JSON.stringify(posted).slice(0, 400)}`;
    }
  }
}
