import type { Places } from "@dhelix-e2e/fixtures/cassette/cassette";
import { placeMover } from "@dhelix-e2e/fixtures/cassette/places";
import { FIXED_FOLDERS } from "@dhelix-e2e/sandbox/confinement/mounts";
import type { WrittenStep } from "../../suite/script-schema.ts";

/** Takes `cd src` and `cd ./app`; leaves `cd . && make`. */
const LEAVES_THE_TOP = /\b(cd|pushd) +(?!\.\/?(\s|[;&]|$))/;

/**
 * What a script writes in place of the workspace's path. `.` works with and without the sandbox, but means another
 * folder after a `cd`, which some agents' shells remember, and in the text of a file.
 */
export function workspacePathFor(steps: readonly WrittenStep[], places: Places): string {
  const toRelative = placeMover(places, { workspace: "." });
  const namesWorkspace = (text: string): boolean => toRelative(text, false) !== text;
  const actions = steps.flatMap((step) => step.parallel ?? step);
  const commands = actions.flatMap(({ run }) => run ?? []);
  const texts = actions.flatMap(({ write, edit }) => [write?.content, edit?.old, edit?.new]);
  const changesFolder = commands.some((line) => LEAVES_THE_TOP.test(toRelative(line, false)));
  const isInFiles = texts.some((text) => typeof text === "string" && namesWorkspace(text));
  const mustBeAbsolute = isInFiles || (changesFolder && commands.some(namesWorkspace));
  return mustBeAbsolute ? FIXED_FOLDERS.workspace : ".";
}
