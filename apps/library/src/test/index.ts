/** What `dhelix-e2e/test` exports. All of it is released, and must keep working. */
export { InputError } from "@dhelix-e2e/base";
export { startModel } from "../model/start.ts";
export type { Model, ModelOptions, ReceivedRequest, StepChooser } from "../model/types.ts";
export type { Check, Step } from "../suite-types.ts";
export { type AgentMatchers, matchers } from "./matchers.ts";
export { openSession } from "./open-session.ts";
export {
  type Permission,
  type Session,
  SessionError,
  type SessionOptions,
  type ToolCall,
  type Turn,
  type TurnOptions,
} from "./session-types.ts";
