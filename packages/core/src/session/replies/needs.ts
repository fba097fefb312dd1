/** What a suite's script needs of an agent, which shows only in the agent's requests. */
import { contentOf, type ModelRequest } from "@dhelix-e2e/fixtures/conversation";
import type { Generation } from "@dhelix-e2e/fixtures/gateway/source";
import { notApplicable } from "../../domain/stop.ts";
import type { RepliesContext } from "./replies.ts";

/** Each method throws NotApplicable for an agent that lacks something. */
export class Needs {
  private uncheckedTools: readonly string[];
  private isHistoryUnchecked: boolean;

  constructor(private readonly context: RepliesContext) {
    const { needs = [] } = context.spec.suite;
    this.uncheckedTools = needs.filter((need) => need !== "history" && need !== "conversation");
    const { keepsHistory, beginsAfresh = false } = context.driver;
    // `history` spares every agent that is not known to keep it, and `conversation` only one that is known not to.
    this.isHistoryUnchecked =
      (needs.includes("history") && !keepsHistory) ||
      (needs.includes("conversation") && beginsAfresh);
  }

  request({ request, side, turn }: Generation): void {
    if (side) return;
    if (request.tools.length > 0) this.requireOwnTools(request);
    if (turn === 1 && this.isHistoryUnchecked) this.requireHistory(request);
  }

  turnCompleted(): void {
    if (this.uncheckedTools.length > 0) throw notApplicable("the agent offers the model no tools");
  }

  /** Without a tool of its own, a script would do the work through the shell, and test nothing of the agent. */
  private requireOwnTools({ tools }: ModelRequest): void {
    if (this.uncheckedTools.length === 0) return;
    const actions = tools.flatMap(({ name }) =>
      this.context.driver.tools.interpret({ kind: "tool_call", id: "", name, arguments: "{}" }),
    );
    const lacking = this.uncheckedTools.find((need) => !actions.some(({ kind }) => kind === need));
    if (lacking) throw notApplicable(`the agent offers no ${lacking} tool that a script can call`);
    this.uncheckedTools = [];
  }

  private requireHistory({ items }: ModelRequest): void {
    this.isHistoryUnchecked = false;
    const firstPrompt = this.context.spec.suite.turns[0]?.prompt.trim() ?? "";
    if (items.some((item) => contentOf(item).includes(firstPrompt))) return;
    throw notApplicable("the agent keeps no history from one turn to the next");
  }
}
