import { canonicalJson, parseJson, sha256 } from "@dhelix-e2e/base";
import { argumentTexts } from "@dhelix-e2e/fixtures";
import type { Places } from "@dhelix-e2e/fixtures/cassette";
import { isFlaky, mapKilledPids, Normalizer, Quotes, readingOf } from "@dhelix-e2e/fixtures/replay";
import type { FileView } from "@dhelix-e2e/sandbox/workspace";
import type { ReplayRules } from "../../domain/replay-fields.ts";
import type { SessionSummary, ToolUse } from "../../domain/summary.ts";

/** The values in programs' output that a replay would replace by today's, each mapped to a fixed mask. */
function quotedValues(uses: readonly ToolUse[], normalizer: Normalizer): Quotes {
  const quotes = new Quotes();
  for (const use of uses) {
    const { scope, rules } = readingOf(use);
    if (scope !== "output") continue;
    for (const { rule, value } of normalizer.scan(use.result?.text ?? "", rules).values) {
      if (rule.quotable) quotes.add({ rule, recorded: value, today: `<${rule.name}>` });
    }
  }
  return quotes;
}

/**
 * Sums up a session's work so that two replays of one cassette agree, wherever and whenever they ran.
 * What the model wrote counts to the letter, but for places and the values that it quoted from a tool's output.
 */
export function workDigest(
  summary: SessionSummary,
  files: FileView,
  places: Places,
  rules: ReplayRules,
): string {
  const normalizer = new Normalizer(places, rules.volatile);
  const uses = summary.turns.flatMap(({ toolUses }) => toolUses);
  const quotes = quotedValues(uses, normalizer);
  const mask = (text: string): string =>
    quotes.replaceIn(mapKilledPids(normalizer.maskPlaces(text), () => "<pid>"));
  const maskArgument = (key: string, value: unknown): unknown => {
    if (/^(?:pid|pgid|(?:process|session)_?id)$/i.test(key)) return "<id>";
    return typeof value === "string" ? mask(value) : value;
  };
  const describe = (use: ToolUse): string => {
    const args = JSON.stringify(parseJson(use.arguments) ?? use.arguments, maskArgument);
    return canonicalJson([
      use.name,
      JSON.parse(args),
      !isFlaky(use, rules.flakyTools ?? []) && use.result?.failed,
    ]);
  };
  // Parallel conversations finish in any order; replay has already checked the order within each.
  const calls = summary.turns.map(({ toolUses }) => toolUses.map(describe).sort());

  // A program may since have added to a file, with the time of day.
  const authored = new Set(uses.flatMap(argumentTexts).flatMap(({ text }) => text.split("\n")));
  const maskLine = (line: string): string =>
    authored.has(line) ? mask(line) : normalizer.text(mask(line));
  const made = uses
    .flatMap(({ actions }) => actions)
    .flatMap(({ kind, path, viaShell }) =>
      (kind === "write" || kind === "edit") && !viaShell ? (path ?? []) : [],
    );
  const contents = [...new Set(made)].map((path) => [
    mask(path),
    files.readText(path)?.split("\n").map(maskLine),
  ]);
  return sha256(JSON.stringify([calls, contents.sort()]));
}
