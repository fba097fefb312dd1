import {
  appendFileSync,
  mkdtempSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { HomeWatch } from "../../src/session/home-watch.ts";

const WORDS = ['Run the "quick" job, please.', "It has run."];
const OLD = '"An earlier turn."\n';
const ADDED = WORDS.map((text) => `${JSON.stringify(text)}\n`).join("");

async function watched(...names: string[]) {
  const root = mkdtempSync(join(tmpdir(), "home-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const at = (name: string) => join(root, name);
  for (const name of names) writeFileSync(at(name), OLD);
  const home = new HomeWatch(root);
  await home.beginTurn();
  return { home, at };
}

test("only the last line is cut, and only in a text file to which the turn was appended", async () => {
  const { home, at } = await watched("appended", "prompts", "binary", "replaced", "rewritten");
  appendFileSync(at("appended"), ADDED);
  appendFileSync(at("prompts"), `${WORDS[0]}\n`);
  appendFileSync(at("binary"), `\0${ADDED}`);
  writeFileSync(at("draft"), OLD + ADDED);
  renameSync(at("draft"), at("replaced"));
  writeFileSync(at("rewritten"), OLD.toUpperCase() + ADDED);
  writeFileSync(at("new"), ADDED);
  symlinkSync("appended", at("link"));

  expect(home.tear(WORDS)).toEqual(["appended"]);
  expect(readFileSync(at("appended"), "utf8")).toBe(`${OLD}${JSON.stringify(WORDS[0])}\n"It has`);
  expect(readFileSync(at("replaced"), "utf8")).toBe(OLD + ADDED);
});

test("words count as saved only if this turn wrote them", async () => {
  const { home, at } = await watched("log");
  appendFileSync(at("log"), ADDED);
  expect(home.hasGained(WORDS)).toBe(true);
  await home.beginTurn();
  appendFileSync(at("log"), OLD);
  expect(home.hasGained(WORDS)).toBe(false);
});
