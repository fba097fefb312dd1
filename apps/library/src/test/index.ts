/** What `dhelix-e2e/test` exports. All of it is released, and must keep working. */
export { InputError } from "@dhelix-e2e/base";
export { startModel } from "../model/start.ts";
export type { Model, ModelOptions, ReceivedRequest, StepChooser } from "../model/types.ts";
