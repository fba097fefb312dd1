import type { SessionSpec } from "../../domain/manifest.ts";
import { SessionStop } from "../../domain/stop.ts";
import type { Replies } from "./replies.ts";

/** Takes "the agent reported: 401 Unauthorized"; leaves "the agent reported: 404 Not Found". */
const SERVICE_ERROR = /^the agent reported: .*\b(?:40[123]|429|5\d\d)\b/s;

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
    endTurn(turn, problem = "") {
      if (!SERVICE_ERROR.test(problem)) return;
      throw new SessionStop(
        "errored",
        `Turn ${turn} ended on an error from ${agent.id}'s service: ${problem}`,
        {
          cause: "upstream",
        },
      );
    },
    answer() {
      throw new Error(`${agent.id} was not expected to use the gateway.`);
    },
  };
}
