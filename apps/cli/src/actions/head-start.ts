import { chooseSandboxEarly } from "@dhelix-e2e/sandbox";
import { type SelectionFlags, toRequest } from "../flags/selection.ts";

/** Lets the sandbox's trial run on another core while the rest of the command is loaded. */
export function headStart(flags: SelectionFlags): void {
  chooseSandboxEarly(toRequest(flags), process.env);
}
