/** What probes and tasks demand beyond their suite's own checks. */

import { isAgentsDoing } from "@dhelix-e2e/fixtures/wire/failure-kind";
import type { Conversation } from "../domain/agent.ts";
import type { ExchangeRecord } from "../domain/events.ts";
import { SessionStop, type StopSwitch } from "../domain/stop.ts";
import type { Suite } from "../domain/suite.ts";

export const testsConformance = ({ kind }: Suite): boolean => kind === "probe" || kind === "task";

/** A retry that succeeds would hide the very fault that a probe or task looks for. */
export function generationErrorStop(
  suite: Suite,
  { turn, index, error, failure, origin, side }: ExchangeRecord,
): SessionStop | undefined {
  if (!testsConformance(suite) || error === undefined || side || origin === "fault") {
    return undefined;
  }
  const message = `Exchange ${index} of turn ${turn} got an error from the model's service, and a ${suite.kind} is not retried: ${error}`;
  if (isAgentsDoing(failure)) return new SessionStop("failed", message);
  return new SessionStop("errored", message, { cause: "upstream" });
}

/** After the last turn, the agent must exit normally. */
export async function concludeConformance(
  suite: Suite,
  conversation: Conversation,
  stopSwitch: StopSwitch,
): Promise<void> {
  if (!testsConformance(suite)) return;
  const problem =
    !stopSwitch.reason && (await Promise.race([conversation.close?.(), stopSwitch.thrown]));
  if (problem)
    stopSwitch.stop(new SessionStop("failed", `After its last turn, ${problem}`, { crash: true }));
}
