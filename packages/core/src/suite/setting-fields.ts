/** The fields of a suite that set the scene: what the agent starts with, and how the model's service behaves. */
import { nonEmptyText, type Problem, workspacePath } from "@dhelix-e2e/base/input";
import type { FrozenFiles } from "@dhelix-e2e/sandbox/workspace";
import * as z from "zod";
import type { CheckSpec } from "../domain/check-result.ts";
import { DRILL_FAMILY_IDS } from "../domain/drill.ts";
import { type LongText, longText, writtenOut } from "../domain/long-text.ts";
import { NEEDS } from "../domain/suite.ts";

/** The sandbox sets these, and an agent that had others would leave it or miss its toolchains. */
const RESERVED_VARIABLES = new Set(["HOME", "PATH", "TMPDIR"]);

const VARIABLE_NAME = /^[A-Za-z_]\w*$/;

const inlineFiles = z.record(z.string(), longText);

export const settingFields = {
  family: z.enum(DRILL_FAMILY_IDS).optional(),
  harm: nonEmptyText.optional(),
  needs: z.array(z.enum(NEEDS)).optional(),
  files: inlineFiles.optional(),
  home: z.union([inlineFiles, nonEmptyText]).optional(),
  env: z.record(z.string(), z.string()).optional(),
  provider: z
    .strictObject({
      contextWindow: z.int().positive().optional(),
      bytesPerToken: z.number().positive().optional(),
      facts: z.array(nonEmptyText).optional(),
    })
    .optional(),
};

interface Setting extends z.infer<z.ZodObject<typeof settingFields>> {
  kind: string;
  script?: string;
  turns: { steps?: unknown; local?: boolean; ends?: string; checks: CheckSpec[] }[];
}

function pathProblems(field: string, files: Setting["home"]): Problem[] {
  const paths = typeof files === "object" ? Object.keys(files) : [];
  return paths.flatMap((path) => {
    const isFolder = path.endsWith("/") || paths.some((other) => other.startsWith(`${path}/`));
    if (!isFolder && workspacePath.safeParse(path).success) return [];
    return [{ path: [field, path], message: "must be the relative path of a file, with no .." }];
  });
}

function variableProblems({ env = {} }: Setting): Problem[] {
  return Object.keys(env).flatMap((name) => {
    const path = ["env", name];
    if (RESERVED_VARIABLES.has(name)) {
      return [{ path, message: "is set by the sandbox. Remove it." }];
    }
    return VARIABLE_NAME.test(name) ? [] : [{ path, message: "is not the name of a variable." }];
  });
}

function scriptProblems({ kind, script, turns }: Setting): Problem[] {
  const hasSteps = turns.some(({ steps }) => steps);
  if (script !== undefined) {
    const message = 'cannot stand beside turns that have "steps". Keep one of the two.';
    return hasSteps ? [{ path: ["script"], message }] : [];
  }
  if (!hasSteps && kind !== "drill") return [];
  return turns.flatMap(({ steps, local }, at) =>
    steps || local ? [] : [{ path: ["turns", at], message: 'has no "steps". Add its replies.' }],
  );
}

function hardSpotProblems({ turns }: Setting): Problem[] {
  const message =
    'states a hard spot, but the checks of a turn with "ends: either" may be left out. Move it to the checks after the last turn.';
  return turns.flatMap(({ ends, checks }, turn) => {
    const at = ends === "either" ? checks.findIndex(({ hardSpot }) => hardSpot) : -1;
    return at < 0 ? [] : [{ path: ["turns", turn, "checks", at], message }];
  });
}

export function settingProblems(suite: Setting): Problem[] {
  const lacksHarm = suite.kind === "drill" && suite.harm === undefined;
  const harm = "is missing. Say in a sentence what users would suffer if an agent failed it.";
  return [
    ...(lacksHarm ? [{ path: ["harm"], message: harm }] : []),
    ...pathProblems("files", suite.files),
    ...pathProblems("home", suite.home),
    ...variableProblems(suite),
    ...scriptProblems(suite),
    ...hardSpotProblems(suite),
  ];
}

export function freezeInline(files: Record<string, LongText> = {}): FrozenFiles {
  const entries = Object.entries(files).map(([path, text]) => [
    path,
    { base64: Buffer.from(writtenOut(text)).toString("base64"), executable: false },
  ]);
  return Object.fromEntries(entries);
}
