import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createProject, REPO } from "../support/project.ts";

const AGENT = join(REPO, "test/support/foreign-tools/agent.yaml");

async function calibrated(...flags: string[]) {
  const project = createProject();
  const { code } = await project.cli([
    "audit",
    "--agent",
    AGENT,
    "--drill",
    "command-output",
    ...flags,
  ]);
  const folder = join(project.state, "calibrations");
  return { code, found: JSON.parse(readFileSync(join(folder, readdirSync(folder)[0]), "utf8")) };
}

test("tools are known by what they do, whatever they are called", {
  timeout: 120_000,
}, async () => {
  const { code, found } = await calibrated();
  const file = { path: "ziel", absolute: true };
  expect(found.tools).toEqual({
    starte: { kind: "run", command: "auftrag.woerter", argv: true },
    datei: [
      { kind: "read", ...file, arguments: { tu: "zeige" } },
      { kind: "write", ...file, content: "inhalt", arguments: { tu: "lege_an" } },
      { kind: "edit", ...file, old: "alt", new: "neu", arguments: { tu: "tausche" } },
    ],
  });
  expect(found.endTurn).toEqual({ tool: "fertig", arguments: { antwort: "{reply}" } });
  const failure = new RegExp(found.failure.tool, "m");
  const results = ["a\nRückgabe: 2", "Fehler: b", "Fehler\nRückgabe: 0"];
  expect(results.map((text) => failure.test(text))).toEqual([true, true, false]);
  expect(code).toBe(0);
});

test("no unknown tool is called outside a sandbox", { timeout: 120_000 }, async () => {
  const { found } = await calibrated("--sandbox", "off");
  expect(found.tools).toEqual({});
  expect(found.untriedTools).toEqual(["fertig", "anfuegen", "datei", "starte"]);
});
