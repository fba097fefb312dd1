import { identifier, nonEmptyText, workspacePath } from "@dhelix-e2e/base/input";
import * as z from "zod";
import type { Suite } from "./suite.ts";

export const componentsSchema = z
  .record(
    identifier,
    z.strictObject({
      dir: workspacePath.default("."),
      requires: z.array(nonEmptyText).default([]),
    }),
  )
  .optional();

/** A part of a project with its own folder and toolchain, such as a backend. */
export interface Component {
  dir: string;
  requires: string[];
}

export interface Need {
  program: string;
  /** Absent when the whole suite needs it. */
  component?: string;
}

export function needsOf({ requires, components = {} }: Suite): Need[] {
  const ofComponents = Object.entries(components).flatMap(([component, { requires }]) =>
    requires.map((program) => ({ program, component })),
  );
  return [...requires.map((program) => ({ program })), ...ofComponents];
}
