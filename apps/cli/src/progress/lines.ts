import { asString } from "@dhelix-e2e/base/json";
import type { ReplySupply, SessionEvent } from "@dhelix-e2e/core/domain/events";
import type { SessionPlan } from "@dhelix-e2e/core/domain/manifest";

function describeSupply(supply: ReplySupply): string {
  if (supply.kind === "cassette") return `the cassette ${supply.path}`;
  return supply.kind === "live" ? `the live model ${supply.model}` : "a script";
}

/** What is worth a lasting line, in a terminal or a pipe. */
export function newsOf(plan: SessionPlan, event: SessionEvent): string | undefined {
  switch (event.type) {
    case "session_start":
      return `started with replies from ${describeSupply(event.supply)}`;
    case "notice":
      return event.level === "warning" ? `warning: ${event.message}` : event.message;
    case "drift":
      return `drift in ${event.field}, from turn ${event.turn}\n${event.diff}`;
    case "check": {
      const { verdict, type, name, message, advisory, warning, data } = event.result;
      if (verdict === "passed") return warning && `warning: ${warning}`;
      const when = event.turn === null ? "at the end" : `after turn ${event.turn}`;
      return `${advisory ? "advisory " : ""}check ${name ?? type} ${verdict} ${when}: ${message}\n${asString(data?.output)}`.trimEnd();
    }
    case "session_end": {
      const next =
        event.verdict === "diverged" && plan.rerecord
          ? `\nIf the change is intended, record again: ${plan.rerecord}`
          : "";
      return `${event.verdict.toUpperCase()}${event.cause ? ` (${event.cause})` : ""}: ${event.message}${next}`;
    }
    default:
      return undefined;
  }
}
