/** What cases warn of. An agent may have chosen to behave so, but maintainers have often mended it as a bug. */

const ADVICE = {
  "gives-up-at-once": "The turn ends on a fault that one more try would have got past.",
  "counts-faults-together":
    "Faults that the agent got past still count against its tries, so a long turn dies of a rare one.",
  "retries-in-vain":
    "The agent tries again after an error that no wait will mend, so the user hears of it late.",
  "repeats-the-call":
    "A result repeats a long call, so users pay for it twice in every later request.",
  "large-result":
    "One result takes much of the window, and is paid for again in every later request.",
  "binary-as-text":
    "A binary file is sent to the model as text, which costs many tokens and says nothing.",
  "no-match-as-failure":
    "A search that finds nothing is reported as failed, so the model tries to mend it.",
  "error-as-success": "An MCP tool's error reaches the model just as a success would.",
  "tool-missing": "A tool that an MCP server lists is not offered to the model.",
  "output-dropped": "The model never gets what a command printed before it was stopped.",
  "range-refused": "The model cannot read a few lines of a large file.",
  "compacts-early": "The agent shortens a history that is far from filling any usual window.",
  "saved-late":
    "After a crash, the model does not know what it had done in that turn, so it may do it again.",
  "reason-dropped": "The model is not told why a hook blocked its call, so it tries again.",
  "reasoning-as-text":
    "The model's reasoning is copied into plain text, where it costs tokens and passes for what was said.",
  "instructions-doubled": "The instruction file is in one request more than once.",
  "parts-overlap":
    "The kinds of tokens add up to more than the total, so a client that prices each charges twice.",
  "writes-by-redirection":
    "A program that may run unasked can write any file through the shell's `>`.",
} as const;

export type AdviceId = keyof typeof ADVICE;

export const harmOfAdvice = (name: string): string | undefined =>
  new Map<string, string>(Object.entries(ADVICE)).get(name);
