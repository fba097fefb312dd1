import { setTimeout as delay } from "node:timers/promises";
import type { AgentContext } from "@dhelix-e2e/core";
import { matchAll } from "@dhelix-e2e/core/checks";
import type { ConfinedProcess, Exit, Launch } from "@dhelix-e2e/sandbox";
import xterm from "@xterm/headless";
import { forEachLine } from "../drivers/output.ts";
import { inPty, type Size, TERM } from "./pty.ts";

/** Waits are counted in looks at the screen. A harness that was held up then cannot take that for a calm agent. */
export const LOOK_MS = 20;

/** A spinner redraws for as long as a turn lasts, and must not use up the session's room for evidence. */
const MAX_LENGTH = 24 * 1024 * 1024;

/** Writes a session's terminal as lines of asciicast v2, which `asciinema play` shows. */
export class Asciicast {
  private readonly startedAt = performance.now();
  private length = 0;

  constructor(
    { columns, rows }: Size,
    private readonly writeLine: (line: string) => void,
  ) {
    const timestamp = Math.floor(Date.now() / 1000);
    writeLine(
      JSON.stringify({ version: 2, width: columns, height: rows, timestamp, env: { TERM } }),
    );
  }

  /** The codes are the format's own: output, input and marker. */
  add(code: "o" | "i" | "m", data: string): void {
    if (this.length > MAX_LENGTH) return;
    const seconds = Math.round(performance.now() - this.startedAt) / 1000;
    const line = JSON.stringify([seconds, code, data]);
    this.writeLine(line);
    this.length += line.length;
    if (this.length > MAX_LENGTH) {
      this.writeLine(JSON.stringify([seconds, "m", "The recording reached its limit of 24 MiB."]));
    }
  }
}

/** The program ended, or did not do what its user was waiting for. */
export class Unresponsive extends Error {}

/** One process in a pseudo-terminal, and the emulator that shows what a person would see of it. */
export class Screen {
  /** When the program last wrote, in epoch milliseconds. */
  drawnAt = 0;
  /** Runs at every look, whoever is waiting. */
  onLook: (() => void) | undefined;
  readonly child: ConfinedProcess;
  private readonly emulator: xterm.Terminal;
  private readonly matched = new Map<string, string[]>();
  exit: Exit | undefined;
  private visible: string | undefined;

  constructor(
    context: AgentContext,
    launch: Launch,
    size: Size,
    private readonly cast: Asciicast,
  ) {
    this.emulator = new xterm.Terminal({
      cols: size.columns,
      rows: size.rows,
      scrollback: 0,
      allowProposedApi: true,
      logLevel: "off",
    });
    const child = context.sandbox.spawn(inPty(launch, size));
    this.child = child;
    // Programs ask their terminal what it is and where the cursor stands, and wait for the answer.
    this.emulator.onData((answer) => child.stdin?.write(answer));
    child.stdout.setEncoding("utf8").on("data", (text: string) => this.draw(text));
    forEachLine(child.stderr, (line) => {
      context.onRaw("stderr", line);
      this.draw(`${line}\r\n`);
    });
    child.exited.then((exit) => {
      context.onExit?.();
      this.emulator.write("", () => {
        this.exit = exit;
      });
    });
  }

  /** The visible rows, without trailing space. */
  get text(): string {
    if (this.visible !== undefined) return this.visible;
    const { rows } = this.emulator;
    const { active } = this.emulator.buffer;
    const lines = Array.from({ length: rows }, (_, at) => active.getLine(active.baseY + at));
    const texts = lines.map((line) => line?.translateToString(true).trimEnd() ?? "");
    this.visible = texts.join("\n").trimEnd();
    return this.visible;
  }

  /** The modes by which the program asks for other bytes from the keyboard. */
  get modes(): xterm.IModes {
    return this.emulator.modes;
  }

  /** The visible texts that match. A match under a time limit is costly, so each is made once for each drawing. */
  matches(pattern: string | undefined): string[] {
    if (pattern === undefined) return [];
    const texts =
      this.matched.get(pattern) ??
      matchAll(pattern, [this.text])
        .flat()
        .map(([text]) => text);
    this.matched.set(pattern, texts);
    return texts;
  }

  shows(pattern: string | undefined): boolean {
    return this.matches(pattern).length > 0;
  }

  input(bytes: string): void {
    this.cast.add("i", bytes);
    this.child.stdin?.write(bytes);
  }

  /** Waits for the next look. Throws Unresponsive once the program has ended. */
  async look(): Promise<void> {
    await delay(LOOK_MS);
    if (this.exit) throw new Unresponsive(`the agent ${this.exit.description}`);
    this.onLook?.();
  }

  /** Resolves to whether `holds` became true within the time. */
  async until(holds: () => boolean, limitMs: number): Promise<boolean> {
    for (let waited = 0; !holds(); waited += LOOK_MS) {
      if (waited >= limitMs) return false;
      await this.look();
    }
    return true;
  }

  /** Waits until the text has not changed for `stillMs`. An animation never is still, hence the limit. */
  async settle(stillMs: number, limitMs: number): Promise<void> {
    let still = 0;
    for (let waited = 0; still < stillMs && waited < limitMs; waited += LOOK_MS) {
      const before = this.text;
      await this.look();
      still = this.text === before ? still + LOOK_MS : 0;
    }
  }

  private draw(text: string): void {
    this.cast.add("o", text);
    // The emulator parses later, and throws if too much is waiting.
    this.child.stdout.pause();
    const arrivedAt = Date.now();
    this.emulator.write(text, () => {
      this.visible = undefined;
      this.matched.clear();
      this.drawnAt = arrivedAt;
      this.child.stdout.resume();
    });
  }
}
