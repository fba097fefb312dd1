import type { JsonObject } from "@dhelix-e2e/base";
import type { AdviceId } from "@dhelix-e2e/reports";

/** Makes a check a warning. */
export const advice = (name: AdviceId, check: JsonObject): JsonObject => ({
  ...check,
  name,
  advisory: true,
});
