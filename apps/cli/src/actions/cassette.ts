import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { agentCatalog } from "@dhelix-e2e/agents";
import { InputError, shipped } from "@dhelix-e2e/base";
import { offerChoices, readTextFile } from "@dhelix-e2e/base/input";
import type { RunManifest, SessionPlan, SessionSummary } from "@dhelix-e2e/core";
import { acceptRun, cassettePath, cassettesAt, verifyCassette } from "@dhelix-e2e/core/run";
import { EVIDENCE_CASSETTE, fileRecording } from "@dhelix-e2e/core/session";
import { builtInSuites, findSuites } from "@dhelix-e2e/core/suite";
import { builtInPlugins } from "@dhelix-e2e/daemon/plugins";
import { MAX_CASSETTE_BYTES, parseCassette, readCassette } from "@dhelix-e2e/fixtures/cassette";
import {
  describeOrigin,
  diffCassettes,
  type Entry,
  transcriptOf,
} from "@dhelix-e2e/fixtures/replay";
import { openRun, openWholeRun, type WhereOptions } from "@dhelix-e2e/library/runs/open";
import { clip } from "@dhelix-e2e/reports";
import { pluginsHere } from "../flags/project.ts";
import { print, writingTo } from "../output/print.ts";
import { holdSignalsDuringWrites } from "../process/interrupt.ts";

const MAX_LINES = 12;
const MAX_WIDTH = 200;

const indented = (text: string): string => text.replace(/^(?=.)/gm, "    ");

interface SaveOptions extends WhereOptions {
  cassettes?: string;
  session?: string[];
  force?: boolean;
}

function saveSession(
  runId: string,
  plan: SessionPlan,
  summary: SessionSummary,
  { cassettes, force }: SaveOptions,
): ReturnType<typeof fileRecording> {
  const { start, end } = summary;
  if (!start || !end) return { saved: false, message: "The session has not run to its end." };
  const source = join(start.dir, EVIDENCE_CASSETTE);
  if (!existsSync(source)) {
    const message = `Its evidence is not here. It ran on ${start.host}, in ${start.dir}.`;
    return { saved: false, message };
  }
  const text = readTextFile(source, MAX_CASSETTE_BYTES);
  parseCassette(text, source);
  const recordedTo = cassettes === undefined ? plan.recordTo : undefined;
  const target = recordedTo ?? cassettePath(resolve(cassettes ?? "recordings"), plan);
  return writingTo(target, "Give --cassettes a writable folder.", () =>
    fileRecording(target, text, summary, { runId, force, cassettes }),
  );
}

/** Whether `--session` picks a session. Throws InputError when it names one that the run lacks. */
function sessionPicker(
  { id: runId, sessions }: RunManifest,
  wanted: string[] | undefined,
): (plan: SessionPlan) => boolean {
  const ids = sessions.map(({ id }) => id);
  const unknown = wanted?.find((start) => !ids.some((id) => id.startsWith(start)));
  if (unknown !== undefined) {
    throw new InputError(`Run ${runId} has no session ${unknown}.`, offerChoices(unknown, ids));
  }
  return ({ id }) => wanted?.some((start) => id.startsWith(start)) ?? true;
}

export async function accept(reference: string, options: SaveOptions): Promise<void> {
  holdSignalsDuringWrites();
  const run = await openWholeRun(reference, options);
  const results = acceptRun(run, run.summaries, {
    catalog: agentCatalog,
    cwd: process.cwd(),
    force: options.force,
    isWanted: sessionPicker(run.manifest, options.session),
  });
  for (const { label, outcome, message } of results)
    print(`${outcome.padEnd(9)} ${label}: ${message}`);
  if (results.some(({ outcome }) => outcome === "accepted")) {
    print("\nThe replies are still the recorded ones. No model has answered the new wording.");
  }
  if (results.some(({ outcome }) => outcome === "refused")) process.exitCode = 1;
}

export async function save(reference: string, options: SaveOptions): Promise<void> {
  holdSignalsDuringWrites();
  const { manifest, summaries } = await openRun(reference, options);
  const isWanted = sessionPicker(manifest, options.session);
  for (const [nth, plan] of manifest.sessions.entries()) {
    const summary = summaries[nth];
    if (!summary || !isWanted(plan)) continue;
    const { saved, message } = saveSession(manifest.id, plan, summary, options);
    print(`${plan.id}: ${message}`);
    if (!saved) process.exitCode = 1;
  }
}

function shortened(text: string): string {
  const lines = text.split("\n");
  const shown = lines.slice(0, MAX_LINES).map((line) => clip(line, MAX_WIDTH));
  if (lines.length > MAX_LINES) shown.push(`(${lines.length - MAX_LINES} more lines)`);
  return shown.join("\n");
}

export function show(path: string, { turn, full }: { turn?: number; full?: boolean }): void {
  const cassette = readCassette(path);
  const isWanted = (entry: Entry): boolean =>
    (turn === undefined || entry.turn === turn) && (full || !entry.isSetup);
  const entries = transcriptOf(cassette).filter(isWanted);
  if (turn !== undefined && entries.length === 0) {
    throw new InputError(
      `${path} holds nothing of turn ${turn}.`,
      `Its last turn is ${cassette.exchanges.at(-1)?.turn ?? 0}.`,
    );
  }
  const { suite, exchanges, origin } = cassette;
  print(`${suite.id || path}: ${exchanges.length} exchanges; ${describeOrigin(origin)}`);
  for (const [at, { turn: own, exchange, label, text }] of entries.entries()) {
    if (own !== entries[at - 1]?.turn) print(`\nTurn ${own}`);
    const shown = full ? text.trimEnd() : shortened(text.trimEnd());
    print(`  [${exchange}] ${label}\n${indented(shown)}`);
  }
}

export function diff(oldPath: string, newPath: string): void {
  const old = readCassette(oldPath);
  const fresh = readCassette(newPath);
  print(`- ${oldPath}: ${describeOrigin(old.origin)}`);
  print(`+ ${newPath}: ${describeOrigin(fresh.origin)}`);
  const changes = diffCassettes(old, fresh);
  for (const { turn, exchange, label, diff: lines } of changes) {
    print(`\nTurn ${turn}, exchange ${exchange}: ${label}\n${indented(lines)}`);
  }
  if (changes.length === 0) print("\nThey hold the same conversation.");
  else process.exitCode = 1;
}

export function verify(given: string[], options: { cassettes?: string; suite?: string[] }): void {
  const named = [...given, ...(options.cassettes === undefined ? [] : [options.cassettes])];
  if (named.length === 0)
    named.push(existsSync("recordings") ? "recordings" : shipped("recordings"));
  const files = named.flatMap(cassettesAt);
  const suites = [
    ...(options.suite ?? []).flatMap((selector) => findSuites(selector, pluginsHere())),
    ...builtInSuites(builtInPlugins),
  ];
  let bad = 0;
  for (const file of files) {
    const { problems, unknownSuite } = verifyCassette(file, suites, process.env);
    const note =
      unknownSuite === undefined
        ? ""
        : ` (not compared with its suite, ${unknownSuite}: name that with --suite)`;
    print(`${problems.length > 0 ? "BAD" : "ok "} ${file}${note}`);
    for (const problem of problems) print(indented(problem));
    if (problems.length > 0) bad++;
  }
  print(`\n${bad} of ${files.length} cassettes have problems.`);
  if (bad > 0) process.exitCode = 1;
}
