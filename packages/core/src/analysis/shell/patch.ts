import type { ToolAction } from "./tool-action.ts";

const ENVELOPE_HEADER = /^\*\*\* (Add File|Update File|Delete File|Move to): *(.+?)\s*$/gm;
const ENVELOPE_KINDS = {
  "Add File": "write",
  "Update File": "edit",
  "Delete File": "delete",
  "Move to": "write",
} as const;
const DIFF_HEADER = /^--- (?:a\/)?([^\t\n]+).*\n\+\+\+ (?:b\/)?([^\t\n]+).*\n@@/gm;

/** The files that a patch touches, whether it is a `*** Begin Patch` envelope or a unified diff. */
export function patchActions(patch: string): ToolAction[] {
  const inEnvelope = [...patch.matchAll(ENVELOPE_HEADER)].map(
    ([, verb, path]): ToolAction => ({
      kind: ENVELOPE_KINDS[verb as keyof typeof ENVELOPE_KINDS],
      path,
    }),
  );
  if (inEnvelope.length > 0) return inEnvelope;
  return [...patch.matchAll(DIFF_HEADER)].map(([, before, after]): ToolAction => {
    if (after === "/dev/null") return { kind: "delete", path: before };
    return { kind: before === "/dev/null" ? "write" : "edit", path: after };
  });
}
