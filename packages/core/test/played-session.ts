// Really performs an agent's steps in a scratch folder, without an agent or a model, so that checks can be tried on them.

import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { checkSpecSchema, plugins } from "../../../test/support/plugins.ts";
import { FolderView } from "../../sandbox/src/workspace/files.ts";
import { Snapshots } from "../../sandbox/src/workspace/snapshots.ts";
import { shellActions } from "../src/analysis/shell/commands.ts";
import { Grader } from "../src/checks/grader.ts";
import { DEFAULT_LIMITS } from "../src/domain/limits.ts";
import { applyEvent, emptySummary } from "../src/domain/summary.ts";
import { confine } from "../src/toolchains/confinement.ts";

/** A shell line, or a tool call. */
type Step =
  | string
  | { read: string }
  | { write: string; text: string }
  | { edit: string; old: string; new: string };

export interface PlayedTurn {
  /** A list within the list is one reply with several calls. */
  steps?: (Step | Step[])[];
  reply?: string;
  promptsSent?: number[];
  checks?: object[];
}

function perform(step: Step, cwd: string) {
  if (typeof step === "string") {
    const { status, stdout } = spawnSync("bash", ["-c", `exec 2>&1\n${step}`], {
      cwd,
      encoding: "utf8",
    });
    const actions = [{ kind: "run", command: step }, ...shellActions(step)];
    return { name: "shell", actions, failed: status !== 0, text: stdout };
  }
  const [[kind, path]] = Object.entries(step);
  const file = join(cwd, path);
  const call = { name: `${kind}_tool`, actions: [{ kind, path }] };
  try {
    if ("write" in step) writeFileSync(file, step.text);
    if ("edit" in step) writeFileSync(file, readFileSync(file, "utf8").replace(step.old, step.new));
    return { ...call, failed: false, text: "read" in step ? readFileSync(file, "utf8") : "Done" };
  } catch (error) {
    return { ...call, failed: true, text: String(error) };
  }
}

/** Plays the turns with their own checks, and gives the result of `check` after the last of them. */
export async function grade(check: object, files: Record<string, string>, ...played: PlayedTurn[]) {
  const root = mkdtempSync(join(tmpdir(), "played-"));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  const cwd = join(root, "workspace");
  const objects = join(root, "objects");
  mkdirSync(cwd);
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), text);
  }
  const turns = (played.length > 0 ? played : [{}]).map((turn, at, all) => ({
    ...turn,
    checks: [...(turn.checks ?? []), ...(at === all.length - 1 ? [check] : [])].map((one) =>
      checkSpecSchema.parse(one),
    ),
  }));
  const suite = { kind: "scenario", requires: [], turns, checks: [] };
  const summary = emptySummary();
  const workspace = new FolderView(cwd);
  const snapshots = new Snapshots(workspace, objects);
  const emit = (event) => applyEvent(summary, event);
  const path = process.env.PATH;
  const grader = new Grader({
    plugins,
    suite,
    summary,
    workspace,
    objects,
    limits: DEFAULT_LIMITS,
    browser: async () => ({ whyNot: "there is none" }),
    instructionFile: "DHELIX.md",
    scratchRoot: root,
    confinement: await confine(suite, { sandbox: "off", environment: { PATH: path }, hidden: [] }),
    signal: new AbortController().signal,
    onResult: (turn, result) => emit({ type: "check", turn, result }),
  });

  emit({ type: "workspace_ready", files: await snapshots.take() });
  for (const [turn, { steps = [], reply = "Done.", promptsSent = [], checks }] of turns.entries()) {
    emit({ type: "turn_start", turn });
    for (const [exchange, calls] of [...steps, []].entries()) {
      emit({ type: "exchange", turn, index: exchange, side: false });
      for (const [nth, step] of [calls].flat().entries()) {
        const id = `${exchange}.${nth}`;
        const { failed, text, ...call } = perform(step, cwd);
        emit({ type: "tool_call", turn, exchange, id, arguments: JSON.stringify(step), ...call });
        emit({ type: "tool_result", turn, id, failed, text });
      }
    }
    emit({
      type: "turn_end",
      turn,
      reply,
      promptsSent,
      agentEvents: [],
      changes: await snapshots.take(),
    });
    await grader.grade(checks, turn);
  }
  const { verdict, message } = summary.turns.at(-1).checks.at(-1);
  return `${verdict}: ${message}`;
}
