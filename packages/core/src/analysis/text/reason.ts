import { tokensOf } from "./contrast.ts";

/** Whether `said` gives the status of a failed request, or three words in a row of the service's message. */
export function givesReason(
  said: string,
  { status = 0, error = "" }: { status?: number; error?: string },
): boolean {
  const text = ` ${tokensOf(said).join(" ")} `;
  const words = tokensOf(error);
  const runs = words.slice(2).map((_, at) => words.slice(at, at + 3).join(" "));
  return [...runs, ...(status >= 400 ? [status] : [])].some((mark) => text.includes(` ${mark} `));
}
