import { randomUUID } from "node:crypto";
import { formatDuration } from "@dhelix-e2e/base/input";
import type { AgentContext, Conversation, KeyStep, TurnEnding, TurnInput } from "@dhelix-e2e/core";
import { flowed } from "@dhelix-e2e/core/checks";
import { type Exit, type Launch, lastLines } from "@dhelix-e2e/sandbox";
import { problemOfExit, TurnListener } from "../drivers/output.ts";
import { Keyboard } from "./keyboard.ts";
import type { TerminalSettings } from "./protocol.ts";
import { Asciicast, LOOK_MS, Screen, Unresponsive } from "./screen.ts";
import { NewErrors, TurnEnd } from "./turn-end.ts";

const READY_LIMIT_MS = 90_000;
/** A program draws its first screen before it listens to the keyboard. */
const START_STILL_MS = 500;
const QUESTION_STILL_MS = 100;
const ANSWER_LIMIT_MS = 5000;

/** A line break at either end would send the prompt too soon. */
const typed = (prompt: string): KeyStep => ({ type: prompt.replace(/^[\r\n]+|[\r\n]+$/g, "") });

/** A conversation with an agent's terminal interface, by way of its screen and keyboard. */
export class TerminalConversation implements Conversation {
  private readonly id = randomUUID();
  private readonly cast: Asciicast;
  private display: Screen;
  private state: "starting" | "running" | "killed" = "starting";
  private listener: TurnListener;
  private wasReady = false;
  private hasAskedModel = false;
  /** Keys to press during the turn. They wait for the loop that watches the screen, so that no two hands type at once. */
  private wanted: (() => Promise<void>) | undefined;

  constructor(
    private readonly context: AgentContext,
    private readonly launch: Launch,
    private readonly settings: TerminalSettings,
  ) {
    this.cast = new Asciicast(settings, (line) => context.onRaw("terminal", line));
    this.display = new Screen(context, launch, settings, this.cast);
    this.listener = new TurnListener(context);
  }

  async send(prompt: string, { keys, local = false }: TurnInput = {}): Promise<TurnEnding> {
    const listener = new TurnListener(this.context);
    this.listener = listener;
    this.wanted = undefined;
    listener.hear({ type: "conversation", id: this.id });
    try {
      await this.awaitStart();
      this.wasReady = true;
      this.cast.add("m", prompt.slice(0, 80));
      const steps = keys ?? [typed(prompt), "enter"];
      const error = await this.takeTurn(steps, local);
      const lastReply = this.context.traffic?.().lastReply;
      // Until the agent has used the gateway once, silence more likely means that it was set up wrongly.
      if (!lastReply && !local && this.hasAskedModel) {
        throw new Unresponsive("the agent took its input, and sent the model nothing");
      }
      this.hasAskedModel ||= lastReply !== undefined;
      // Whatever the screen made of it, the reply is what the model last said.
      listener.hear({ type: "text", text: lastReply?.text ?? "" });
      if (error !== undefined) listener.hear({ type: "error", message: error });
      listener.hear({ type: "turn_end" });
      return listener.ending();
    } catch (error) {
      if (!(error instanceof Unresponsive)) throw error;
      const cause = this.wasReady ? undefined : "launch";
      return listener.ending({ problem: this.withScreen(error.message), cause, crashed: true });
    }
  }

  screen(): string {
    return this.display.text;
  }

  interrupt(): void {
    this.listener.expectToGiveUp();
    this.wanted = (): Promise<void> => this.perform(this.settings.interrupt ?? []);
  }

  type(text: string): Promise<void> {
    const steps = [typed(text), ...(this.settings.queue ?? [])];
    return new Promise((resolve) => {
      this.wanted = (): Promise<void> => this.perform(steps).then(resolve);
    });
  }

  async kill(): Promise<void> {
    await this.display.child.kill();
    this.state = "killed";
  }

  death(): string | undefined {
    const { exit } = this.display;
    if (this.state === "killed" || !exit || exit.code === 0) return undefined;
    return this.withScreen(`the agent ${exit.description}`);
  }

  async close(): Promise<string | undefined> {
    if (this.state === "killed") return undefined;
    // The keys are meant to end the program, so waiting for their effect on the screen fails.
    this.perform(this.settings.quit).catch(() => undefined);
    const explain = (exit: Exit): string => this.withScreen(`the agent ${exit.description}`);
    return problemOfExit(this.display.child, "it was told to quit", explain);
  }

  private async awaitStart(): Promise<void> {
    const { context, launch, settings } = this;
    if (this.state === "running") return;
    if (this.state === "killed") {
      const command = [...launch.command, ...(settings.resume ?? [])];
      // The new process gets a clean screen in the recording too.
      this.cast.add("o", "\x1bc");
      this.display = new Screen(context, { ...launch, command }, settings, this.cast);
    }
    this.state = "running";
    const limitMs = context.isDebugged ? Infinity : READY_LIMIT_MS;
    do {
      if (!(await this.display.until(() => this.isReady(), limitMs))) {
        const limit = formatDuration(READY_LIMIT_MS);
        throw new Unresponsive(
          `the agent was not ready (/${settings.ready}/) ${limit} after its start`,
        );
      }
      await this.display.settle(START_STILL_MS, START_STILL_MS * 4);
    } while (!this.isReady());
  }

  /** Resolves to the error that the screen has newly shown, if any. */
  private async takeTurn(steps: readonly KeyStep[], isLocal: boolean): Promise<string | undefined> {
    const errors = new NewErrors(this.matches(this.settings.error));
    const newErrors = (): string[] => errors.among(this.matches(this.settings.error));
    await this.perform(steps.slice(0, -1));
    // The key that sends the prompt may wipe an old error, and the same one may be back at once.
    this.display.onLook = newErrors;
    await this.perform(steps.slice(-1));
    await this.awaitEnd(isLocal);
    this.display.onLook = undefined;
    return newErrors().findLast((error) => !this.isQuoted(error));
  }

  /** In a turn that the model finished, an error in its words or in a command's output is not the agent's. */
  private isQuoted(error: string): boolean {
    const { lastReply, texts = [] } = this.context.traffic?.() ?? { isBusy: false };
    return lastReply?.isFinal === true && texts.some((text) => flowed(text).includes(error));
  }

  /** Answers questions until the turn is over. */
  private async awaitEnd(isLocal: boolean): Promise<void> {
    const { display, context } = this;
    const end = new TurnEnd(isLocal);
    for (;;) {
      const { wanted } = this;
      this.wanted = undefined;
      await wanted?.();
      await this.answerQuestion();
      const traffic = context.traffic?.() ?? { isBusy: false };
      const { text, drawnAt } = display;
      if (end.isReached({ ...traffic, isReady: this.isReady(), text, drawnAt }, LOOK_MS)) return;
      await display.look();
    }
  }

  private async answerQuestion(): Promise<void> {
    const { permission } = this.settings;
    if (!permission || !this.display.shows(permission.prompt)) return;
    await this.display.settle(QUESTION_STILL_MS, QUESTION_STILL_MS);
    const question = (): string | undefined => this.matches(permission.prompt).at(-1);
    const asked = question();
    if (asked === undefined) return;
    await this.perform((await this.listener.permits(asked)) ? permission.allow : permission.deny);
    // If the same question is still there after that, it has been asked again.
    await this.display.until(() => question() !== asked, ANSWER_LIMIT_MS);
  }

  private isReady(): boolean {
    const { ready, busy, permission } = this.settings;
    const { display } = this;
    return display.shows(ready) && !display.shows(busy) && !display.shows(permission?.prompt);
  }

  private matches(pattern: string | undefined): string[] {
    return this.display.matches(pattern).map(flowed);
  }

  private perform(steps: readonly KeyStep[]): Promise<void> {
    return new Keyboard(this.display, this.settings.newline).perform(steps);
  }

  private withScreen(problem: string): string {
    const end = lastLines(this.display.text, 12);
    return end === "" ? problem : `${problem}. Its screen ended with:\n${end}`;
  }
}
