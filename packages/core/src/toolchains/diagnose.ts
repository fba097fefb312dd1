import { stateHome } from "@dhelix-e2e/base";
import { chooseSandbox, findProgram, installHint } from "@dhelix-e2e/sandbox";
import type { FoundBrowser } from "../domain/browser.ts";
import type { Suite } from "../domain/suite.ts";
import { findBrowser, opensPages } from "./browser.ts";
import { type ConfinementSettings, confine } from "./confinement.ts";
import { type Examined, examineNeeds } from "./needs.ts";

const MIN_JAVA = 17;

export interface Diagnosis {
  name: string;
  ok: boolean;
  /** What was found, or what goes without it. */
  detail: string;
  fix?: string;
}

export interface StackReadiness {
  id: string;
  ready: boolean;
  needs: (Diagnosis & { component?: string })[];
}

function examine(name: string, path: string | undefined, loss: string): Diagnosis {
  const program = findProgram(name, path);
  return program === undefined
    ? { name, ok: false, detail: `not on PATH${loss}`, fix: installHint(name) }
    : { name, ok: true, detail: program };
}

function findingOf({ program: name, found, problem }: Examined): Diagnosis {
  const version = Number(/(?:version "|^javac )(?:1\.)?(\d+)/m.exec(found?.output ?? "")?.[1]);
  const path = found?.path ?? "";
  if (problem) {
    const detail = found ? `${path}, ${problem.reason}` : problem.reason.replace("found on", "on");
    return { name, ok: false, detail, fix: problem.fix };
  }
  if (!/^javac?$/.test(name)) return { name, ok: true, detail: path };
  return version >= MIN_JAVA
    ? { name, ok: true, detail: `${path} (${version})` }
    : { name, ok: false, detail: `${path} is version ${version}`, fix: installHint(name) };
}

const browserFinding = (found: FoundBrowser): Diagnosis =>
  "program" in found
    ? { name: "browser", ok: true, detail: found.program }
    : { name: "browser", ok: false, detail: found.whyNot, fix: installHint("chromium") };

async function examineSandbox(path: string | undefined): Promise<Diagnosis> {
  const { kind, lack } = await chooseSandbox("auto", path, "isolated");
  if (lack) {
    const detail = `${lack.problem}; live models and your own cassettes need it`;
    return { name: "sandbox", ok: false, detail, fix: lack.remedy };
  }
  const detail = kind === "seatbelt" ? "Seatbelt" : "bubblewrap, with network namespaces";
  return { name: "sandbox", ok: true, detail };
}

async function examineContainers(path: string | undefined): Promise<Diagnosis> {
  const { whyNoContainer } = await import("@dhelix-e2e/sandbox/container");
  const whyNot = await whyNoContainer(path);
  if (whyNot === undefined) return { name: "containers", ok: true, detail: "with buildah" };
  const [cause = "", ...fix] = whyNot.split("\n");
  const detail = `${cause} Only Harbor tasks need one`;
  return { name: "containers", ok: false, detail, fix: fix.join(" ").trim() };
}

/** What every suite draws on. */
export function diagnoseMachine(path: string | undefined): Promise<Diagnosis[]> {
  return Promise.all([
    { name: "node", ok: true, detail: `${process.execPath} (${process.versions.node})` },
    examine("git", path, "; every workspace is a repository"),
    examineSandbox(path),
    ...["skopeo", "umoci"].map((name) => examine(name, path, "; only --image needs it")),
    examineContainers(path),
  ]);
}

/** Runs each program that they require in the sandbox that a session would get. Throws InputError for a bad image. */
export async function diagnoseStacks(
  stacks: readonly Suite[],
  { environment, image }: Pick<ConfinementSettings, "environment" | "image">,
): Promise<StackReadiness[]> {
  const settings = { sandbox: "auto" as const, environment, image, hidden: [stateHome()] };
  const readiness: StackReadiness[] = [];
  for (const stack of stacks) {
    const confinement = await confine(stack, settings);
    const examined = await examineNeeds(stack, confinement);
    const needs: StackReadiness["needs"] = examined.map((need) => ({
      ...findingOf(need),
      component: need.component,
    }));
    if (opensPages(stack)) needs.push(browserFinding(await findBrowser(settings, confinement)));
    readiness.push({ id: stack.id, ready: needs.every(({ ok }) => ok), needs });
  }
  return readiness;
}
