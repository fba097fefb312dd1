import { open, readFile } from "node:fs/promises";
import { join } from "node:path";
import { nonEmptyText } from "@dhelix-e2e/base/input";
import type { CheckOutcome } from "@dhelix-e2e/core";
import { failed, globs, isExclusion, passed } from "@dhelix-e2e/core/checks";
import * as z from "zod";
import { execute, resolveCommand } from "./build-tool.ts";
import { clearLeftovers, type Entry, findOutputs, matching } from "./leftovers.ts";
import {
  defineProjectCheck,
  describeGlobs,
  type Globs,
  globsIn,
  type Project,
  placeFields,
  projectFor,
  requireToolchain,
  siblingChecks,
} from "./project-check.ts";

const JAVA_ARCHIVE = /\.[jwe]ar$/;
const ARCHIVE_INDEX_BYTES = 8 * 1024 * 1024;
const MAX_ARTIFACTS_KEPT = 50;
const MAX_KEPT_BYTES = 512 * 1024 * 1024;

/** What a build made, by its path in the workspace. */
export type BuiltFiles = ReadonlyMap<string, Buffer>;

interface Built {
  outcome: CheckOutcome;
  /** Kept only where an acceptance check asks for them. */
  files?: BuiltFiles;
}

/** A zip file ends with the names of its entries. */
async function holdsClasses(root: string, { path, bytes }: Entry): Promise<boolean> {
  const file = await open(join(root, path)).catch(() => undefined);
  if (!file) return false;
  try {
    const length = Math.min(bytes, ARCHIVE_INDEX_BYTES);
    const { buffer } = await file.read(Buffer.alloc(length), 0, length, bytes - length);
    return buffer.includes("PK\x05\x06") && buffer.includes(".class");
  } finally {
    await file.close();
  }
}

async function realArtifacts(root: string, outputs: readonly string[]): Promise<Entry[]> {
  const files = (await findOutputs(root, outputs)).filter(
    ({ isLink, bytes }) => !isLink && bytes > 0,
  );
  const isReal = await Promise.all(
    files.map((file) => !JAVA_ARCHIVE.test(file.path) || holdsClasses(root, file)),
  );
  return files.filter((_, at) => isReal[at]);
}

/** `originals` are files from before the build that an archive may be a copy of. */
function attempt(
  { run, artifacts }: { run: string; artifacts: Globs },
  project: Project,
  without: readonly string[],
  keepsFiles: boolean,
): Promise<Built & { originals: string[] }> {
  return project.withScratch(async (copy) => {
    const command = await resolveCommand(run, project, copy);
    const outputs = globsIn(project.dir, artifacts);
    const before = await clearLeftovers(copy.files.root, outputs, without);
    const { code, summary, evidence } = await execute(command, project, copy);
    const built = await realArtifacts(copy.files.root, outputs);
    const data = {
      artifacts: built.slice(0, MAX_ARTIFACTS_KEPT).map(({ path, bytes }) => ({ path, bytes })),
      ...evidence,
    };
    if (code !== 0) return { outcome: failed(summary, data), originals: [] };
    const absent = [artifacts]
      .flat()
      .filter(
        (glob) => !isExclusion(glob) && matching(built, globsIn(project.dir, glob)).length === 0,
      );
    if (absent.length > 0 || built.length === 0) {
      return {
        outcome: failed(
          `${summary}, but built nothing at ${describeGlobs(project.dir, absent.length > 0 ? absent : artifacts)}`,
          data,
        ),
        originals: [],
      };
    }
    const sizes = built.filter(({ path }) => JAVA_ARCHIVE.test(path)).map(({ bytes }) => bytes);
    const what = built.length === 1 ? built[0]?.path : `${built.length} files`;
    const originals = before.filter(({ bytes }) => sizes.includes(bytes)).map(({ path }) => path);
    const outcome = passed(`${summary}, and built ${what}`, data);
    if (!keepsFiles) return { outcome, originals };
    if (built.reduce((sum, { bytes }) => sum + bytes, 0) > MAX_KEPT_BYTES) {
      return {
        outcome: failed(`${summary}, and built over the limit of 512 MiB`, data),
        originals: [],
      };
    }
    const files = new Map<string, Buffer>();
    for (const { path } of built) files.set(path, await readFile(join(copy.files.root, path)));
    return { outcome, files, originals };
  });
}

const fields = { run: nonEmptyText, artifacts: globs };
const specSchema = z.object({ ...placeFields, ...fields });

/** Runs once, for its own check and for the acceptance checks that name its component under `built`. */
function sharedBuild(spec: z.infer<typeof specSchema>, project: Project): Promise<Built> {
  const { run, artifacts, component } = spec;
  const keepsFiles = siblingChecks(project).some(
    ({ built }) => Array.isArray(built) && built.includes(component),
  );
  return project.shared(JSON.stringify(["build", run, artifacts, project.dir]), async () => {
    const first = await attempt(spec, project, [], keepsFiles);
    if (first.originals.length === 0) return first;
    const second = await attempt(spec, project, first.originals, keepsFiles);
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
  requireToolchain(component, own);
  return sharedBuild(spec, own);
}

export const build = defineProjectCheck({
  type: "build",
  fields,
  run: async (spec, project) => (await sharedBuild(spec, project)).outcome,
});
