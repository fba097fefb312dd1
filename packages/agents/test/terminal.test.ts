import fc from "fast-check";
import { expect, test } from "vitest";
import { bytesOfKey, keysField } from "../../core/src/domain/keys.ts";
import { terminalSettings } from "../src/adapters/dhelix.ts";
import { checkTerminalFields } from "../src/agent-file/mistakes.ts";
import { MAX_PIECE_BYTES, piecesOf } from "../src/terminal/keyboard.ts";
import { NewErrors, TurnEnd } from "../src/terminal/turn-end.ts";

const SEEDED = { seed: 1, numRuns: 100 };

test("a text is typed in pieces that join up, fit one read, and split no character", () => {
  const unit = fc.constantFrom("a", " ", "한", "😀", "x\n", "y\t");
  fc.assert(
    fc.property(fc.string({ unit, maxLength: 1500, size: "max" }), (text) => {
      const pieces = piecesOf(text);
      expect(pieces.join("")).toBe(text);
      for (const piece of pieces) {
        expect(Buffer.byteLength(piece)).toBeLessThanOrEqual(MAX_PIECE_BYTES);
        expect(piece.isWellFormed()).toBe(true);
        expect(piece).not.toMatch(/^[\n\t]/);
      }
    }),
    { ...SEEDED, numRuns: 40 },
  );
});

test("keys have an xterm's bytes, and a misspelt one is refused", () => {
  const bytes = ["Ctrl+C", "alt+enter", "Y", "한", "constructor"].map(bytesOfKey);
  expect(bytes).toEqual(["\x03", "\x1b\r", "Y", "한", undefined]);
  expect(keysField.safeParse(["entr"]).error?.message).toContain('Did you mean \\"enter\\"?');
});

/** After how many looks of 20 ms a turn ends, if the agent stays as it is. */
function looksUntilEnd(sightAt: (look: number) => object, isLocal = false) {
  const end = new TurnEnd(isLocal);
  const calm = { isReady: true, isBusy: false, text: "ready", drawnAt: 10 };
  for (let look = 1; look <= 2000; look++) {
    if (end.isReached({ ...calm, ...sightAt(look) }, 20)) return look;
  }
  return Number.POSITIVE_INFINITY;
}

test("a turn ends soon only after a final reply that the screen has caught up with", () => {
  const lastReply = { text: "Done.", isFinal: true, at: 5 };
  expect(looksUntilEnd(() => ({ lastReply }))).toBe(6);
  expect(looksUntilEnd(() => ({ lastReply, drawnAt: 4 }))).toBeGreaterThan(100);
  expect(looksUntilEnd(() => ({ lastReply: { ...lastReply, isFinal: false } }))).toBeGreaterThan(
    100,
  );
  expect(looksUntilEnd(() => ({}))).toBe(1000);
  expect(looksUntilEnd(() => ({}), true)).toBe(50);
  expect(looksUntilEnd((look) => ({ lastReply, text: `clock ${look}` }))).toBeLessThan(200);
});

test("no turn ends while the gateway is busy or the screen is not ready, nor just after", () => {
  const look = fc.record({ isReady: fc.boolean(), isBusy: fc.boolean(), times: fc.nat(8) });
  fc.assert(
    fc.property(fc.array(look, { size: "medium" }), fc.boolean(), (looks, isLocal) => {
      const end = new TurnEnd(isLocal);
      const rest = { text: "", drawnAt: 2, lastReply: { text: "Done.", isFinal: true, at: 1 } };
      let calmLooks = 0;
      for (const sight of looks.flatMap((one) => Array(one.times).fill(one))) {
        calmLooks = sight.isReady && !sight.isBusy ? calmLooks + 1 : 0;
        if (end.isReached({ ...rest, ...sight }, 20)) expect(calmLooks).toBeGreaterThanOrEqual(5);
      }
    }),
    SEEDED,
  );
});

test.each([
  [{ terminal: undefined }, "terminal: { ready:"],
  [{ protocol: "text" }, "protocol: terminal"],
  [{ command: ["a", "{prompt}"] }, "prompts are typed"],
  [{}, "Install util-linux"],
])("an agent file with %j is refused with: %s", (fields, fix) => {
  const file = { id: "a", command: ["a"], protocol: "terminal", terminal: {}, ...fields };
  expect(() => checkTerminalFields(file, "a.yaml", "")).toThrow(fix);
});

test("an error is new unless it has been on the screen since the turn began", () => {
  expect(new NewErrors(["old"]).among(["old"])).toEqual([]);
  expect(new NewErrors(["old"]).among(["other"])).toEqual(["other"]);
  expect(new NewErrors(["old"]).among(["old", "old"])).toEqual(["old"]);
  const wiped = new NewErrors(["old"]);
  expect(wiped.among([])).toEqual([]);
  expect(wiped.among(["old"])).toEqual(["old"]);
});

test("dhelix's permission prompt is seen, also when it is taller than the screen", () => {
  const prompt = new RegExp(terminalSettings().permission.prompt, "m");
  const end = ' │ "path":"a.txt"} │\n │ ▸ Allow once    Allow for session    Deny │';
  expect(`> Go.\n │ Permission required │\n${end}`).toMatch(prompt);
  expect(end).toMatch(prompt);
  expect(" │ A table │\nChoose Allow once when it asks.").not.toMatch(prompt);
});
