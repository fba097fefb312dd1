import { readFileSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { asString, parseJson } from "@dhelix-e2e/base/json";
import { shipped } from "@dhelix-e2e/base/locations";
import * as z from "zod";
import { isMatch } from "../../analysis/text/pattern.ts";
import { holds } from "../acceptance/expect.ts";
import type { Expectation, Step } from "../acceptance/step.ts";
import { excerpt } from "../kit/check.ts";
import type { Click, PageState } from "./messages.ts";
import { ORIGIN, type Tab } from "./tab.ts";

const POLL_MS = 50;
/** A page has settled when this many looks in a row find it idle and unchanged. */
const CALM_LOOKS = 4;
/** Looks are counted in place of seconds, so that a slow machine is given longer. */
const MAX_IDLE_LOOKS = 100;
const STEP_TIMEOUT_MS = 60_000;
const MAX_HOLD_MS = 10_000;

const stateSchema = z.object({
  text: z.string(),
  hasControls: z.boolean(),
  planted: z.string().optional(),
  posted: z.array(z.unknown()),
});
const NOTHING: PageState = { text: "", hasControls: false, posted: [] };

/** Style sheets change letter case and spacing. */
const folded = (text: string): string => text.replace(/\s+/g, " ").trim().toLowerCase();

const bridgeScript = (name: string): string =>
  `window.postedToBridge = []; window.${name} = { postMessage: (text) => postedToBridge.push(text) };`;

interface Before {
  text: string;
  loads: number;
}

/** Takes a user's steps in one tab. */
export class PageUser {
  private readonly script = readFileSync(shipped("dist", "agents", "page-user.js"), "utf8");
  private bridge: string | undefined;
  private state = NOTHING;

  constructor(private readonly tab: Tab) {}

  /** Says what went wrong, if anything. Rejects with BrowserError. */
  async take(step: Step): Promise<string | undefined> {
    const before = { text: this.state.text, loads: this.tab.loads };
    this.tab.problems.length = 0;
    this.tab.dialogs.length = 0;
    let noted: Promise<void> | undefined;
    this.tab.beforeFailing = () => {
      // A synchronous request blocks the page, which then cannot be looked at.
      noted ??= Promise.race([
        this.noteWaitingText(before),
        delay(MAX_HOLD_MS, undefined, { ref: false }),
      ]);
      return noted;
    };
    return (await this.act(step)) ?? (await this.awaitExpected(step.expect, before));
  }

  /** What a page shows while it waits, such as "Loading…", is no news of a failure. */
  private async noteWaitingText(before: Before): Promise<void> {
    await delay(POLL_MS);
    const waiting = stateSchema.safeParse(await this.inPage("state").catch(() => undefined)).data;
    before.text += `\n${waiting?.text ?? ""}`;
  }

  private inPage(name: string, argument?: unknown): Promise<unknown> {
    const call = `pageUser.${name}(${JSON.stringify(argument) ?? ""})`;
    return this.tab.evaluate(`(() => { ${this.script}; return ${call}; })()`);
  }

  private async act(step: Step): Promise<string | undefined> {
    if (step.open !== undefined) return this.open(step);
    if (step.submit !== undefined) return this.submit(step.submit);
    const { click = [], unlike, near, ifShown } = step;
    const wanted: Click = { like: [click].flat(), unlike, near };
    if ((await this.inPage("use", wanted)) !== false || ifShown) return undefined;
    const where = near === undefined ? "" : ` beside ${excerpt(near)}`;
    return `expected a control like /${wanted.like[0]}/${where}, ${this.found()}`;
  }

  private async open({ open, bridge, failing }: Step): Promise<string | undefined> {
    const { tab } = this;
    if (this.bridge !== undefined) {
      await tab.send("Page.removeScriptToEvaluateOnNewDocument", { identifier: this.bridge });
    }
    const added =
      bridge &&
      (await tab.send("Page.addScriptToEvaluateOnNewDocument", { source: bridgeScript(bridge) }));
    this.bridge = added ? asString(added.identifier) : undefined;
    tab.failing = failing;
    const { errorText } = await tab.send("Page.navigate", { url: ORIGIN + open });
    return errorText ? (tab.problems[0] ?? `the page did not load: ${errorText}`) : undefined;
  }

  private async submit(values: Record<string, string>): Promise<string | undefined> {
    if (await this.inPage("openForm")) {
      await this.awaitExpected({}, { text: "", loads: this.tab.loads });
    }
    const unfilled = await this.inPage("fill", values);
    if (!Array.isArray(unfilled) || unfilled.length > 0) {
      return `expected a form with a field for ${unfilled ?? "each value"}, ${this.found()}`;
    }
    // A button may be enabled only once the page has heard the input.
    await delay(POLL_MS);
    await this.inPage("submit");
    return undefined;
  }

  private async awaitExpected(expect: Expectation, before: Before): Promise<string | undefined> {
    const deadline = Date.now() + STEP_TIMEOUT_MS;
    let calm = 0;
    let idle = 0;
    for (;;) {
      await delay(POLL_MS);
      const last = this.state.text;
      this.state = stateSchema.safeParse(await this.inPage("state")).data ?? NOTHING;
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
