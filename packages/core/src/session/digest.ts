import { createHash } from "node:crypto";
import { canonicalJson, mapStrings, parseJson } from "@dhelix-e2e/fixtures/json";
import type { Normalizer } from "@dhelix-e2e/fixtures/replay/volatile";
import type { FileView } from "../workspace/files.ts";
import type { SessionSummary } from "./summary.ts";

export function sha256(text: string): string {
  return createHash("sha256").update(text).digest("hex");
}

/** Sums up a session's work so that two replays of one cassette agree, wherever and whenever they ran. */
export function workDigest(summary: SessionSummary, files: FileView, normalizer: Normalizer): string {
  // A process id is today's own; nothing else marks it as volatile in a command.
  const mask = (text: string): string => normalizer.text(text).replace(/(?<=\bkill\b[^;&|\n]{0,40} )\d+/g, "<pid>");
  const calls = summary.turns.map(({ toolUses }) =>
    toolUses
      .map((use) =>
        canonicalJson([use.name, mapStrings(parseJson(use.arguments) ?? use.arguments, mask), use.result?.failed]),
      )
      // Parallel conversations finish in any order; replay has already checked the order within each.
      .sort(),
  );
  const made = summary.turns
    .flatMap(({ toolUses }) => toolUses.flatMap(({ actions }) => actions))
    .flatMap(({ kind, path, viaShell }) => ((kind === "write" || kind === "edit") && !viaShell ? (path ?? []) : []));
  const contents = [...new Set(made)].map((path) => [mask(path), mask(files.readText(path) ?? "<missing>")]).sort();
  return sha256(JSON.stringify([calls, contents]));
}
