/** What a suite needs of the machine: programs for each of its components, and filled package caches. */
import { identifier, nonEmptyText, workspacePath } from "@dhelix-e2e/base/input";
import * as z from "zod";
import type { Suite } from "./suite.ts";

/** A part of a project with its own folder and toolchain, such as a backend. */
const component = z.strictObject({
  dir: workspacePath
    .default(".")
    .describe("Its folder, where the commands of its checks run and their globs start."),
  requires: z
    .array(nonEmptyText)
    .default([])
    .describe(
      "Programs that it needs. With `--allow-unverified`, a missing one leaves only this component's checks unverified.",
    ),
});
export type Component = z.infer<typeof component>;
export const componentsSchema = z.record(identifier, component).optional();

export interface Need {
  program: string;
  /** Absent when the whole suite needs it. */
  component?: string;
}

export function needsOf({ requires, components = {} }: Suite): Need[] {
  const ofComponents = Object.entries(components).flatMap(([name, { requires }]) =>
    requires.map((program) => ({ program, component: name })),
  );
  return [...requires.map((program) => ({ program })), ...ofComponents];
}

export const CACHE_KINDS = ["maven", "gradle", "npm", "pub", "pip", "go", "cargo"] as const;
export type CacheKind = (typeof CACHE_KINDS)[number];

/** A command that downloads what a suite needs, when run on the files that the suite's script writes. */
const recipe = z.strictObject({
  run: nonEmptyText.describe(
    "A command that downloads what the suite needs. It runs on the files that the suite's script writes. For `pip`, it must be `pip wheel`.",
  ),
  component: identifier.optional().describe("The component in whose folder it runs."),
});
export type Recipes = Partial<Record<CacheKind, z.infer<typeof recipe>>>;
export const recipesSchema = z.partialRecord(z.enum(CACHE_KINDS), recipe).optional();
