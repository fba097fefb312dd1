import { formatDuration } from "@dhelix-e2e/base/input";
import { bytesOfKey, type KeyStep } from "@dhelix-e2e/core";
import { type Screen, Unresponsive } from "./screen.ts";

/** A terminal hands a program at most 4 KiB in one read (1 KiB on macOS), and may cut a character there. */
export const MAX_PIECE_BYTES = 1000;
/** How much of a piece's end is looked for on the screen. */
const ECHO_LENGTH = 12;
/** How long typed text may go without any effect, and then without its echo. Some programs hide or shorten it. */
const EFFECT_LIMIT_MS = 30_000;
const ECHO_LIMIT_MS = 5000;
const KEY_LIMIT_MS = 1000;
const WAIT_FOR_LIMIT_MS = 30_000;
/** Some programs take an Enter that follows text more closely than this for part of a paste. */
const STILL_MS = 140;
const STILL_LIMIT_MS = 200;

/**
 * Cuts a text into pieces that a program reads whole. Where it can, it begins none with a line break or a tab,
 * which a program would take for a key.
 */
export function piecesOf(text: string): string[] {
  const pieces: string[] = [];
  let piece = "";
  for (const [unit] of text.matchAll(/.[\n\t]{0,100}/gsu)) {
    if (Buffer.byteLength(piece + unit) > MAX_PIECE_BYTES) {
      pieces.push(piece);
      piece = "";
    }
    piece += unit;
  }
  return piece === "" ? pieces : [...pieces, piece];
}

/** Without the spaces, line breaks and borders that a program adds as it lays text out. */
const packed = (text: string): string => text.replace(/[\s\u2500-\u257f]+/g, "");

/** Types as a person does: nothing more until the program has shown that it took what came before. */
export class Keyboard {
  constructor(
    private readonly screen: Screen,
    private readonly newline: string | undefined,
  ) {}

  async perform(steps: readonly KeyStep[]): Promise<void> {
    for (const step of steps) {
      if (typeof step !== "object") await this.press(`${step}`);
      else if ("type" in step) await this.type(step.type);
      else await this.waitFor(step.waitFor);
    }
  }

  private async type(given: string): Promise<void> {
    const text = given.replace(/\r\n?/g, "\n");
    if (this.screen.modes.bracketedPasteMode && /[\n\t]|.{200}/.test(text)) {
      return this.send(`\x1b[200~${text}\x1b[201~`, EFFECT_LIMIT_MS);
    }
    const { newline } = this;
    for (const [at, line] of (newline ? text.split("\n") : [text]).entries()) {
      if (newline && at > 0) await this.press(newline);
      for (const piece of piecesOf(line)) await this.typePiece(piece);
    }
  }

  /** A change on the screen may be a late drawing. A program that is behind would then read Enter as more text. */
  private typePiece(piece: string): Promise<void> {
    const end = [...packed(piece)].slice(-ECHO_LENGTH).join("");
    const echoes = (): number => packed(this.screen.text).split(end).length;
    const before = echoes();
    return this.send(piece, EFFECT_LIMIT_MS, () => end === "" || echoes() > before);
  }

  private press(key: string): Promise<void> {
    const bytes = bytesOfKey(key) ?? "";
    const isCursorKey = ["up", "down", "left", "right", "home", "end"].includes(key.toLowerCase());
    const inApplicationMode = isCursorKey && this.screen.modes.applicationCursorKeysMode;
    return this.send(inApplicationMode ? bytes.replace("[", "O") : bytes, KEY_LIMIT_MS);
  }

  private async waitFor(pattern: string): Promise<void> {
    if (!(await this.screen.until(() => this.screen.shows(pattern), WAIT_FOR_LIMIT_MS))) {
      const limit = formatDuration(WAIT_FOR_LIMIT_MS);
      throw new Unresponsive(`the screen did not show /${pattern}/ within ${limit}`);
    }
    await this.screen.settle(STILL_MS, STILL_LIMIT_MS);
  }

  private async send(bytes: string, limitMs: number, isEchoed?: () => boolean): Promise<void> {
    const { screen } = this;
    const before = screen.text;
    screen.input(bytes);
    await screen.until(() => screen.text !== before, limitMs);
    if (isEchoed) await screen.until(isEchoed, ECHO_LIMIT_MS);
    await screen.settle(STILL_MS, STILL_LIMIT_MS);
  }
}
