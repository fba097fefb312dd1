import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { orNothing, sum } from "@dhelix-e2e/base";
import { nonEmptyText, readPart } from "@dhelix-e2e/base/input";
import type { CheckOutcome, CheckSpec } from "@dhelix-e2e/core";
import { failed, globs, isExclusion, passed } from "@dhelix-e2e/core/checks";
import * as z from "zod";
import { executeAfresh, requireToolchain } from "./build-tool.ts";
import { type Entry, findOutputs, matching } from "./leftovers.ts";
import {
  defineProjectCheck,
  describeGlobs,
  globsIn,
  type Project,
  placeFields,
  projectFor,
  siblingChecks,
} from "./project-check.ts";

const JAVA_ARCHIVE = /\.[jwe]ar$/;
const ARCHIVE_INDEX_BYTES = 8 * 1024 * 1024;
const MAX_ARTIFACTS_KEPT = 50;
const MAX_KEPT_BYTES = 512 * 1024 * 1024;

interface Built {
  outcome: CheckOutcome;
  /** What it made, by path in the workspace. Kept only where an acceptance check asks for it. */
  files?: ReadonlyMap<string, Buffer>;
  /** Files from before the build that an archive may be a copy of. */
  originals?: string[];
}

/** A Java archive must hold classes. A zip file ends with the names of its entries. */
function isReal(root: string, { path, bytes, isLink }: Entry): boolean {
  if (isLink || bytes === 0) return false;
  if (!JAVA_ARCHIVE.test(path)) return true;
  const indexAt = Math.max(0, bytes - ARCHIVE_INDEX_BYTES);
  const index = orNothing(() => readPart(join(root, path), indexAt));
  return ["PK\x05\x06", ".class"].every((mark) => index?.includes(mark));
}

const fields = {
  run: nonEmptyText.describe("The shell line that builds."),
  artifacts: globs.describe("What it must make. These files are deleted first."),
};
const specSchema = z.object({ ...placeFields, ...fields });
type Spec = z.infer<typeof specSchema>;

function attempt({ run, artifacts }: Spec, project: Project, without?: string[]): Promise<Built> {
  return project.withScratch(async (copy) => {
    const outputs = globsIn(project.dir, artifacts);
    const { root } = copy.files;
    const execution = await executeAfresh(run, project, copy, outputs, without);
    const { code, summary, evidence, before } = execution;
    const built = (await findOutputs(root, outputs)).filter((file) => isReal(root, file));
    const listed = built.slice(0, MAX_ARTIFACTS_KEPT).map(({ path, bytes }) => ({ path, bytes }));
    const data = { artifacts: listed, ...evidence };
    if (code !== 0) return { outcome: failed(summary, data) };
    const isAbsent = (glob: string): boolean =>
      !isExclusion(glob) && matching(built, globsIn(project.dir, glob)).length === 0;
    const absent = [artifacts].flat().filter(isAbsent);
    if (absent.length > 0 || built.length === 0) {
      const where = describeGlobs(project, absent.length > 0 ? absent : artifacts);
      return { outcome: failed(`${summary}, but built nothing at ${where}`, data) };
    }
    const sizes = built.filter(({ path }) => JAVA_ARCHIVE.test(path)).map(({ bytes }) => bytes);
    const what = built.length === 1 ? built[0]?.path : `${built.length} files`;
    const originals = before.filter(({ bytes }) => sizes.includes(bytes)).map(({ path }) => path);
    const outcome = passed(`${summary}, and built ${what}`, data);
    const asksForFiles = ({ built: names }: CheckSpec): boolean =>
      Array.isArray(names) && names.includes(project.component);
    if (!siblingChecks(project).some(asksForFiles)) return { outcome, originals };
    if (sum(built.map(({ bytes }) => bytes)) > MAX_KEPT_BYTES) {
      return { outcome: failed(`${summary}, and built over the limit of 512 MiB`, data) };
    }
    const files = new Map<string, Buffer>();
    for (const { path } of built) files.set(path, await readFile(join(root, path)));
    return { outcome, files, originals };
  });
}

/** Runs once, for its own check and for the acceptance checks that name its component under `built`. */
function sharedBuild(spec: Spec, project: Project): Promise<Built> {
  const key = JSON.stringify(["build", spec.run, spec.artifacts, project.dir]);
  return project.shared(key, async () => {
    const first = await attempt(spec, project);
    if (!first.originals?.length) return first;
    const second = await attempt(spec, project, first.originals);
    if (second.outcome.verdict === "passed") return second;
    const { message, data } = second.outcome;
    const copied = first.originals.join(", ");
    return { outcome: failed(`the build only copies ${copied}; without it, ${message}`, data) };
  });
}

/** The result of a component's `build` check, which stands in the same list. */
export function buildOf(component: string, project: Project): Promise<Built> {
  const spec = specSchema.parse(
    siblingChecks(project).find((one) => one.type === "build" && one.component === component),
  );
  const own = projectFor(spec, project);
  requireToolchain(own);
  return sharedBuild(spec, own);
}

export const build = defineProjectCheck({
  type: "build",
  description:
    "A command exits with 0, and each glob matches a new file that is not empty. A jar or war must hold classes.",
  fields,
  run: async (spec, project) => (await sharedBuild(spec, project)).outcome,
});
