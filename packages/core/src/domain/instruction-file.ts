import { posix } from "node:path";
import { mapStrings } from "@dhelix-e2e/base";
import type { Suite } from "./suite.ts";

/** The name that suites use for whichever file the agent takes its instructions from. */
export const INSTRUCTION_FILE = "DHELIX.md";

export const namingOwnFile = (text: string, instructionFile: string): string =>
  text.replace(/\bDHELIX\\?\.md\b/g, () => instructionFile);

/** The suite as one agent meets it: prompts, checks, script and starting files name that agent's own file. */
export function withInstructionFile(suite: Suite, instructionFile: string): Suite {
  if (instructionFile === INSTRUCTION_FILE) return suite;
  const rename = (text: string): string => namingOwnFile(text, instructionFile);
  const { turns, checks, script, startingFiles } = suite;
  // Starting files that hold both names keep both.
  const moved = (path: string): string => (rename(path) in startingFiles ? path : rename(path));
  const files = Object.entries(startingFiles).map(([path, file]) => {
    if (file.link === undefined) return [moved(path), file];
    const target = posix.join(posix.dirname(path), file.link);
    return [moved(path), moved(target) === target ? file : { ...file, link: rename(file.link) }];
  });
  return {
    ...suite,
    ...mapStrings({ turns, checks, script }, rename),
    startingFiles: Object.fromEntries(files),
  };
}
