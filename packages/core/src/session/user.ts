import type { TurnEnding } from "../domain/agent.ts";
import type { Turn } from "../domain/suite.ts";
import type { AgentLink } from "./agent-link.ts";

/**
 * All that the user does in one turn, until the agent yields. Limits, evidence and grading lie outside, so a turn that
 * is more than a prompt needs only this to change.
 */
export function actAsUser(link: AgentLink, turn: Turn): Promise<TurnEnding> {
  return link.conversation.send(turn.prompt);
}
