import type { SessionSpec } from "../../domain/manifest.ts";
import { SessionStop } from "../../domain/stop.ts";
import type { Replies } from "./replies.ts";

/** An agent that bypasses the gateway asks it for nothing, so no fault can be put in its way. */
export function directReplies({ agent, suite }: SessionSpec): Replies {
  return {
    beginTurn() {
      if (!suite.turns.some((turn) => turn.faults?.length)) return;
      throw new SessionStop(
        "unverified",
        `${suite.id} injects faults at the gateway, which ${agent.id} bypasses.`,
      );
    },
    answer() {
      throw new Error(`${agent.id} was not expected to use the gateway.`);
    },
  };
}
