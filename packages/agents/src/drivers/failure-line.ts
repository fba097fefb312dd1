import { stripVTControlCharacters } from "node:util";
import type { AgentContext, Conversation, TurnEnding } from "@dhelix-e2e/core";

const MAX_SHOWN = 400;

/** For an agent that ends a failed turn as it ends any other: a line of its output that matches `pattern` fails it. */
export async function failingOn(
  pattern: RegExp | undefined,
  context: AgentContext,
  start: (context: AgentContext) => Conversation | Promise<Conversation>,
): Promise<Conversation> {
  if (!pattern) return start(context);
  let failure: string | undefined;
  const conversation = await start({
    ...context,
    onRaw(stream, line) {
      const plain = stripVTControlCharacters(line);
      if (pattern.test(plain)) failure ??= plain.trim().slice(0, MAX_SHOWN);
      context.onRaw(stream, line);
    },
  });
  const send = conversation.send.bind(conversation);
  conversation.send = async (prompt, input): Promise<TurnEnding> => {
    failure = undefined;
    const ending = await send(prompt, input);
    if (failure === undefined || ending.problem !== undefined) return ending;
    return { ...ending, problem: `the agent printed: ${failure}` };
  };
  return conversation;
}
