import type { AgentContext, AgentEvent, Conversation, Means } from "@dhelix-e2e/core";
import type { Launch } from "@dhelix-e2e/sandbox";

/** One way in which agents take prompts and tell what they do. It has at least one of the two members. */
export interface OutputProtocol {
  id: string;
  /** Reads a line from a process that was given its prompt as an argument. */
  parse?(line: string): AgentEvent[];
  /** What a user can do to any agent that is held with it. */
  means?: readonly Means[];
  /** Holds the whole conversation with one process. */
  hold?(context: AgentContext, launch: Launch): Conversation | Promise<Conversation>;
}
