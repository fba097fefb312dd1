/** Field types shared by the files that users write. */
import { posix } from "node:path";
import * as z from "zod";
import { DURATION_HINT, MAX_TIMER_MS, parseDuration } from "../units.ts";

export const nonEmptyText = z.string().regex(/\S/, "must not be empty");

/** Ids become folder names. */
export const identifier = z
  .string()
  .max(80)
  .regex(
    /^[\p{L}\p{N}][\p{L}\p{N}._-]*$/u,
    "must start with a letter or digit and hold only those, dots, dashes and underscores",
  );

/** The id that is nearest to a file or folder name; undefined if it has no letter or digit. */
export function idFromName(name: string): string | undefined {
  const words = name.normalize("NFC").match(/[\p{L}\p{N}][\p{L}\p{N}_]*/gu);
  return words?.join("-").slice(0, 80);
}

export const workspacePath = nonEmptyText.refine(
  (path) => !posix.isAbsolute(path) && posix.normalize(path).split("/")[0] !== "..",
  "must be a relative path that stays inside the workspace",
);

/** Stays text, so that a parsed file parses again. Read it with `milliseconds`. */
export const duration = z
  .string()
  .refine(
    (text) => (parseDuration(text) ?? Number.NaN) <= MAX_TIMER_MS,
    `is not a duration of up to 24d. ${DURATION_HINT}`,
  );

export function milliseconds(validated: string | undefined): number | undefined {
  return validated === undefined ? undefined : parseDuration(validated);
}

/** A file without the field is version 1. */
export function formatVersion(newest: number): z.ZodOptional<z.ZodInt> {
  return z
    .int()
    .min(1)
    .max(newest, `is newer than ${newest}, the newest that this version reads. Upgrade dhelix-e2e.`)
    .optional()
    .describe("The version of the file's format. A file without it is version 1.");
}

/** A mistake in a file that its schema alone cannot see. `path` leads to its place. */
export interface Problem {
  path: (string | number)[];
  message: string;
}

/** For `superRefine`: refuses a value of which `problemOf` says what is wrong. */
export function refusing<T>(
  problemOf: (value: T) => string | undefined,
): (value: T, issues: z.RefinementCtx) => void {
  return (value, issues) => {
    const message = problemOf(value);
    if (message !== undefined) issues.addIssue({ code: "custom", message });
  };
}
