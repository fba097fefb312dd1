import type { Means } from "@dhelix-e2e/core/domain/user-actions";
import type { OutputProtocol } from "../drivers/protocol.ts";

/** What a user can do to the agent of an agent file: what the file declares, else what its protocol guarantees. */
export function meansOf(
  protocol: OutputProtocol,
  isPerTurn: boolean,
  declared: readonly Means[] | undefined,
): readonly Means[] {
  // A process that got its prompt as an argument has no channel on which to be interrupted or to ask.
  if (isPerTurn) return declared?.filter((means) => means === "kill") ?? [];
  return declared ?? protocol.means ?? [];
}
