import type { Dialect } from "@dhelix-e2e/fixtures";
import type { Exchange, GatewayOptions, ReplySource } from "@dhelix-e2e/fixtures/gateway";

/** Where a model's replies come from. */
export interface Supply extends Pick<GatewayOptions, "relay"> {
  /** Called for each new conversation. */
  openSource(): ReplySource;
  /** What is known of the agent beforehand. */
  dialect?: Dialect;
  onExchange?(exchange: Exchange): void;
  /** Called at the end, if nothing is known to have gone wrong. It may throw. */
  finish?(test: { hasPassed: boolean }): void;
}
