import { tellsOfGivingUp } from "../analysis/text/mishaps.ts";
import type { ExchangeRecord } from "../domain/events.ts";

/** What the agent told the user of its trouble, beyond the model's words. */
export function ownWords(reply: string, exchanges: readonly ExchangeRecord[]): string | undefined {
  const rest = exchanges.reduce((left, { text }) => left.replace(text.trim(), ""), reply).trim();
  return tellsOfGivingUp(rest) ? `the agent said: ${rest}` : undefined;
}
