/** Before a model is paid to build a stack, the stack's own solution must build and pass on this machine. */

import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { InputError, sha256 } from "@dhelix-e2e/base";
import {
  type CheckResult,
  INSTRUCTION_FILE,
  type Plugin,
  resolveLimits,
  type Suite,
} from "@dhelix-e2e/core";
import {
  type Confinement,
  cacheHome,
  confine,
  examineNeeds,
  findBrowser,
  isLack,
  opensPages,
  toolchainAdvice,
  without,
} from "@dhelix-e2e/core/toolchains";
import { createFolders, installHint, lastLines, runCommand } from "@dhelix-e2e/sandbox";
import { FolderView, isWithin, layDown } from "@dhelix-e2e/sandbox/workspace";
import { gradeProject } from "./grade-project.ts";

/** The checks whose result depends on the machine. */
const OF_THE_MACHINE = new Set(["command", "build", "tests", "coverage", "acceptance"]);
/** A worker asks again and again, and should not build each time. */
const REFUSAL_KEPT_MS = 5 * 60_000;

type LiveContext = Parameters<NonNullable<Plugin["beforeLive"]>>[1];

const underWay = new Map<string, Promise<void>>();

/** Does what the script does. Its commands may make files that the checks need, such as a lock file. */
async function solve(
  suite: Suite,
  confinement: Confinement,
  root: string,
  timeoutMs: number,
): Promise<FolderView> {
  const folders = createFolders(root);
  layDown(suite.startingFiles, folders.workspace);
  const sandbox = await confinement.create(folders);
  const workspace = new FolderView(folders.workspace);
  try {
    for (const action of (suite.script ?? []).flat().flatMap((step) => step.actions)) {
      if (action.verb === "run") {
        await runCommand(sandbox, { command: ["bash", "-c", action.command] }, timeoutMs);
      }
      if (action.verb !== "write" && action.verb !== "edit") continue;
      const file = resolve(folders.workspace, action.path);
      if (!isWithin(folders.workspace, file)) continue;
      const before = workspace.readText(action.path) ?? "";
      const text =
        action.verb === "write" ? action.content : before.replace(action.old, () => action.new);
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, text);
    }
  } finally {
    await sandbox.close();
  }
  return new FolderView(folders.workspace);
}

function refusal(suite: Suite, { verdict, message, data }: CheckResult): InputError {
  const output = typeof data?.output === "string" ? `\n${lastLines(data.output, 15)}` : "";
  if (verdict === "unverified") {
    return new InputError(
      `${suite.id} cannot be graded in full on this machine: ${message}`,
      `Pages need ${installHint("chromium")}. Or pass --allow-unverified to grade the rest.`,
    );
  }
  return new InputError(
    `The solution of ${suite.id} fails on this machine, so an agent's would too: ${message}${output}`,
    toolchainAdvice(suite),
  );
}

/** Returns the first result that is unverified, if any. Throws InputError if one fails, or none passes. */
async function gradeSolution(
  suite: Suite,
  plain: Confinement,
  context: LiveContext,
): Promise<CheckResult | undefined> {
  const limits = resolveLimits(suite.limits, context.settings.limits);
  const results: CheckResult[] = [];
  await gradeProject(suite, plain, {
    ...context,
    limits,
    checks: suite.checks.filter((one) => OF_THE_MACHINE.has(one.type) && !one.advisory),
    instructionFile: INSTRUCTION_FILE,
    mustBeWarm: true,
    signal: new AbortController().signal,
    project: (confinement, root) => solve(suite, confinement, root, limits.commandTimeoutMs),
    onResult(_turn, result) {
      if (result.verdict === "failed") throw refusal(suite, result);
      results.push(result);
    },
  });
  const unverified = results.find(({ verdict }) => verdict === "unverified");
  if (!unverified || results.some(({ verdict }) => verdict === "passed")) return unverified;
  throw new InputError(
    `No part of ${suite.id} can be built on this machine: ${unverified.message}`,
    `\`dhelix-e2e doctor\` says what is lacking, and how to get it.`,
  );
}

/** A proof is remembered under all that it rests on, so it is paid for once. Throws InputError. */
export async function requireProof(suite: Suite, context: LiveContext): Promise<void> {
  const { settings, say } = context;
  const plain = await confine(suite, settings);
  const needs = await examineNeeds(suite, plain);
  const browser = opensPages(suite) ? await findBrowser(settings, plain) : undefined;
  if (browser && "whyNot" in browser && !settings.allowUnverified) {
    throw refusal(suite, { type: "acceptance", verdict: "unverified", message: browser.whyNot });
  }
  const { PATH: _, ...variables } = settings.environment;
  const basis = [
    [suite.checks, suite.script, suite.startingFiles, suite.components, suite.warm],
    [plain.kind, plain.network, plain.image, variables, browser, process.version],
    needs.map(({ found, problem }) =>
      problem ? null : [found?.path, found?.output.match(/\d+(\.\d+)+/g)],
    ),
  ];
  const key = sha256(JSON.stringify(basis)).slice(0, 16);
  const whole = join(cacheHome(process.env), "v1", "proofs", `${suite.id}-${key}`);
  const partial = `${whole}-partial`;
  const enough = settings.allowUnverified ? [whole, partial] : [whole];
  if (enough.some(existsSync)) return;

  const prove = async (): Promise<void> => {
    say(`Building the solution of ${suite.id} once, to see that this machine can.`);
    const usable = without(needs.filter(isLack), plain);
    const unverified = await gradeSolution(suite, usable, context);
    if (unverified && !settings.allowUnverified) throw refusal(suite, unverified);
    mkdirSync(dirname(whole), { recursive: true });
    writeFileSync(unverified ? partial : whole, "");
  };
  const name = enough.join();
  if (!underWay.has(name)) {
    const proof = prove();
    const forget = (): boolean => underWay.delete(name);
    proof.then(forget, () => setTimeout(forget, REFUSAL_KEPT_MS).unref());
    underWay.set(name, proof);
  }
  await underWay.get(name);
}
