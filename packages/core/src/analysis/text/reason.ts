import { tokensOf } from "./contrast.ts";

/** Whether `said` gives the status of a failed request, or three words in a row of the service's message, or all of a shorter one. */
export function givesReason(
  said: string,
  { status = 0, error = "" }: { status?: number; error?: string },
): boolean {
  const text = ` ${tokensOf(said).join(" ")} `;
  const words = tokensOf(error.replace(/^HTTP \d+:/, ""));
  const starts = words.slice(0, Math.max(1, words.length - 2));
  const runs = starts.map((_, at) => words.slice(at, at + 3).join(" "));
  return [...runs, ...(status >= 400 ? [status] : [])].some((mark) => text.includes(` ${mark} `));
}
