/** The checks that most subjects use, as a suite file has them. `name` is the symptom that a failure shows. */
import type { JsonObject } from "@dhelix-e2e/base";

const ofType =
  (type: string) =>
  (name: string, fields: JsonObject): JsonObject => ({ type, name, ...fields });

export const toolResult = ofType("tool_result");
export const requestHolds = ofType("request_contains");
export const fileExists = ofType("file_exists");
export const fileEquals = ofType("file_equals");
