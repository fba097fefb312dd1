/** Grades a project outside any session, as `validate` and the proof of a stack do. */
import { type CheckSpec, emptySummary, type Suite } from "@dhelix-e2e/core";
import { Grader, type GraderOptions } from "@dhelix-e2e/core/checks";
import {
  type BrowserSettings,
  type Confinement,
  findBrowser,
  withCaches,
} from "@dhelix-e2e/core/toolchains";
import { takeHostLock } from "@dhelix-e2e/sandbox";
import { type FolderView, withTempFolder } from "@dhelix-e2e/sandbox/workspace";

type ForGrader = "plugins" | "limits" | "instructionFile" | "addedMode" | "signal" | "onResult";

interface Grading extends Pick<GraderOptions, ForGrader> {
  checks: CheckSpec[];
  settings: BrowserSettings;
  mustBeWarm?: boolean;
  /** Where copies are made. Default: the temp folder. */
  workFolder?: string;
  say(message: string): void;
  /** The project, which may first be made in `scratchRoot`. */
  project(confinement: Confinement, scratchRoot: string): Promise<FolderView>;
}

export async function gradeProject(
  suite: Suite,
  plain: Confinement,
  grading: Grading,
): Promise<void> {
  const { checks, settings, mustBeWarm, workFolder, signal, say } = grading;
  const confinement = await withCaches(plain, suite, {
    path: settings.environment.PATH,
    preferOffline: false,
    mustBeWarm,
    signal,
    notify: (_level, message) => say(message),
  });
  async function gradeIn(scratchRoot: string): Promise<void> {
    const grader = new Grader({
      ...grading,
      suite,
      scratchRoot,
      workspace: await grading.project(confinement, scratchRoot),
      summary: emptySummary(),
      objects: scratchRoot,
      browser: () => findBrowser(settings, plain),
      confinement,
    });
    await grader.grade(checks, undefined);
  }
  const sayWaiting = (): void => say("Waiting for this host's ports.");
  const release = plain.needsHostLock ? await takeHostLock(signal, sayWaiting) : undefined;
  await withTempFolder("grading", gradeIn, workFolder).finally(release);
}
