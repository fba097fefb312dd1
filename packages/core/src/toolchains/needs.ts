/** Whether each program that a suite requires is there, and works in the session's sandbox. */
import { realpathSync } from "node:fs";
import { groupBy, unique } from "@dhelix-e2e/base";
import { installHint, lastLines } from "@dhelix-e2e/sandbox";
import { type CheckResult, MISSING_PROGRAM } from "../domain/check-result.ts";
import { type Need, needsOf } from "../domain/components.ts";
import { checksOf, type Suite } from "../domain/suite.ts";
import type { Confinement } from "./confinement.ts";
import { neverBegan, tryInside } from "./trial.ts";

/** Flutter may build its own tool first. */
const KNOWN_TIMEOUT_MS = 5 * 60_000;
const UNKNOWN_TIMEOUT_MS = 5000;

/** Programs that are known to exit with 0 on these words. Of any other, it is only asked that it starts. */
const PROOFS: [program: RegExp, words: string[]][] = [
  [/^javac?$/, ["-version"]],
  [/^go$/, ["version"]],
  [
    /^(mvn|gradle|flutter|dart|node|npm|npx|git|cargo|rustc|rustup|python[\d.]*|pip[\d.]*|pytest)$/,
    ["--version"],
  ],
];

/** Takes `flutter build bundle`, which targets Android; leaves `flutter build bundle --target-platform linux-x64`. */
const ANDROID_BUILD =
  /\bflutter build (apk|appbundle|bundle)\b(?!.*--target-platform[= ](?!android))/;
/** Flutter's own test for a folder that holds the SDK. */
const HAS_ANDROID_SDK =
  'for sdk in "$ANDROID_HOME" "$ANDROID_SDK_ROOT"; do [ -n "$sdk" ] && [ -d "$sdk/platform-tools" -o -d "$sdk/licenses" ] && exit; done; exit 1';

/** These stop at a package with a build hook, such as share_plus, unless they find the NDK (flutter#180163). */
const NEEDS_NDK = /^Flutter 3\.38\./m;
const HAS_NDK =
  'for ndk in "$ANDROID_NDK_HOME" "$ANDROID_NDK_PATH" "$ANDROID_NDK_ROOT" "$ANDROID_HOME"/ndk/* "$ANDROID_SDK_ROOT"/ndk/*; do [ -d "$ndk" ] && exit; done; exit 1';

export interface Problem {
  /** Completes "The suite needs it, …". */
  reason: string;
  fix: string;
}

export interface Examined extends Need {
  /** Where it is, and what it printed. */
  found?: { path: string; output: string };
  problem?: Problem;
}

export type Lack = Need & { problem: Problem };

const buildsForAndroid = (suite: Suite): boolean =>
  checksOf(suite).some(({ run }) => typeof run === "string" && ANDROID_BUILD.test(run));

async function androidProblem(
  version: string,
  confinement: Confinement,
): Promise<Problem | undefined> {
  const fails = async (test: string): Promise<boolean> => {
    const trial = { command: ["sh", "-c", test], timeoutMs: KNOWN_TIMEOUT_MS };
    return (await tryInside(confinement, trial)).code !== 0;
  };
  const lacking = (part: string, hint: string): Problem => ({
    reason: `which finds no Android ${part}, and builds the app for Android`,
    fix: installHint(hint),
  });
  if (await fails(HAS_ANDROID_SDK)) return lacking("SDK", "android");
  return NEEDS_NDK.test(version) && (await fails(HAS_NDK)) ? lacking("NDK", "ndk") : undefined;
}

async function examine(need: Need, suite: Suite, confinement: Confinement): Promise<Examined> {
  const { program } = need;
  const { image } = confinement;
  const path = confinement.locate(program);
  if (path === undefined) {
    const fix = image ? "add it to the image, on the image's PATH" : installHint(program);
    const reason = image ? "not found in the image" : "not found on PATH";
    return { ...need, problem: { reason, fix } };
  }
  const runsTheHarness = !image && path === realpathSync(process.execPath);
  if (runsTheHarness) return { ...need, found: { path, output: "" } };

  const words = PROOFS.find(([name]) => name.test(program))?.[1];
  const result = await tryInside(confinement, {
    command: [program, ...(words ?? ["--version"])],
    timeoutMs: words ? KNOWN_TIMEOUT_MS : UNKNOWN_TIMEOUT_MS,
  });
  const found = { path, output: result.output };
  if (words ? result.code !== 0 : neverBegan(result)) {
    const lines = lastLines(result.output, 3).trim();
    const said = lines.replace(/\s*\n\s*/g, " ").slice(-400);
    const reason = `which ${result.description} in the ${image ? "image" : "sandbox"}${said && ` (${said})`}`;
    const fix = image
      ? "repair it in the image"
      : `repair ${path}; if it works outside, put its own folder on PATH, or try --sandbox off`;
    return { ...need, found, problem: { reason, fix } };
  }
  if (program !== "flutter" || !buildsForAndroid(suite)) return { ...need, found };
  return { ...need, found, problem: await androidProblem(result.output, confinement) };
}

export function examineNeeds(suite: Suite, confinement: Confinement): Promise<Examined[]> {
  return Promise.all(needsOf(suite).map((need) => examine(need, suite, confinement)));
}

export const isLack = (need: Examined): need is Lack => need.problem !== undefined;

export async function lacksOf(suite: Suite, confinement: Confinement): Promise<Lack[]> {
  return (await examineNeeds(suite, confinement)).filter(isLack);
}

/** What to do when a suite's own solution does not build. */
export function toolchainAdvice(suite: Suite): string {
  const programs = unique(needsOf(suite).map(({ program }) => program));
  const hints = programs.map((program) => `\n  ${program}: ${installHint(program)}`);
  return `Check that packages can be downloaded, and that these are up to date:${hints.join("")}`;
}

/** The same confinement, in which a program that does not work counts as missing. */
export function without(lacks: readonly Lack[], confinement: Confinement): Confinement {
  const locate = (name: string): string | undefined =>
    lacks.some(({ program }) => program === name) ? undefined : confinement.locate(name);
  return { ...confinement, locate };
}

function sentencesOn(suiteId: string, lacks: readonly Lack[]): string[] {
  return groupBy(lacks, ({ problem }) => problem.reason).map((alike) => {
    const named = alike.map(({ program, component }) =>
      component ? `${program} (for ${component})` : program,
    );
    return `${suiteId} needs ${named.join(", ")}, ${alike[0].problem.reason}.`;
  });
}

/** Says all that is lacking, by suite id, and then on a line each how to get it. */
export function describeLacks(bySuite: ReadonlyMap<string, readonly Lack[]>): string {
  const sentences = [...bySuite].flatMap(([id, lacks]) => sentencesOn(id, lacks));
  const lacks = [...bySuite.values()].flat();
  const fixes = lacks.map(({ program, problem }) => `  ${program}: ${problem.fix}`);
  return [...sentences, ...new Set(fixes)].join("\n");
}

/** Keeps a suite from passing without something that it requires, where no component's check will say so. */
export function requirementResults(suite: Suite, lacks: readonly Lack[]): CheckResult[] {
  const isReportedByCheck = ({ component }: Need): boolean =>
    component !== undefined &&
    suite.checks.some((check) => check.component === component && check.run !== undefined);
  const unreported = lacks.filter((lack) => !isReportedByCheck(lack));
  if (unreported.length === 0) return [];
  const message = sentencesOn(suite.id, unreported).join(" ").slice(0, -1);
  const missing = unreported.map(({ program }) => program);
  return [{ type: MISSING_PROGRAM, verdict: "unverified", message, data: { missing } }];
}
