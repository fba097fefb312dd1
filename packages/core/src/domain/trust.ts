import { existsSync, readFileSync } from "node:fs";
import { sep } from "node:path";
import { shipped } from "@dhelix-e2e/base";
import type { SessionSpec } from "./manifest.ts";

/** A session, or the folder of a project that an agent built. */
export type CommandSource =
  Pick<SessionSpec, "plan" | "upstream" | "cassette"> | { project: string };

/** By content, since a stored run may come from another installation, and a cassette may claim any origin. */
function isShipped(path: string, text: string): boolean {
  const own = shipped("recordings", ...path.split(sep).slice(-3));
  return existsSync(own) && readFileSync(own, "utf8") === text;
}

/** Who writes the commands, if it is neither the user nor this package. They then need a sandbox. */
export function untrustedAuthor(source: CommandSource): string | undefined {
  if ("project" in source) return `the project in ${source.project}`;
  const { plan, upstream, cassette } = source;
  if (plan.mode === "scripted") return undefined;
  if (upstream || !cassette) return "a live model";
  return isShipped(plan.cassette ?? "", cassette.text)
    ? undefined
    : `the cassette ${cassette.label}`;
}
